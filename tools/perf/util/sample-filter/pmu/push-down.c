// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../plan/cond.h"
#include "pmus.h"
#include "push-down.h"

unsigned int filter_driver__classes(const struct filter_driver *driver, unsigned int terms)
{
	unsigned int classes = 0;

	for (int i = 0; i < FILTER_MAX_DRIVER_TERMS; i++) {
		if (terms & (1U << i))
			classes |= driver->terms[i].classes;
	}
	return classes ?: (1U << driver->nr_classes) - 1;
}

/* Lower @nodes for samples of one class. They keep none only if that folds to false. */
static bool might_keep(const struct filter_node * const *nodes, int nr,
		       struct filter_constraints constraints, int class)
{
	struct filter_arena arena = {};
	struct filter_builder b = { .arena = &arena, .constraints = &constraints };
	bool might;

	constraints.classes = 1U << class;
	might = filter_cond__from_nodes(&b, nodes, nr)->kind != FILTER_COND_FALSE || arena.failed;
	filter_arena__release(&arena);
	return might;
}

unsigned int filter_driver__classes_needed(const struct filter_node * const *nodes, int nr,
					   const struct filter_constraints *constraints)
{
	unsigned int possible = constraints->classes, best = possible, wanted = 0;

	for (int class = 0; class < FILTER_MAX_CLASSES; class++) {
		if ((possible & (1U << class)) && might_keep(nodes, nr, *constraints, class))
			wanted |= 1U << class;
	}

	/* Try each set of terms. It must keep all that is wanted, and let nothing new in. */
	for (unsigned int terms = 1; possible && terms < 1U << FILTER_MAX_DRIVER_TERMS; terms++) {
		unsigned int kept = filter_driver__classes(constraints->event.pmu->driver, terms);

		if (!(wanted & ~kept) && !(kept & ~possible) &&
		    __builtin_popcount(kept) < __builtin_popcount(best))
			best = kept;
	}
	return best;
}

static bool tests_field(const struct filter_cond *test, const struct filter_event *event,
			const char *name)
{
	const struct filter_field *field;

	field = filter_field__find(filter_all_fields, name, strlen(name));
	return test->operand.source == field->source && test->operand.offset == field->offset &&
	       test->operand.mask == filter_field__mask(field, event);
}

/* mem_lvl is lowered to a test of the level's number, or else of the older level bits. */
static bool passes_only_levels(const struct filter_cond *test, const struct filter_event *event,
			       unsigned int levels)
{
	if (!tests_field(test, event, "mem_lvl"))
		return test->operand.source == FILTER_SRC_DATA_SRC && test->ranges.at[0].low &&
		       !(test->operand.mask & ~filter_levels__old_bits(levels));

	for (int level = 0; level < FILTER_NR_LEVELS; level++) {
		if (filter_ranges__has(&test->ranges, level) && !(levels & (1U << level)))
			return false;
	}
	return true;
}

/*
 * A lower bound on the term's quantity in the samples that pass @cond. For a test on
 * that quantity it is the least value that passes, and for any other test 0. An AND
 * has the highest bound among its terms, and an OR the lowest.
 */
static uint64_t lower_bound(const struct filter_hardware_term *term,
			    const struct filter_cond *cond, const struct filter_event *event)
{
	uint64_t bound = 0;

	if (cond->kind == FILTER_COND_IN) {
		for (int i = 0; i < FILTER_MAX_TERM_FIELDS && term->fields[i]; i++) {
			if (tests_field(cond, event, term->fields[i]))
				return cond->ranges.at[0].low;
		}
		if (term->levels && passes_only_levels(cond, event, term->levels))
			return term->min + term->exceeds;
	}

	for (int i = 0; i < cond->nr_terms; i++) {
		uint64_t own = lower_bound(term, cond->terms[i], event);

		if (!i || (cond->kind == FILTER_COND_AND ? own > bound : own < bound))
			bound = own;
	}
	return bound;
}

uint64_t filter_hardware_term__fit(const struct filter_hardware_term *term,
				   const struct filter_node * const *nodes, int nr,
				   const struct filter_constraints *constraints)
{
	struct filter_arena arena = {};
	struct filter_builder b = { .arena = &arena, .constraints = constraints };
	const struct filter_cond *cond = filter_cond__from_nodes(&b, nodes, nr);
	uint64_t value = arena.failed ? 0 : lower_bound(term, cond, &constraints->event);

	filter_arena__release(&arena);
	if (value < term->min + term->exceeds)
		return 0;

	value -= term->exceeds;
	return value < term->max ? value : term->max;
}
