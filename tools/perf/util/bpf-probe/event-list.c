// SPDX-License-Identifier: GPL-2.0
/*
 * BPF files in the text of -e.
 *
 * A file name may hold any character, so the event grammar cannot delimit one.
 * Instead, text that ends in a known suffix and names an existing file is taken
 * for one. Each file is replaced by the tracepoints that it stands for, and the
 * ordinary parser does the rest, so groups, modifiers and a following --filter
 * work as they do for any tracepoint.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <bpf/libbpf.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/string2.h"
#include "bpf-probe.h"
#include "object.h"

/* An event of the new list, and its program. */
struct attachment {
	char *event;
	int prog_fd;
};

struct expansion {
	struct evlist *evlist;
	struct strbuf text;
	struct attachment *attachments;
	int nr_attachments;
	bool wants_stdout;
};

/* The end of the first suffix of a BPF file in @str, or NULL. */
static const char *next_suffix(const char *str)
{
	static const char * const suffixes[] = { ".c", ".o", ".obj", ".bpf" };

	for (; (str = strchr(str, '.')); str++) {
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
			size_t len = strlen(suffixes[i]);

			/* strchr() finds the terminator too. */
			if (!strncmp(str, suffixes[i], len) && strchr(",}/:", str[len]))
				return str + len;
		}
	}
	return NULL;
}

bool bpf_probe__named_in(const char *str)
{
	return next_suffix(str);
}

/* The name of the file that @str starts with, or NULL. */
static char *file_at(const char *str)
{
	for (const char *end = next_suffix(str); end; end = next_suffix(end)) {
		char *path = strndup(str, end - str);
		struct stat st;

		if (path && !stat(path, &st) && !S_ISDIR(st.st_mode))
			return path;
		free(path);
	}
	return NULL;
}

static int add_event(struct expansion *x, const char *system, const char *event,
		     const char *suffix, int prog_fd)
{
	struct attachment *all = realloc(x->attachments, (x->nr_attachments + 1) * sizeof(*all));

	if (!all)
		return -ENOMEM;
	x->attachments = all;
	all[x->nr_attachments].prog_fd = prog_fd;
	if (asprintf(&all[x->nr_attachments].event, "%s:%s", system, event) < 0)
		return -ENOMEM;
	x->nr_attachments++;

	/* Without the quotes a name such as "k" or "r1" would be some other token. */
	return strbuf_addf(&x->text, "'%s':'%s'%s,", system, event, suffix);
}

static int add_events(struct expansion *x, struct probe_object *object, const char *suffix)
{
	int err = 0;

	for (int i = 0; !err && i < object->nr_programs; i++) {
		struct probe_program *program = &object->programs[i];

		if (!program->section.probe)
			err = add_event(x, program->section.system, program->section.event, suffix,
					bpf_program__fd(program->bpf));
		for (int j = 0; !err && j < program->nr_sites; j++) {
			struct probe_site *site = &program->sites[j];

			if (site->event)
				err = add_event(x, BPF_PROBE_GROUP, site->event, suffix,
						site->prog_fd);
		}
	}
	/* Take back the last comma. */
	return err ?: strbuf_setlen(&x->text, x->text.len - 1);
}

/* Expand "FILE[/TERMS/][[:]MODIFIERS]", and move @pos past it. */
static int expand_file(struct expansion *x, const char *path, const char **pos)
{
	struct probe_object *object = probe_object__new(path, x->evlist);
	struct strbuf others = STRBUF_INIT, suffix = STRBUF_INIT;
	const char *rest = *pos + strlen(path);
	char *terms = NULL;
	int err, len;

	if (!object)
		return -ENOMEM;
	if (*rest == '/') {
		const char *end = strchr(rest + 1, '/');

		if (!end)
			return probe_object__error(object, "the terms must end with a '/'");
		terms = strndup(rest + 1, end - rest - 1);
		if (!terms)
			return -ENOMEM;
		rest = end + 1;
	}
	rest += *rest == ':';
	len = strcspn(rest, ",}");
	*pos = rest + len;

	err = probe_object__start(object, terms ?: "", &others);
	if (!err) {
		x->wants_stdout |= probe_object__wants_stdout(object);
		if (others.len)
			err = strbuf_addf(&suffix, "/%s/%.*s", others.buf, len, rest);
		else
			err = strbuf_addf(&suffix, "%s%.*s", len ? ":" : "", len, rest);
	}
	if (!err)
		err = add_events(x, object, suffix.buf);
	strbuf_release(&others);
	strbuf_release(&suffix);
	free(terms);
	return err;
}

