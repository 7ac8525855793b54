// SPDX-License-Identifier: GPL-2.0
/*
 * Events such as uprobe:FILE:FUNC in the text of -e. Each is replaced by the tracepoints of
 * its sites, and the ordinary parser does the rest, so groups, terms, modifiers and a
 * following --filter work as they do for any tracepoint.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/bpf-probe/bpf-probe.h"
#include "util/bpf-probe/function-name.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/strbuf.h"
#include "call-event.h"
#include "call-events.h"

static LIST_HEAD(all_events);

struct expansion {
	const char *list;	/* as it was typed */
	struct strbuf text;	/* with tracepoints */
	/*
	 * For the parser's errors, which give a column: @list with a stand-in of the same
	 * length for each of our events.
	 */
	char *outline;
	struct filter_error err;
};

/* The next of our events from @str on, which is at the start of some event; or NULL. */
static const char *next_spec(const char *str)
{
	for (;;) {
		str += strspn(str, " \t\n,{");
		if (!*str)
			return NULL;
		if (call_spec__starts(str))
			return str;

		/* Terms have commas of their own. The slash in "mem:0x100/8" opens none. */
		for (const char *start = str; *str && *str != ',' && *str != '{'; str++) {
			const char *end = *str == '/' ? strchr(str + 1, '/') : NULL;

			if (end && !isdigit(str[1]) && memchr(str, '=', end - str) &&
			    !memchr(start, '.', str - start))
				str = end;
		}
	}
}

bool call_events__named_in(const char *str)
{
	return next_spec(str);
}

size_t call_events__length(const char *str)
{
	const char *start = str + strspn(str, " \t\n{");
	struct filter_error err;
	struct call_spec spec;

	if (!call_spec__starts(start))
		return 0;
	call_spec__parse(&spec, str, start, &err);
	return span__end(&spec.all) - str;
}

/*
 * Append the terms and modifiers of @spec to @suffix. A tracepoint takes no "name=", so
 * that goes to @name. In the outline it is blanked, with one of its commas.
 */
static int split_suffix(struct expansion *x, const struct call_spec *spec, struct strbuf *suffix,
			struct filter_span *name)
{
	const char *term = span__start(&spec->terms), *end = span__end(&spec->terms);
	int ret = 0;

	while (!ret && term < end) {
		const char *next = term = skip_spaces(term);

		for (bool quoted = false; next < end && (quoted || *next != ','); next++)
			quoted ^= *next == '\'';
		if (strstarts(term, "name=")) {
			int quotes = term[strlen("name=")] == '\'' && next[-1] == '\'';
			const char *from = term - (next == end && term[-1] == ',');

			*name = spec->terms;
			name->start = term + strlen("name=") + quotes - x->list;
			name->len = next - quotes - span__start(name);
			if (name->len <= 0)
				return filter_error__set(&x->err, &spec->terms, "name= is empty");
			memset(x->outline + (from - x->list), ' ', next + (next < end) - from);
		} else {
			ret = strbuf_addf(suffix, "%c%.*s", suffix->len ? ',' : '/',
					  (int)(next - term), term);
		}
		term = next + 1;
	}
	if (!ret && (suffix->len || spec->modifiers.len))
		ret = strbuf_addf(suffix, "%c%.*s", suffix->len ? '/' : ':',
				  spec->modifiers.len, span__start(&spec->modifiers));
	return ret ? filter_error__no_memory(&x->err) : 0;
}

static bool label_is_shared(const struct call_event *event, const struct list_head *events)
{
	const struct call_event *other;

	list_for_each_entry(other, events, node) {
		if (other != event && !strcmp(other->probe.site.label, event->probe.site.label))
			return true;
	}
	return false;
}

/* The label of a site from debug info has its line too, which is too long for a name. */
static int add_place(struct strbuf *text, const struct call_site *site)
{
	char *demangled;
	int ret;

	if (!site->scope_die)
		return strbuf_addstr(text, site->label);
	demangled = function_name__demangle(site->symbol);
	ret = strbuf_addf(text, "%s+%" PRIu64, demangled ?: site->symbol, site->offset);
	free(demangled);
	return ret;
}

/* The name is what was typed. Where that is several sites, it also says which this is. */
static int name_event(struct call_event *event, const struct list_head *events,
		      const struct call_spec *spec, const struct filter_span *name)
{
	const struct filter_span *whole = name->len ? name : &spec->event;
	const struct call_site *site = &event->probe.site;
	struct strbuf text = STRBUF_INIT;
	int ret;

	if (list_is_singular(events))
		ret = strbuf_addf(&text, "%.*s", whole->len, span__start(whole));
	else if (name->len)
		ret = strbuf_addf(&text, "%.*s:", name->len, span__start(name));
	else
		ret = strbuf_addf(&text, "%.*s", spec->place.start - spec->event.start,
				  span__start(&spec->event));

	if (!ret && !list_is_singular(events)) {
		ret = add_place(&text, site);
		/* Overloads have one name, and so may static functions. */
		if (!ret && label_is_shared(event, events))
			ret = strbuf_addf(&text, "@0x%" PRIx64,
					  site->path ? site->address : event->offset);
	}
	event->name = ret ? NULL : strndup(text.buf, text.len);
	strbuf_release(&text);
	return event->name ? 0 : -ENOMEM;
}

