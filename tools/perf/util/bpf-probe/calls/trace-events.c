// SPDX-License-Identifier: GPL-2.0
/*
 * The trace events of a site. They are this perf's alone, even if another probes the same
 * function, because a BPF program filters its trace event for everyone who has it open.
 *
 * The first has no fields: -e is parsed before the filter that says which are wanted. For a
 * filter, the evsel moves to a second one that has them.
 */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/tracing_path.h>
#include <event-parse.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>

#include "util/bpf-probe/attach.h"
#include "util/bpf-probe/prologue/prologue.h"
#include "util/bpf-probe/target.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/probe-file.h"
#include "util/strbuf.h"
#include "util/tp_pmu.h"
#include "call-event.h"

/* Of the symbol in a trace event's name; the rest is room for a prefix and a number. */
#define MAX_SYMBOL_LEN 40

/*
 * A kretprobe misses the calls that begin while too many others have yet to return. This asks
 * for the most that tracefs allows. The default is two for each CPU, and at least ten.
 */
#define KRETPROBE "r4096"

static struct call_event *to_event(struct filter_probe *probe)
{
	return container_of(probe, struct call_event, probe.filter);
}

static int open_events_file(bool uprobe)
{
	return open_trace_file(uprobe ? "uprobe_events" : "kprobe_events", /*readwrite=*/true);
}

/* "call_malloc", "return_malloc" or "args_malloc", and a number if that is taken. */
static void choose_name(const char *prefix, const char *symbol, char name[EVENT_NAME_SIZE])
{
	int len = scnprintf(name, EVENT_NAME_SIZE, "%s_%.*s", prefix, MAX_SYMBOL_LEN, symbol);

	for (char *c = name; *c; c++) {
		if ((unsigned char)*c > 0x7f || !isalnum(*c))
			*c = '_';
	}
	for (int i = 1; owned_probes__name_is_taken(CALL_PROBE_GROUP, name); i++)
		scnprintf(name + len, EVENT_NAME_SIZE - len, "_%d", i);
}

/* Add a trace event, @skip bytes past the site. Sets @name, or leaves it empty. */
static int add_probe(const struct call_event *event, int events_fd, const char *prefix, u64 skip,
		     const char *fields, char name[EVENT_NAME_SIZE])
{
	const struct call_site *site = &event->probe.site;
	int lock = owned_probes__lock_names(), file = -1, ret;
	struct strbuf command = STRBUF_INIT;
	u64 offset = event->offset + skip;
	char alias[PATH_ALIAS_SIZE];

	choose_name(prefix, site->symbol, name);
	ret = strbuf_addf(&command, "%s:" CALL_PROBE_GROUP "/%s ",
			  !site->target.retprobe ? "p" : site->path ? "r" : KRETPROBE, name);
	if (!ret && site->path) {
		file = probe_target__alias(site->path, alias);
		ret = strbuf_addf(&command, "%s%s:0x%" PRIx64 "%s", *site->path == '/' ? "" : "./",
				  file < 0 ? site->path : alias, offset, fields);
	} else if (!ret && event->base) {
		ret = strbuf_addf(&command, "%s+%" PRIu64 "%s", event->base, offset, fields);
	} else if (!ret) {
		ret = strbuf_addf(&command, "0x%" PRIx64 "%s", offset, fields);
	}
	if (!ret)
		ret = owned_probes__add(events_fd, CALL_PROBE_GROUP, name, command.buf);

	if (ret)
		*name = '\0';
	if (file >= 0)
		close(file);
	if (lock >= 0)
		close(lock);
	strbuf_release(&command);
	return ret;
}

static int add_second(struct call_event *event)
{
	const struct call_probe *probe = &event->probe;
	struct strbuf fields = STRBUF_INIT;
	int fd, ret = 0;

	for (int i = 0; !ret && i < probe->filter.nr_args; i++) {
		if (*probe->fetch_args[i])
			ret = strbuf_addf(&fields, " %s=%s", probe->filter.args[i].name,
					  probe->fetch_args[i]);
	}
	fd = ret ?: open_events_file(probe->filter.uprobe);
	ret = fd < 0 ? fd : add_probe(event, fd, "args", probe->skip, fields.len ? fields.buf : "",
				      event->second);
	if (fd >= 0)
		close(fd);
	strbuf_release(&fields);
	return ret;
}

