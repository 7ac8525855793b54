/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The output of a command, until it is whole. If the command fails or a signal ends it, no
 * part of the output is left to be taken for all of it. A process has one draft at most.
 */
#ifndef __PERF_DATA_FILE_DRAFT_H
#define __PERF_DATA_FILE_DRAFT_H

#include <sys/types.h>

/*
 * Create a file in the folder of @path, and return a descriptor for the caller to close, or
 * -1 with errno. The file has no name, unless the file system needs one.
 */
int draft__create(const char *path, mode_t mode);
/*
 * Or adopt an output that has been opened. If discarded, an empty file is made empty again.
 * A stream of records gets a stray byte, so that its reader finds it truncated.
 */
void draft__adopt_empty(int fd);
void draft__adopt_stream(int fd);

/*
 * Returns the name of a created draft, for the caller to rename; or NULL with errno. From now
 * on the process is not interrupted.
 */
const char *draft__claim(void);
/* The draft has become the output. */
void draft__keep(void);
/* It does nothing if there is no draft, and is safe in a signal handler. */
void draft__discard(void);

#endif /* __PERF_DATA_FILE_DRAFT_H */
