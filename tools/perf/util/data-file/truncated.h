/* SPDX-License-Identifier: GPL-2.0 */
/* How the session's readers find the end of a truncated recording, and use all before it. */
#ifndef __PERF_HEADER_TRUNCATED_H
#define __PERF_HEADER_TRUNCATED_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct decomp;
struct perf_header;
struct perf_session;
union perf_event;

/* Once the file's header has been read: make it describe only what is there. */
void perf_session__fit_to_file(struct perf_session *session);
/* Once its events have been read. Returns -EINVAL, with a message, if they are of no use. */
int perf_session__check_truncated(struct perf_session *session);

/*
 * Does the record at @pos of @fd run past @end, the end of the data? Returns 0 if not, and
 * -EINVAL, with a message, if the file is known to be complete. Else the recording is truncated,
 * and 1 is returned. If the record is a compressed one, its whole blocks have been unpacked.
 */
int perf_session__record_is_cut(struct perf_session *session, int fd, u64 pos, u64 end);
/*
 * Read @size bytes to @event, after the @have that it has. Returns as perf_data__read(),
 * and treats a pipe that ends inside the record as the function above does.
 */
ssize_t perf_session__read_record(struct perf_session *session, union perf_event *event,
				  size_t have, size_t size);

/* The most that one compressed record unpacks to, or 0 if there should be none. */
size_t perf_header__unpacked_size(const struct perf_header *header);
/* Where that size was a guess, move a filled @decomp to a mapping of its own size. */
struct decomp *perf_header__fit_decomp(const struct perf_header *header, struct decomp *decomp);

#endif /* __PERF_HEADER_TRUNCATED_H */
