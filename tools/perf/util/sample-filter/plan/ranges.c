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
	for (int i = 0; i < set->nr; i++) {
		if (number >= set->at[i].low && number <= set->at[i].high)
			return true;
	}
	return false;
}
