/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's stack as the text "comm;root;...;leaf". */
#ifndef __PERF_FOLDED_LINE_H
#define __PERF_FOLDED_LINE_H

#include <stddef.h>

#include "util/strbuf.h"

struct addr_location;
struct folded_frame;
struct perf_sample;

/* Its memory is used again for each sample. Set @text to STRBUF_INIT, and the rest to zero. */
struct folded_line {
	struct strbuf text;
	struct folded_frame *frames;	/* the leaf comes first */
	size_t nr_frames, max_frames;
	int err;			/* the first, so that not every append needs a check */
};

/* @al is where the sample is, and @flags are enum folded_flags. Returns 0 or -ENOMEM. */
int folded_line__build(struct folded_line *line, struct perf_sample *sample,
		       struct addr_location *al, unsigned int flags);
void folded_line__exit(struct folded_line *line);

#endif /* __PERF_FOLDED_LINE_H */
