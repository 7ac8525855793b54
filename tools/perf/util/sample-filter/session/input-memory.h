/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session maps its whole file and keeps all that it has decompressed, so its resident
 * size is that of the recording. This gives that memory back as the records are used.
 */
#ifndef __PERF_FILE_FILTER_INPUT_MEMORY_H
#define __PERF_FILE_FILTER_INPUT_MEMORY_H

#include <linux/types.h>

struct decomp;
struct perf_session;
union perf_event;

/* Zero it at first. */
struct input_memory {
	/* The mapping is given back in chunks, all those of an epoch at its end. */
	u32 *epochs;		/* for each chunk, the last in which it was used */
	u32 epoch;
	size_t *resident;	/* the chunks of this epoch */
	size_t nr_resident, max_resident;
	size_t nr_recalled;	/* those that were in the one before, too */
	unsigned long last_chunk;

	/* The buffers before @kept hold no record that is later than @kept_from. */
	struct decomp *kept;
	u64 kept_from;
};

/* @event is being read or delivered. It need not be from the file. */
void input_memory__use(struct input_memory *memory, struct perf_session *session,
		       const union perf_event *event);
/* Before the compressed record @next: free the decompressed ones that have been delivered. */
void input_memory__free_unpacked(struct input_memory *memory, struct perf_session *session,
				 const union perf_event *next);
/* It is ready for another pass then. */
void input_memory__exit(struct input_memory *memory);

#endif /* __PERF_FILE_FILTER_INPUT_MEMORY_H */
