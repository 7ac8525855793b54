/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample that repeats the thread and the ip of an earlier one goes to the same histogram
 * entry, without a search for its thread, map, symbol and entry. That is done only where
 * nothing else decides: for samples without frames, and the sort keys comm, pid, dso and sym.
 */
#ifndef __PERF_REPEATS_H
#define __PERF_REPEATS_H

#include <stdbool.h>

#include "place-cache.h"

struct addr_location;
struct hist_entry;

/* Zero it at first. No entry may be deleted while it is in use. The functions take NULL too. */
struct hist_repeats {
	struct place_cache cache;	/* of entries */
	struct hist_repeat {
		const struct map *map;
		const struct symbol *sym;
		int parallelism;
	} seen[1 << PLACE_CACHE_BITS];	/* with the sample that gave each */
	struct place *pending;	/* of the last sample, if that may be remembered */
};

/*
 * Add @sample to the entry that its like has had, and set the members parallelism and addr
 * of @al. Returns NULL if there is none; then add it as usual, and pass the entry on below.
 */
struct hist_entry *hist_repeats__add(struct hist_repeats *repeats, struct machine *machine,
				     struct perf_sample *sample, struct addr_location *al);
void hist_repeats__remember(struct hist_repeats *repeats, struct hist_entry *he,
			    const struct addr_location *al);

#endif /* __PERF_REPEATS_H */
