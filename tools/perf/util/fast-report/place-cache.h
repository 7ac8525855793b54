/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers what has been worked out about an address in a thread, until a record changes
 * a thread or a mapping. Finding those two costs more than all else that is done for most
 * samples, and addresses repeat.
 */
#ifndef __PERF_PLACE_CACHE_H
#define __PERF_PLACE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define PLACE_CACHE_BITS	14

struct machine;
struct perf_sample;
union perf_event;

struct place {
	u64 owner;
	u64 address;
	u32 generation;		/* the machine's */
	u32 kind;
	/* The caller's. It is zero until that sets it. */
	union {
		unsigned long value;
		void *pointer;
	};
};

/* Empty when zeroed. It is for one machine. */
struct place_cache {
	struct place places[1 << PLACE_CACHE_BITS];
};

/* For the session, as it delivers a record that is no sample. */
void machine__outdate_places(struct machine *machine, const union perf_event *event);

/* Do the records alone decide what the addresses of @sample mean? Only then use the cache. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine);

/* For a caller that keeps more of each place, in an array of its own. */
static inline size_t place_cache__index(const struct place_cache *cache, const struct place *place)
{
	return place - cache->places;
}

/* The @owner that stands for the thread of @sample */
u64 place_cache__thread(const struct perf_sample *sample);

/*
 * What is known of @address in @owner, a thread or an address space. Each @kind, which is
 * the caller's choice, has its own. The next call may reuse the place for another.
 */
struct place *place_cache__find(struct place_cache *cache, const struct machine *machine, u64 owner,
				u32 kind, u64 address);
/* That for the sample's thread, event, mode and ip. NULL if the cache does not suit it. */
struct place *place_cache__find_ip(struct place_cache *cache, struct machine *machine,
				   const struct perf_sample *sample);

#endif /* __PERF_PLACE_CACHE_H */
