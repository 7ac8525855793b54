/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The output file of a command that converts a recording. A pipe may show late that the
 * filter does not suit it, and that must cost no earlier file and leave no half of one.
 */
#ifndef __PERF_FILE_FILTER_DRAFT_H
#define __PERF_FILE_FILTER_DRAFT_H

#include <stdbool.h>

/* Start with it zeroed. */
struct output_draft {
	char *target;	/* where it is to be once it is whole; NULL if it is written in place */
};

/* As open() with the mode 0666, and just that without --filter. */
int output_draft__open(struct output_draft *draft, const char *path, int flags);
/* Put the output in place if @keep, or else remove it. Returns 0, or -1 with a message. */
int output_draft__finish(struct output_draft *draft, bool keep);

#endif /* __PERF_FILE_FILTER_DRAFT_H */
