/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PIPE_HEADER_H
#define __PERF_PIPE_HEADER_H

struct perf_session;
struct perf_tool;

/*
 * Process the records that a pipe has in place of a header, for a tool that
 * needs the features before the first sample. perf_session__process_events()
 * goes on after them. @tool is the session's. Returns 0 or a negative error.
 */
int perf_session__read_pipe_header(struct perf_session *session, struct perf_tool *tool);

#endif /* __PERF_PIPE_HEADER_H */
