/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of 64-bit numbers. */
#ifndef __PERF_FILTER_RANGES_H
#define __PERF_FILTER_RANGES_H

#include <stdint.h>

#include "../lang/arena.h"

/* Both ends are included. */
struct filter_range {
	uint64_t low, high;
};

/* A normalised set is in rising order, and its ranges neither overlap nor touch. */
struct filter_ranges {
	struct filter_range *at;
	int nr;
};

/* Without memory these leave a wrong set, and arena->failed says so. */
void filter_ranges__add(struct filter_ranges *set, uint64_t low, uint64_t high,
			struct filter_arena *arena);
/* The numbers up to @max that are not in the normalised @set. */
struct filter_ranges filter_ranges__invert(const struct filter_ranges *set, uint64_t max,
					   struct filter_arena *arena);

/* Sort and merge the ranges, and cut off what is above @max. It cannot grow afterwards. */
void filter_ranges__normalise(struct filter_ranges *set, uint64_t max);
/* These are for normalised sets. */
bool filter_ranges__has(const struct filter_ranges *set, uint64_t number);
/* Close the narrowest gaps, until no more than @most ranges are left, but at least one. */
void filter_ranges__widen(struct filter_ranges *set, int most);

#endif /* __PERF_FILTER_RANGES_H */
