/* SPDX-License-Identifier: GPL-2.0 */
/* Looks at the records in a ring buffer where they lie. */
#ifndef __PERF_SAMPLE_COUNTS_RING_H
#define __PERF_SAMPLE_COUNTS_RING_H

#include <internal/lib.h>
#include <internal/mmap.h>

#include "util/evlist.h"

/* Records are aligned to 8 bytes, so no word of one wraps around the buffer's end. */
static inline const void *ring_word(const struct perf_mmap *map, u64 position)
{
	return map->base + page_size + (position & map->mask);
}

/* Where a sample has its id, or 0 if that is not needed to find its event. */
static inline size_t evlist__id_offset(struct evlist *evlist)
{
	if (evlist__nr_entries(evlist) < 2 || evlist__id_pos(evlist) < 0)
		return 0;
	return sizeof(struct perf_event_header) + evlist__id_pos(evlist) * sizeof(u64);
}

static inline u64 ring_sample_id(const struct perf_mmap *map, u64 position, size_t id_offset)
{
	return id_offset ? *(const u64 *)ring_word(map, position + id_offset) : 0;
}

#endif /* __PERF_SAMPLE_COUNTS_RING_H */
