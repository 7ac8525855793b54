// SPDX-License-Identifier: GPL-2.0
/*
 * Which of the hardware's own filters would fit an expression.
 *
 * Each keeps the samples in which some quantity, such as a latency, reaches a
 * threshold. So it fits if the expression demands as much of that quantity. A
 * test demands the least value that passes it; an AND demands the most that any
 * of its terms does, and an OR the least.
 */
#include <string.h>
#include <linux/perf_event.h>

#include "../lang/bits.h"
#include "../plan/cond.h"
#include "ibs.h"

#define MIN_LATENCY	128
#define MAX_LDLAT	2048
#define MAX_FETCHLAT	1920

/* The least ibs.data_src that lies beyond the L3 cache, from Zen 4. */
#define FIRST_BEYOND_L3	2
#define LEVELS_BEYOND_L3							\
	(1U << PERF_MEM_LVLNUM_ANY_CACHE | 1U << PERF_MEM_LVLNUM_RAM |		\
	 1U << PERF_MEM_LVLNUM_PMEM | 1U << PERF_MEM_LVLNUM_CXL | 1U << PERF_MEM_LVLNUM_IO)

/* What one test demands; 0 if it is about something else. */
typedef uint64_t (*demand_fn)(const struct filter_cond *test, const struct filter_event *event);

static bool is_about(const struct filter_cond *test, const struct filter_event *event,
		     const char *name)
{
	const struct filter_field *field = filter_field__find(name, strlen(name));

	return filter_field__suits(field, event) && test->operand.source == field->source &&
	       test->operand.offset == field->offset &&
	       test->operand.mask == filter_field__mask(field, event);
}

static uint64_t least_of(const struct filter_cond *test, const struct filter_event *event,
			 const char *name)
{
	return is_about(test, event, name) ? test->ranges.at[0].low : 0;
}

/* The driver gives a weight only to a load that missed, and it is that latency. */
static uint64_t load_latency(const struct filter_cond *test, const struct filter_event *event)
{
	return least_of(test, event, "weight") ?: least_of(test, event, "weight1") ?:
	       least_of(test, event, "ibs.dc_miss_lat");
}

static uint64_t fetch_latency(const struct filter_cond *test, const struct filter_event *event)
{
	return least_of(test, event, "ibs.fetch_lat");
}

static uint64_t streaming_store(const struct filter_cond *test, const struct filter_event *event)
{
	return least_of(test, event, "ibs.strm_st");
}

/* mem_lvl is lowered to a test of the level's number, or else of the older level bits. */
static bool is_beyond_l3(const struct filter_cond *test, const struct filter_event *event)
{
	if (is_about(test, event, "mem_lvl")) {
		for (int level = 0; level < FILTER_NR_LEVELS; level++) {
			if (filter_ranges__has(&test->ranges, level) &&
			    !(LEVELS_BEYOND_L3 >> level & 1))
				return false;
		}
		return true;
	}
	return test->operand.source == FILTER_SRC_DATA_SRC && test->ranges.at[0].low &&
	       !(test->operand.mask & ~filter_levels__old_bits(LEVELS_BEYOND_L3));
}

static uint64_t l3_miss(const struct filter_cond *test, const struct filter_event *event)
{
	if (event->pmu == FILTER_PMU_IBS_FETCH)
		return least_of(test, event, "ibs.fetch_l3_miss");
	return least_of(test, event, "ibs.data_src") >= FIRST_BEYOND_L3 ||
	       is_beyond_l3(test, event);
}

static uint64_t demand(const struct filter_cond *cond, const struct filter_event *event,
		       demand_fn of_test)
{
	uint64_t result = 0;

	if (cond->kind == FILTER_COND_IN)
		return of_test(cond, event);

	for (int i = 0; i < cond->nr_terms; i++) {
		uint64_t term = demand(cond->terms[i], event, of_test);

		if (!i || (cond->kind == FILTER_COND_AND ? term > result : term < result))
			result = term;
	}
	return result;
}

static const struct hardware_filter {
	const char *name;
	unsigned int pmus;
	demand_fn of_test;
	bool exceeds;	/* the quantity must exceed the term's value, not just reach it */
	uint64_t min, max;
} hardware_filters[] = {
	{ "ldlat", FILTER_PMU_IBS_OP, load_latency, true, MIN_LATENCY, MAX_LDLAT },
	{ "strmst", FILTER_PMU_IBS_OP, streaming_store, false, 1, 1 },
	{ "fetchlat", FILTER_PMU_IBS_FETCH, fetch_latency, false, MIN_LATENCY, MAX_FETCHLAT },
	{ "l3missonly", FILTER_PMU_IBS_OP | FILTER_PMU_IBS_FETCH, l3_miss, false, 1, 1 },
};

int filter_ibs__fitting_terms(const struct filter_node * const *nodes, int nr,
			      const struct filter_facts *facts,
			      struct filter_ibs_term terms[FILTER_IBS_MAX_TERMS])
{
	struct filter_arena arena = {};
	struct filter_builder b = { .arena = &arena, .facts = facts };
	const struct filter_cond *cond = filter_cond__from_nodes(&b, nodes, nr);
	int found = 0;

	for (int i = 0; i < FILTER_ARRAY_SIZE(hardware_filters) && !arena.failed; i++) {
		const struct hardware_filter *filter = &hardware_filters[i];
		uint64_t value = demand(cond, &facts->event, filter->of_test);

		if (!(filter->pmus & facts->event.pmu) || value < filter->min + filter->exceeds)
			continue;

		value -= filter->exceeds;
		terms[found].name = filter->name;
		terms[found++].value = value < filter->max ? value : filter->max;
	}
	filter_arena__release(&arena);
	return found;
}
