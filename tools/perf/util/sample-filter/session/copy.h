/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf inject --filter does beyond judging samples. Some other copies need part of it, for
 * compressed records or for the formats of tracepoints in a pipe. Otherwise @copy is NULL, and
 * these do nothing.
 */
#ifndef __PERF_FILE_FILTER_COPY_H
#define __PERF_FILE_FILTER_COPY_H

#include <stdbool.h>
#include <linux/types.h>

struct feat_writer;
struct filtered_copy;
struct itrace_synth_opts;
struct perf_data;
struct perf_session;
struct perf_tool;
union perf_event;

/*
 * Filter @session, whose tool is @tool, and add to @written the bytes that are written to
 * @output here. A hardware trace is to be decoded as @itrace says, unless that is NULL. With
 * @unpack, the tool must see every record. It sets *@copy, which was NULL, and returns -ENOMEM
 * or what file_filter__attach() does.
 */
int filtered_copy__start(struct filtered_copy **copy, struct perf_session *session,
			 struct perf_tool *tool, struct perf_data *output, u64 *written,
			 struct itrace_synth_opts *itrace, bool unpack);
void filtered_copy__delete(struct filtered_copy *copy);
/* A pipe has described a feature, in its own byte order. */
void filtered_copy__see_feature(struct filtered_copy *copy, union perf_event *event);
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
