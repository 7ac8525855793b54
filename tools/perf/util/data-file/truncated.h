/* SPDX-License-Identifier: GPL-2.0 */
/* How the session's readers notice the cut in a truncated recording. */
#ifndef __PERF_HEADER_TRUNCATED_H
#define __PERF_HEADER_TRUNCATED_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct perf_event_header;
struct perf_header;
struct perf_session;

/* Whether the data in @fd, which ends at @end, is cut inside the record at @pos. */
bool perf_header__record_is_cut(const struct perf_header *header, int fd, u64 pos, u64 end);

/* perf_data__read() of a pipe's next record header. An end inside it truncates the recording. */
ssize_t perf_session__read_record_header(struct perf_session *session,
					 struct perf_event_header *record);

#endif /* __PERF_HEADER_TRUNCATED_H */
