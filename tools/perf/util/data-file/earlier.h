/* SPDX-License-Identifier: GPL-2.0 */
/* What was at the path of an output before a command ran, and is there again if that fails. */
#ifndef __PERF_DATA_FILE_EARLIER_H
#define __PERF_DATA_FILE_EARLIER_H

#include <stdbool.h>
#include <sys/stat.h>

struct earlier_output {
	const char *path;
	bool exists;
	struct stat st;		/* of a link, not of what it leads to */
};

void earlier_output__note(struct earlier_output *earlier, const char *path);
/* Once the path is free: undo the move to PATH.old, if there was one, or say that it stands. */
void earlier_output__restore(const struct earlier_output *earlier);

/* Rename @from, which holds part of the output, to PATH.incomplete, and say so. Returns 0 or -1. */
int earlier_output__keep_part(const struct earlier_output *earlier, const char *from);
/* For an output that was written at the path itself: keep it as a part or remove it; restore. */
void earlier_output__roll_back(const struct earlier_output *earlier, bool keep_part);

#endif /* __PERF_DATA_FILE_EARLIER_H */
