/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sample filters on events that perf opens. A command goes through these in order:
 *
 *	add	while it parses its options
 *	check	once it has its events and target, before it touches any output
 *	config	after evsel__config()
 *	start	once the events are open
 *
 * The kernel may leave samples undecided. So each goes through evsel__filter_keeps(), or
 * in perf record through perf-stage.h.
 *
 * Those that can fail print why, and return a negative errno.
 */
#ifndef __PERF_SAMPLE_FILTER_LIVE_H
#define __PERF_SAMPLE_FILTER_LIVE_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct machine;
struct perf_sample;
struct record_opts;
struct target;

#ifdef HAVE_LIBBPF_SUPPORT

/* Is @text for the kernel's own filter on the tracepoint @evsel, and no sample filter? */
bool evsel__is_kernel_filter(struct evsel *evsel, const char *text);
/* For a command that puts numbers in place of the names in such a filter, as in 'id == write'. */
void sample_filters__allow_named_values(void);
/* Is the count of a trace event like @evsel that of its hits, and can one be read beside it? */
bool evsel__hits_can_be_counted(struct evsel *evsel, bool per_task);

/* For @evsel, or if that is NULL for every sampling event that @evlist will have. */
int evlist__add_sample_filter(struct evlist *evlist, struct evsel *evsel, const char *text);
/* For commands that choose the events themselves: every sample filter is for all of them. */
void sample_filters__apply_to_all_events(void);
/* For a command that judges samples in a thread of their own, and minds no SIGCHLD. */
void sample_filters__allow_objdump(void);
/* Whether perf may load a filter of its own, and every event has samples for it. */
bool evlist__may_filter_all(struct evlist *evlist);

/* Does any of them test a location, such as a symbol? This may be asked before the check. */
bool evlist__filters_need_maps(struct evlist *evlist);

/* The check does this too. It is for what reads opts->record_cgroup before that. */
void evlist__track_cgroups_for_filters(struct evlist *evlist, struct record_opts *opts);

/* @workload is the command's argv, or NULL. */
int evlist__check_sample_filters(struct evlist *evlist, struct record_opts *opts,
				 const char **workload);
void evlist__config_sample_filters(struct evlist *evlist, struct record_opts *opts);
int evlist__start_sample_filters(struct evlist *evlist, struct evsel **err_evsel);
/* Fails if there is a sample filter. */
int evlist__refuse_sample_filters(struct evlist *evlist);
/* In place of all those phases, for a command that only counts; before the events are open. */
int evlist__filter_counters(struct evlist *evlist, const struct target *target,
			    const char **workload);

/* For a command that follows tasks in @machine, and has samples in the order of time. */
bool evsel__filter_keeps(struct evsel *evsel, struct perf_sample *sample, struct machine *machine);

/* The time at which a recording with a filter began; else 0. */
u64 evlist__filters_began(struct evlist *evlist);

/* Since the start. The kernel stage need not count for an event with PERF_FORMAT_DROPPED. */
u64 evsel__filter_dropped_count(struct evsel *evsel);
u64 evsel__dropped_by_perf(const struct evsel *evsel);

/* A thread has taken this name. It may be what a filter that keeps nothing was meant to test. */
void evlist__filters_saw_comm(struct evlist *evlist, const char *name);
/* At the end: say if samples were kept because their strings were too short to test. */
void evlist__warn_of_cut_strings(struct evlist *evlist);
/* Say which tests never held. */
void evsel__explain_empty_filter(struct evsel *evsel, FILE *out);

void evsel__exit_sample_filter(struct evsel *evsel);
void evlist__exit_sample_filters(struct evlist *evlist);

#else /* !HAVE_LIBBPF_SUPPORT */

static inline int evlist__add_sample_filter(struct evlist *evlist __maybe_unused,
					    struct evsel *evsel __maybe_unused,
					    const char *text __maybe_unused)
{
	fputs("Error: --filter: this perf was built without libbpf\n", stderr);
	return -EOPNOTSUPP;
}

static inline bool evsel__is_kernel_filter(struct evsel *evsel __maybe_unused,
					   const char *text __maybe_unused)
{
	return true;
}

static inline bool evsel__hits_can_be_counted(struct evsel *evsel __maybe_unused,
					      bool per_task __maybe_unused)
{
	return false;
}

static inline void sample_filters__allow_named_values(void) {}
static inline void sample_filters__apply_to_all_events(void) {}
static inline void sample_filters__allow_objdump(void) {}

static inline bool evlist__may_filter_all(struct evlist *evlist __maybe_unused)
{
	return false;
}

static inline bool evlist__filters_need_maps(struct evlist *evlist __maybe_unused)
{
	return false;
}

static inline void evlist__track_cgroups_for_filters(struct evlist *evlist __maybe_unused,
						     struct record_opts *opts __maybe_unused) {}

static inline int evlist__check_sample_filters(struct evlist *evlist __maybe_unused,
					       struct record_opts *opts __maybe_unused,
					       const char **workload __maybe_unused)
{
	return 0;
}

static inline void evlist__config_sample_filters(struct evlist *evlist __maybe_unused,
						 struct record_opts *opts __maybe_unused) {}

static inline int evlist__start_sample_filters(struct evlist *evlist __maybe_unused,
					       struct evsel **err_evsel __maybe_unused)
{
	return 0;
}

static inline int evlist__refuse_sample_filters(struct evlist *evlist __maybe_unused)
{
	return 0;
}

static inline int evlist__filter_counters(struct evlist *evlist __maybe_unused,
					  const struct target *target __maybe_unused,
					  const char **workload __maybe_unused)
{
	return 0;
}

static inline u64 evlist__filters_began(struct evlist *evlist __maybe_unused)
{
	return 0;
}

static inline u64 evsel__filter_dropped_count(struct evsel *evsel __maybe_unused)
{
	return 0;
}

static inline u64 evsel__dropped_by_perf(const struct evsel *evsel __maybe_unused)
{
	return 0;
}

static inline bool evsel__filter_keeps(struct evsel *evsel __maybe_unused,
				       struct perf_sample *sample __maybe_unused,
				       struct machine *machine __maybe_unused)
{
	return true;
}

static inline void evlist__filters_saw_comm(struct evlist *evlist __maybe_unused,
					    const char *name __maybe_unused) {}
static inline void evsel__explain_empty_filter(struct evsel *evsel __maybe_unused,
					       FILE *out __maybe_unused) {}
static inline void evlist__warn_of_cut_strings(struct evlist *evlist __maybe_unused) {}
static inline void evsel__exit_sample_filter(struct evsel *evsel __maybe_unused) {}
static inline void evlist__exit_sample_filters(struct evlist *evlist __maybe_unused) {}

#endif /* HAVE_LIBBPF_SUPPORT */
#endif /* __PERF_SAMPLE_FILTER_LIVE_H */