static int expand(struct expansion *x, const char *str)
{
	int err = 0;

	while (!err && *str) {
		char *path = file_at(str) ?: file_at(skip_spaces(str));

		if (path) {
			if (!strstarts(str, path))
				str = skip_spaces(str);
			err = expand_file(x, path, &str);
			free(path);
		} else {
			size_t len = strcspn(str, ",{");

			len += !!str[len];
			err = strbuf_add(&x->text, str, len);
			str += len;
		}
	}
	return err;
}

static bool is_attached(struct evlist *evlist, int prog_fd, u64 tracepoint)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->bpf_fd == prog_fd && evsel->core.attr.config == tracepoint)
			return true;
	}
	return false;
}

/*
 * Give each new evsel its program, which evsel__open() attaches. Two programs may
 * name one tracepoint, which then has two evsels, so each takes only the first free one.
 */
static void attach(struct expansion *x, struct evsel *first)
{
	for (int i = 0; i < x->nr_attachments; i++) {
		const char *event = x->attachments[i].event;
		int prog_fd = x->attachments[i].prog_fd;
		struct evsel *evsel = first;

		evlist__for_each_entry_from(x->evlist, evsel) {
			if (evsel->bpf_fd < 0 && strglobmatch(evsel__name(evsel), event) &&
			    !is_attached(x->evlist, prog_fd, evsel->core.attr.config))
				evsel->bpf_fd = prog_fd;
		}
	}
}

/* If the list failed to parse and still has the name of a BPF file, that file is the reason. */
static void explain(struct parse_events_error *error, const char *list)
{
	const char *end = next_suffix(list), *start = end;
	struct stat st;
	char *path;

	while (end && start > list && !strchr(",{", start[-1]))
		start--;
	path = end ? strndup(start, end - start) : NULL;
	if (path)
		pr_err("%s: %s, and no event has that name\n", path,
		       strerror(stat(path, &st) ? errno : EISDIR));
	else
		parse_events_error__print(error, list);
	free(path);
}

int bpf_probe__parse_events(struct evlist *evlist, const char *str, const char *pmu_filter,
			    bool cputype_filter)
{
	struct list_head *tail = evlist__core(evlist)->entries.prev;
	struct expansion x = { .evlist = evlist, .text = STRBUF_INIT };
	struct parse_events_error error;
	int err;

	parse_events_error__init(&error);
	err = expand(&x, str);
	if (!err)
		err = strbuf_addch(&x.text, '\0');
	if (!err && x.wants_stdout && !evlist__find_evsel_by_str(evlist, BPF_PROBE_STDOUT))
		err = parse_event(evlist, "bpf-output/no-inherit=1,name=" BPF_PROBE_STDOUT "/");
	if (!err) {
		err = __parse_events(evlist, x.text.buf, pmu_filter, cputype_filter, &error,
				     /*fake_pmu=*/false, /*warn_if_reordered=*/true,
				     /*fake_tp=*/false);
		if (err)
			explain(&error, x.text.buf);
		else
			attach(&x, list_entry(tail->next, struct evsel, core.node));
	}

	parse_events_error__exit(&error);
	for (int i = 0; i < x.nr_attachments; i++)
		free(x.attachments[i].event);
	free(x.attachments);
	strbuf_release(&x.text);
	return err ? -1 : 0;
}
