/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers what has been worked out about an address in a thread, until a record changes
 * a thread or a mapping. Finding those two costs more than all else that is done for most
 * samples, and addresses repeat.
 */
#ifndef __PERF_PLACE_CACHE_H
#define __PERF_PLACE_CACHE_H

#include <stdbool.h>
#include <linux/types.h>

#define PLACE_CACHE_BITS	14

struct machine;
struct perf_sample;
union perf_event;

struct place {
	u64 generation;		/* the machine's */
	u64 owner;
	u64 address;
	u32 kind;
	/* The caller's. They are zero until it sets them. */
	u32 value;
	void *pointers[3];
};

/* Empty when zeroed. It is for one machine. */
struct place_cache {
	struct place places[1 << PLACE_CACHE_BITS];
};

/* For the session, as it delivers a record that is no sample. */
void machine__outdate_places(struct machine *machine, const union perf_event *event);

/* Do the records alone decide what the addresses of @sample mean? Only then use the cache. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine);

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
