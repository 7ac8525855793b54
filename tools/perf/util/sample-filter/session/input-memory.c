// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "input-memory.h"
#include "util/data.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"

/* One fault may map a huge page. */
#define CHUNK_SHIFT	21
#define FIRST_RESIDENT	8

#define PREFETCH_RECORDS	8
#define CACHE_LINE	64

static unsigned long chunk_of(const void *address)
{
	return (unsigned long)address >> CHUNK_SHIFT;
}

/* The mapping is shared and stays, so a page that is needed again just faults again. */
static void give_back(const struct perf_session *session, size_t index)
{
	unsigned long first = (unsigned long)session->one_mmap_addr;
	unsigned long start = (chunk_of(session->one_mmap_addr) + index) << CHUNK_SHIFT;
	unsigned long end = min_t(u64, start + (1UL << CHUNK_SHIFT),
				  first + session->one_mmap_size);

	start = max(start, first);
	madvise((void *)start, end - start, MADV_DONTNEED);
}

static void end_epoch(struct input_memory *memory, const struct perf_session *session)
{
	/* Records in the order of time come from the chunks of all CPUs in turn. Make room. */
	if (2 * memory->nr_recalled > memory->nr_resident) {
		memory->max_resident *= 2;
		return;
	}

	for (size_t i = 0; i < memory->nr_resident; i++)
		give_back(session, memory->resident[i]);
	memory->epoch++;
	memory->nr_resident = 0;
	memory->nr_recalled = 0;
}

static bool start(struct input_memory *memory, const struct perf_session *session)
{
	size_t nr = (session->one_mmap_size >> CHUNK_SHIFT) + 2;

	memory->epochs = calloc(nr, sizeof(*memory->epochs));
	memory->resident = calloc(nr, sizeof(*memory->resident));
	if (!memory->epochs || !memory->resident) {
		zfree(&memory->epochs);
		zfree(&memory->resident);
		return false;
	}
	/* So that 0, for a chunk that was never used, is not the epoch before. */
	memory->epoch = 2;
	memory->max_resident = FIRST_RESIDENT;
	return true;
}

static void use_chunk(struct input_memory *memory, const struct perf_session *session,
		      const void *address)
{
	size_t index = chunk_of(address) - chunk_of(session->one_mmap_addr);

	memory->last_chunk = chunk_of(address);
	if ((!memory->epochs && !start(memory, session)) || memory->epochs[index] == memory->epoch)
		return;

	if (memory->nr_resident == memory->max_resident)
		end_epoch(memory, session);
	memory->nr_recalled += memory->epochs[index] == memory->epoch - 1;
	memory->epochs[index] = memory->epoch;
	memory->resident[memory->nr_resident++] = index;
}

void input_memory__use(struct input_memory *memory, struct perf_session *session,
		       const union perf_event *event)
{
	unsigned long offset = (unsigned long)event - (unsigned long)session->one_mmap_addr;
	const void *at = event;

	/* A foreign file is swapped in a private mapping, whose changes would be lost. */
	if (!session->one_mmap || offset >= session->one_mmap_size || session->header.needs_swap)
		return;

	/* A record's place depends on the size of the last, so the CPU does not fetch ahead. */
	__builtin_prefetch(at + PREFETCH_RECORDS * event->header.size);
	__builtin_prefetch(at + PREFETCH_RECORDS * event->header.size + CACHE_LINE);

	if (chunk_of(at) != memory->last_chunk)
		use_chunk(memory, session, at);
}

/* A trace decoder may keep any record, and --stitch-lbr keeps each thread's last sample. */
static bool may_keep_records(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel__has_branch_callstack(evsel))
			return true;
	}
	return session->auxtrace;
}

/* The files of a directory have no rounds. */
void input_memory__free_unpacked(struct input_memory *memory, struct perf_session *session,
				 const union perf_event *next)
{
	struct ordered_events *queue = &session->ordered_events;
	struct decomp_data *unpacked = session->active_decomp;

	if (session->data->dir.nr || may_keep_records(session) ||
	    (queue->nr_events && ordered_events__first_time(queue) <= memory->kept_from))
		return;

	while (memory->kept && unpacked->decomp != memory->kept) {
		struct decomp *first = unpacked->decomp;

		/* A damaged file may have one compressed record inside another. */
		if ((unsigned long)next - (unsigned long)first < first->mmap_len)
			return;
		unpacked->decomp = first->next;
		munmap(first, first->mmap_len);
	}
	memory->kept = unpacked->decomp_last;
	memory->kept_from = queue->max_timestamp;
}

void input_memory__exit(struct input_memory *memory)
{
	free(memory->epochs);
	free(memory->resident);
	*memory = (struct input_memory) {};
}
