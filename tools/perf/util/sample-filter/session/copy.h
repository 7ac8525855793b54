/* SPDX-License-Identifier: GPL-2.0 */
/* The output of perf inject --filter. Without the option, these change nothing. */
#ifndef __PERF_FILE_FILTER_COPY_H
#define __PERF_FILE_FILTER_COPY_H

#include <linux/types.h>

struct feat_writer;
struct itrace_synth_opts;
struct perf_data;
struct perf_session;
struct perf_tool;
union perf_event;

/*
 * perf_data__open(), but a file gets its name only from filtered_copy__commit():
 * a pipe may show late that the filter does not suit it.
 */
int filtered_copy__open(struct perf_data *output);
int filtered_copy__commit(void);

/*
 * Filter @session, whose tool is @tool, and add to @written what is written on
 * its behalf. A hardware trace is to be decoded as @itrace says, unless that is NULL.
 */
void filtered_copy__start(struct perf_session *session, struct perf_tool *tool,
			  struct itrace_synth_opts *itrace, u64 *written);
/* A pipe has described another event. */
void filtered_copy__new_events(void);

/*
 * What came compressed is compressed again. Returns 1 if @event was taken for
 * that, 0 if the caller is to write it, or a negative error.
 */
int filtered_copy__compress(const union perf_event *event);
int filtered_copy__flush(void);

/* Returns 1 if it has written that feature of the header, 0 if not, or a negative error. */
int filtered_copy__write_feature(int feature, struct feat_writer *writer);

#endif /* __PERF_FILE_FILTER_COPY_H */
