/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of a sample, as 'perf script --no-inline' prints them, however they were recorded. */
#ifndef __PERF_SAMPLE_FILTER_FRAMES_H
#define __PERF_SAMPLE_FILTER_FRAMES_H

#include <stdbool.h>

struct callchain_cursor;
struct ip_callchain;
struct perf_sample;
struct thread;

/* Room for those that have to be worked out. Empty when zeroed. */
struct call_frames {
	struct callchain_cursor *cursor;
	struct ip_callchain *chain;
	bool unwinds;		/* it has read the mapped files, to unwind DWARF */
};

/*
 * Innermost first, in the form of the kernel's call chains: each PERF_CONTEXT_* gives the
 * mode of the addresses after it. They last until the next call. NULL without memory.
 */
const struct ip_callchain *call_frames__get(struct call_frames *frames, struct thread *thread,
					    struct perf_sample *sample);
void call_frames__exit(struct call_frames *frames);

#endif /* __PERF_SAMPLE_FILTER_FRAMES_H */
