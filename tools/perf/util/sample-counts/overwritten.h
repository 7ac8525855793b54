/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_COUNTS_OVERWRITTEN_H
#define __PERF_SAMPLE_COUNTS_OVERWRITTEN_H

#include <stdbool.h>
#include <linux/types.h>

struct evsel;
struct mmap;

/* Of a ring buffer that is overwritten, in bytes */
struct ring_tally {
	u64 head;	/* when it was last looked at */
	u64 samples;	/* that were counted */
	u64 missed;	/* of records that were gone before they could be */
};

/* Count what the kernel has written to such a buffer since the last call, and leave it there. */
void mmap__count_written(struct mmap *map);
/* Its samples that were written and have not been read. Sets *@exact, unless that is NULL. */
u64 evsel__overwritten(struct evsel *evsel, bool *exact);

#endif /* __PERF_SAMPLE_COUNTS_OVERWRITTEN_H */