static int move_evsel(struct evsel *evsel, const char *trace_event)
{
	int id = tp_pmu__id(CALL_PROBE_GROUP, trace_event);
	char *name = id < 0 ? NULL : strdup(trace_event);

	if (!name)
		return id < 0 ? id : -ENOMEM;
	free(evsel->tp_name);
	evsel->tp_name = name;
	evsel->tp_format = NULL;
	evsel->core.attr.config = id;
	return evsel__tp_format(evsel) ? 0 : -EINVAL;
}

static void place_args(struct call_probe *probe, struct evsel *evsel)
{
	for (int i = 0; i < probe->filter.nr_args; i++) {
		struct filter_arg *arg = &probe->filter.args[i];
		const struct tep_format_field *field = evsel__field(evsel, arg->name);

		if (!field)
			continue;
		arg->place = field->flags & TEP_FIELD_IS_DYNAMIC ? FILTER_ARG_DATA_LOC :
								   FILTER_ARG_INLINE;
		arg->offset = field->offset;
		arg->size = field->size;
	}
}

/* The copies of an evsel that --for-each-cgroup makes share its probe, and its second event. */
static int commit(struct filter_probe *probe, struct evsel *evsel)
{
	struct call_event *event = to_event(probe);
	int ret = *event->second ? 0 : add_second(event);

	if (!ret)
		ret = move_evsel(evsel, event->second);
	if (ret) {
		pr_err("Cannot add a probe that records the arguments of %s: %s. %s/error_log may say why.\n",
		       evsel__name(evsel), strerror(-ret), tracing_path_mount());
		return ret;
	}
	place_args(&event->probe, evsel);
	call_probe__close_values(&event->probe);
	return 0;
}

static void fetch(void *priv, const struct filter_arg *arg, struct bpf_emit *e, int scratch,
		  bool may_sleep, int failed)
{
	prologue_expr__emit(arg->expr, &to_event(priv)->probe.site.target, e, scratch, may_sleep,
			    failed);
}

static int attach(struct filter_probe *probe, struct evsel *evsel, int prog_fd)
{
	struct call_event *event = to_event(probe);
	int *programs = realloc(event->programs, (event->nr_programs + 1) * sizeof(*programs));
	pid_t pid = -1;

	if (!programs) {
		close(prog_fd);
		return -ENOMEM;
	}
	event->programs = programs;
	programs[event->nr_programs++] = prog_fd;
	evsel->bpf_fd = prog_fd;
	if (!evsel->core.fd)
		return 0;

	if (evsel->cgrp)
		pid = evsel->cgrp->fd;
	else if (!evsel->core.system_wide)
		pid = perf_thread_map__pid(evsel->core.threads, 0);
	return evsel__attach_bpf(evsel, pid, perf_cpu_map__cpu(evsel->core.cpus, 0).cpu);
}

static const struct filter_probe_ops call_probe_ops = {
	.want	= call_probe__want,
	.commit	= commit,
	.fetch	= fetch,
	.attach	= attach,
};

int call_spec__open_tracefs(const struct call_spec *spec, struct filter_error *err)
{
	const char *kind = spec->uprobe ? "uprobe" : "kprobe", *mount = tracing_path_mount();
	int fd = open_events_file(spec->uprobe);
	char events[PATH_MAX];

	if (fd >= 0)
		return fd;
	scnprintf(events, sizeof(events), "%s/events", mount ?: "");
	if (fd == -ENOENT && !access(events, F_OK)) {
		filter_error__set(err, &spec->kind, "this kernel has no %ss", kind);
		return filter_error__hint(err, "it needs CONFIG_%cPROBE_EVENTS", toupper(*kind));
	}
	if (fd == -ENOENT) {
		filter_error__set(err, &spec->kind, "tracefs is not mounted");
		return filter_error__hint(err,
					  "as root: mount -t tracefs nodev /sys/kernel/tracing");
	}
	filter_error__set(err, &spec->kind, "cannot add a %s: %s/%s_events: %s", kind, mount, kind,
			  strerror(-fd));
	if (fd == -EACCES || fd == -EPERM)
		filter_error__hint(err, geteuid() ? "run perf as root" :
				   "the kernel may be locked down, or this may be a container");
	return -EINVAL;
}

