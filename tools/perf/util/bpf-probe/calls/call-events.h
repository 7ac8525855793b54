/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function's calls as events: "-e uprobe:FILE:FUNC", and likewise uretprobe, kprobe and
 * kretprobe. This is all that the rest of perf sees, apart from evsel->probe.
 */
#ifndef __PERF_BPF_PROBE_CALL_EVENTS_H
#define __PERF_BPF_PROBE_CALL_EVENTS_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>

struct evlist;
struct perf_sample;

#if defined(HAVE_LIBBPF_SUPPORT) && defined(HAVE_LIBDW_SUPPORT) && defined(HAVE_LIBTRACEEVENT)

/* Whether the event list @str has such an event. If so, give it to the next function. */
bool call_events__named_in(const char *str);
/* Add the probes and parse the whole list. Prints its own errors. */
int call_events__parse(struct evlist *evlist, const char *str, const char *pmu_filter,
		       bool cputype_filter);
/* The length of the one that @str starts with, which may hold commas; or 0. */
size_t call_events__length(const char *str);
/* Write the fields of a sample of such an event, as in "fd: 3, len: 0". */
void call_events__fprintf_fields(const struct perf_sample *sample, bool names, FILE *out);
/* Are all events of @evlist uprobes? Ask before making the host's machine. */
bool call_events__note_user_only(struct evlist *evlist);
/* The last answer. If true, the kernel's maps need not be exact. */
bool call_events__user_only(void);
/* Free each evsel->probe. bpf_probe__exit() removes the probes. */
void call_events__exit(void);

#else

static inline bool call_events__named_in(const char *str __maybe_unused)
{
	return false;
}

static inline int call_events__parse(struct evlist *evlist __maybe_unused,
				     const char *str __maybe_unused,
				     const char *pmu_filter __maybe_unused,
				     bool cputype_filter __maybe_unused)
{
	return -EOPNOTSUPP;
}

static inline size_t call_events__length(const char *str __maybe_unused)
{
	return 0;
}

static inline void call_events__fprintf_fields(const struct perf_sample *sample __maybe_unused,
					       bool names __maybe_unused, FILE *out __maybe_unused)
{
}

static inline bool call_events__note_user_only(struct evlist *evlist __maybe_unused)
{
	return false;
}

static inline bool call_events__user_only(void)
{
	return false;
}

static inline void call_events__exit(void)
{
}

#endif
#endif /* __PERF_BPF_PROBE_CALL_EVENTS_H */