static int add_events(struct expansion *x, const struct call_spec *spec, struct list_head *events,
		      const char *suffix, const struct filter_span *name)
{
	int fd = call_spec__open_tracefs(spec, &x->err), ret;
	struct call_event *event;

	if (fd < 0)
		return fd;
	ret = call_spec__find_sites(spec, events, &x->err);
	list_for_each_entry(event, events, node) {
		if (!ret && name_event(event, events, spec, name))
			ret = filter_error__no_memory(&x->err);
	}
	if (!ret)
		ret = call_spec__add_probes(spec, fd, events, &x->err);
	close(fd);
	if (ret)
		return ret;

	list_for_each_entry(event, events, node) {
		if (spec->uprobe && !event->probe.site.scope_die && !event->probe.site.offset)
			call_probe__warn_of_inlines(&event->probe);
		if (strbuf_addf(&x->text, CALL_PROBE_GROUP ":%s%s%s", event->first, suffix,
				list_is_last(&event->node, events) ? "" : ","))
			return filter_error__no_memory(&x->err);
	}
	return 0;
}

/* Expand the event at @pos, and move that past it. */
static int expand_spec(struct expansion *x, const char **pos)
{
	struct strbuf suffix = STRBUF_INIT;
	struct filter_span name = {};
	struct call_spec spec;
	LIST_HEAD(events);
	int ret = call_spec__parse(&spec, x->list, *pos, &x->err);

	if (ret)
		return ret;
	*pos = span__end(&spec.all);
	/* A tracepoint, "x:xxx". The shortest event is as long as "k:f". */
	memset(x->outline + spec.event.start, 'x', spec.event.len);
	x->outline[spec.event.start + 1] = ':';
	if (spec.terms.start && span__start(&spec.modifiers)[-1] == ':')
		x->outline[spec.modifiers.start - 1] = ' ';

	ret = split_suffix(x, &spec, &suffix, &name);
	if (!ret)
		ret = add_events(x, &spec, &events, suffix.len ? suffix.buf : "", &name);
	list_splice_tail(&events, &all_events);
	strbuf_release(&suffix);
	return ret;
}

static int expand(struct expansion *x)
{
	const char *pos = x->list, *spec;

	while ((spec = next_spec(pos))) {
		int ret = strbuf_add(&x->text, pos, spec - pos) ? filter_error__no_memory(&x->err) :
								  expand_spec(x, &spec);

		if (ret)
			return ret;
		pos = spec;
	}
	return strbuf_add(&x->text, pos, strlen(pos) + 1) ? filter_error__no_memory(&x->err) : 0;
}

/* Show the fault in what was typed, if the outline has it too. It has no missing tracepoint. */
static void explain(struct expansion *x, const struct parse_events_error *error)
{
	struct evlist *scratch = evlist__new();
	struct parse_events_error in_outline;

	parse_events_error__init(&in_outline);
	if (scratch && __parse_events(scratch, x->outline, /*pmu_filter=*/NULL,
				      /*cputype_filter=*/false, &in_outline, /*fake_pmu=*/false,
				      /*warn_if_reordered=*/false, /*fake_tp=*/true))
		parse_events_error__print(&in_outline, x->list);
	else
		parse_events_error__print(error, x->text.buf);
	parse_events_error__exit(&in_outline);
	evlist__put(scratch);
}

static int parse(struct expansion *x, struct evlist *evlist, const char *pmu_filter,
		 bool cputype_filter)
{
	struct parse_events_error error;
	int ret;

	if (bpf_probe__named_in(x->text.buf))
		return bpf_probe__parse_events(evlist, x->text.buf, pmu_filter, cputype_filter);

	parse_events_error__init(&error);
	ret = __parse_events(evlist, x->text.buf, pmu_filter, cputype_filter, &error,
			     /*fake_pmu=*/false, /*warn_if_reordered=*/true, /*fake_tp=*/false);
	if (ret)
		explain(x, &error);
	parse_events_error__exit(&error);
	return ret;
}

/* Give each new evsel its probe and its name. */
static void adopt(struct evlist *evlist)
{
	struct call_event *event;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		list_for_each_entry(event, &all_events, node) {
			struct filter_probe *probe = &event->probe.filter;

			if (!event->name || probe->first_event != evsel->core.attr.config)
				continue;
			evsel->probe = probe;
			free(evsel->name);
			evsel->name = event->name;
			event->name = NULL;
		}
	}
}

int call_events__parse(struct evlist *evlist, const char *str, const char *pmu_filter,
		       bool cputype_filter)
{
	struct expansion x = { .list = str, .text = STRBUF_INIT, .outline = strdup(str) };
	int ret = x.outline ? expand(&x) : filter_error__no_memory(&x.err);

	if (ret)
		filter_error__print_for("-e", &x.err, stderr);
	else
		ret = parse(&x, evlist, pmu_filter, cputype_filter);
	if (!ret)
		adopt(evlist);
	strbuf_release(&x.text);
	free(x.outline);
	return ret ? -1 : 0;
}

void call_events__exit(void)
{
	call_events__warn_of_misses(&all_events);
	while (!list_empty(&all_events))
		call_event__delete(list_first_entry(&all_events, struct call_event, node));
}
