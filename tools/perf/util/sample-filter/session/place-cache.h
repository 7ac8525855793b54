/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers a small fact about an address in a thread. Finding the thread and its mapping
 * costs more than all else that is done for a rejected sample, and addresses repeat.
 */
#ifndef __PERF_FILE_FILTER_PLACE_CACHE_H
#define __PERF_FILE_FILTER_PLACE_CACHE_H

#include <stdbool.h>
#include <linux/types.h>

#define PLACE_CACHE_BITS	14

struct machine;
struct perf_sample;
union perf_event;

/* Empty when zeroed. */
struct place_cache {
	u64 generation;		/* slots of an earlier one are empty */
	struct place_slot {
		u64 generation;
		u64 address;
		u32 pid, tid;
		u32 kind;
		u8 fact;
	} slots[1 << PLACE_CACHE_BITS];
};

/* Forget all, if @event may change a thread or a mapping. Call it for each record, in order. */
void place_cache__see(struct place_cache *cache, const union perf_event *event);

/*
 * The fact of that @kind, which is the caller's choice, about @address in the thread of
 * @sample. It is 0 until the caller sets it, and the pointer lasts until the next call.
 */
u8 *place_cache__find(struct place_cache *cache, const struct perf_sample *sample, u32 kind,
		      u64 address);

/* Do the records alone decide what the addresses of @sample mean? Only then use the cache. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine);

/*
 * Has an earlier call had the mapping of the sample's ip, and those of all its frames?
 * False if in doubt.
 */
bool place_cache__has_seen_maps(struct place_cache *cache, const struct perf_sample *sample,
				struct machine *machine);

#endif /* __PERF_FILE_FILTER_PLACE_CACHE_H */