/* What a perf has left that was killed together with its watcher. */
static void remove_stale(void)
{
	int lock = owned_probes__lock_names();
	char *path = get_events_file(CALL_PROBE_GROUP);
	struct dirent **events;
	int count = path ? scandir(path, &events, NULL, NULL) : -1;

	for (int i = 0; i < count; i++) {
		if (events[i]->d_type == DT_DIR && events[i]->d_name[0] != '.')
			owned_probes__remove_stale(CALL_PROBE_GROUP, events[i]->d_name);
		free(events[i]);
	}
	if (count >= 0)
		free(events);
	put_events_file(path);
	if (lock >= 0)
		close(lock);
}

static int add_first(struct call_event *event, int events_fd)
{
	struct filter_probe *probe = &event->probe.filter;
	int ret = add_probe(event, events_fd, probe->retprobe ? "return" : "call", 0, "",
			    event->first);

	if (!ret)
		ret = tp_pmu__id(CALL_PROBE_GROUP, event->first);
	if (ret < 0)
		return ret;
	probe->ops = &call_probe_ops;
	probe->path = event->probe.site.path;
	probe->first_event = ret;
	return 0;
}

/* Whether @errnum is about that place in the kernel, so that another may still be probed. */
static bool refuses_site(const struct call_spec *spec, int errnum)
{
	return !spec->uprobe && (errnum == EINVAL || errnum == EILSEQ || errnum == ENOENT ||
				 errnum == EBUSY || errnum == EADDRNOTAVAIL);
}

static int explain(const struct call_spec *spec, const struct call_event *event, int errnum,
		   struct filter_error *err)
{
	const char *label = event->probe.site.label;

	if (!refuses_site(spec, errnum)) {
		filter_error__set(err, &spec->event, "cannot add a probe at %.160s: %s", label,
				  strerror(errnum));
		return filter_error__hint(err, "%s/error_log may say why", tracing_path_mount());
	}
	filter_error__set(err, &spec->place, "the kernel will not probe %.160s", label);
	if (errnum == EILSEQ)
		return filter_error__hint(err, "no instruction starts there");
	return filter_error__hint(err,
				  "it refuses code that is notrace, noinstr or __init, and what kprobes use; try a caller");
}

int call_spec__add_probes(const struct call_spec *spec, int events_fd, struct list_head *events,
			  struct filter_error *err)
{
	int ret = owned_probes__start_watcher(), nr_refused = 0;
	struct call_event *event, *next;

	if (ret)
		return filter_error__set(err, NULL,
					 "cannot start the process that removes probes: %s",
					 strerror(-ret));
	remove_stale();

	list_for_each_entry_safe(event, next, events, node) {
		ret = add_first(event, events_fd);
		if (!ret)
			continue;
		explain(spec, event, -ret, err);
		if (!refuses_site(spec, -ret))
			return -EINVAL;
		pr_debug("%s\n", err->message);
		call_event__delete(event);
		nr_refused++;
	}
	if (list_empty(events))
		return -EINVAL;
	if (nr_refused > 1)
		pr_warning("Warning: %.*s: %s, nor %d more; -v lists them\n",
			   spec->event.len, span__start(&spec->event), err->message,
			   nr_refused - 1);
	else if (nr_refused)
		pr_warning("Warning: %.*s: %s\n", spec->event.len, span__start(&spec->event),
			   err->message);
	return 0;
}

/* A line of kprobe_profile has the name of a trace event, its hits and its misses. */
static u64 read_misses(const char *trace_event)
{
	char *path = get_tracing_file("kprobe_profile"), name[EVENT_NAME_SIZE + 1];
	FILE *profile = path ? fopen(path, "re") : NULL;
	u64 count, misses = 0;

	while (profile && fscanf(profile, "%64s %*s %" SCNu64, name, &count) == 2) {
		if (!strcmp(name, trace_event))
			misses = count;
	}
	if (profile)
		fclose(profile);
	put_tracing_file(path);
	return misses;
}

void call_events__warn_of_misses(struct list_head *events)
{
	struct call_event *event;

	list_for_each_entry(event, events, node) {
		const struct call_site *site = &event->probe.site;
		bool retprobe = site->target.retprobe;
		u64 misses;

		if (site->path || !*event->first)
			continue;
		misses = read_misses(*event->second ? event->second : event->first);
		if (misses)
			pr_warning("Warning: the kernel missed %llu %s of %s, counting all tasks: they came inside another probe's handler%s.\n",
				   (unsigned long long)misses, retprobe ? "returns" : "hits",
				   site->label, retprobe ? ", or over 4096 were pending" : "");
	}
}
