/* SPDX-License-Identifier: GPL-2.0 */
/* The output of perf inject --filter. Without the option @copy is NULL, and these do nothing. */
#ifndef __PERF_FILE_FILTER_COPY_H
#define __PERF_FILE_FILTER_COPY_H

#include <linux/types.h>

struct feat_writer;
struct filtered_copy;
struct itrace_synth_opts;
struct perf_data;
struct perf_session;
struct perf_tool;
union perf_event;

/*
 * As perf_data__open(), and it sets *@copy, which was NULL. A file is written under a
 * draft name until filtered_copy__commit(), as a pipe may show late that the filter
 * does not suit it.
 */
int filtered_copy__open(struct filtered_copy **copy, struct perf_data *output);
int filtered_copy__commit(struct filtered_copy *copy);
/* After perf_data__close(). It removes a draft that was not committed. */
void filtered_copy__close(struct filtered_copy *copy);

/*
 * Filter @session, whose tool is @tool, and add to @written the bytes that are written
 * here. A hardware trace is to be decoded as @itrace says, unless that is NULL.
 * Returns what file_filter__attach() does.
 */
int filtered_copy__start(struct filtered_copy *copy, struct perf_session *session,
			 struct perf_tool *tool, struct itrace_synth_opts *itrace, u64 *written);
/* A pipe has described another event. */
void filtered_copy__new_events(struct filtered_copy *copy);

/*
 * What came compressed is compressed again. Returns 1 if @event was taken for
 * that, 0 if the caller is to write it, or a negative error.
 */
int filtered_copy__compress(struct filtered_copy *copy, const union perf_event *event);
int filtered_copy__flush(struct filtered_copy *copy);

/* Returns 1 if it has written that feature of the header, 0 if not, or a negative error. */
int filtered_copy__write_feature(struct filtered_copy *copy, int feature,
				 struct feat_writer *writer);

#endif /* __PERF_FILE_FILTER_COPY_H */
