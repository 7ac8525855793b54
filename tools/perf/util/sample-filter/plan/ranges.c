// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "ranges.h"

void filter_ranges__add(struct filter_ranges *set, uint64_t low, uint64_t high,
			struct filter_arena *arena)
{
	struct filter_range *at;

	if (low > high)
		return;
	at = filter_arena__extend(arena, set->at, set->nr, sizeof(*at));
	if (!at)
		return;
	set->at = at;
	set->at[set->nr++] = (struct filter_range) { low, high };
}

static int compare_ranges(const void *a, const void *b)
{
	const struct filter_range *x = a, *y = b;

	return (x->low > y->low) - (x->low < y->low);
}

void filter_ranges__normalise(struct filter_ranges *set, uint64_t max)
{
	int nr = 0;

	if (set->nr)
		qsort(set->at, set->nr, sizeof(*set->at), compare_ranges);

	for (int i = 0; i < set->nr && set->at[i].low <= max; i++) {
		struct filter_range range = set->at[i];

		if (range.high > max)
			range.high = max;
		if (!nr || (range.low && range.low - 1 > set->at[nr - 1].high))
			set->at[nr++] = range;
		else if (range.high > set->at[nr - 1].high)
			set->at[nr - 1].high = range.high;
	}
	set->nr = nr;
}

struct filter_ranges filter_ranges__invert(const struct filter_ranges *set, uint64_t max,
					   struct filter_arena *arena)
{
	struct filter_ranges gaps = {};
	uint64_t next = 0;

	for (int i = 0; i < set->nr; i++) {
		if (set->at[i].low)
			filter_ranges__add(&gaps, next, set->at[i].low - 1, arena);
		if (set->at[i].high == max)
			return gaps;
		next = set->at[i].high + 1;
	}
	filter_ranges__add(&gaps, next, max, arena);
	return gaps;
}

bool filter_ranges__has(const struct filter_ranges *set, uint64_t number)
{
	int low = 0, high = set->nr;

	while (low < high) {
		int middle = (low + high) / 2;

		if (number < set->at[middle].low)
			high = middle;
		else if (number > set->at[middle].high)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

void filter_ranges__widen(struct filter_ranges *set, int most)
{
	for (int bits = 1; set->nr > most && set->nr > 1; bits++) {
		int spare = set->nr - most, nr = 1;

		for (int i = 1; i < set->nr; i++) {
			uint64_t gap = set->at[i].low - set->at[nr - 1].high;

			if (spare && (bits == 64 || !(gap >> bits))) {
				set->at[nr - 1].high = set->at[i].high;
				spare--;
			} else {
				set->at[nr++] = set->at[i];
			}
		}
		set->nr = nr;
	}
}
