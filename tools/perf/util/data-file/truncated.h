/* SPDX-License-Identifier: GPL-2.0 */
/* How the session's readers detect the end of a truncated recording. */
#ifndef __PERF_HEADER_TRUNCATED_H
#define __PERF_HEADER_TRUNCATED_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct perf_event_header;
struct perf_header;
struct perf_session;

/* Whether the record at @pos runs past @end, the end of the data in a truncated file. */
bool perf_header__record_is_cut(const struct perf_header *header, int fd, u64 pos, u64 end);

/* Read a pipe's next record header. If the pipe ends inside it, mark the recording truncated. */
ssize_t perf_session__read_record_header(struct perf_session *session,
					 struct perf_event_header *record);

#endif /* __PERF_HEADER_TRUNCATED_H */
