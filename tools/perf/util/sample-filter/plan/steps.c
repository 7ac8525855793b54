// SPDX-License-Identifier: GPL-2.0
/*
 * From a condition to steps. Each leaf becomes one step, and the ANDs and ORs above
 * it only decide where that step jumps, as in a compiler's short-circuit evaluation.
 */
#include <string.h>

#include "../lang/bits.h"
#include "cond.h"

static bool passes(const struct filter_cond *test, uint64_t word)
{
	return filter_ranges__has(&test->ranges, filter_bits__gather(word, test->operand.mask));
}

/*
 * The bits whose flipping can change the outcome of @test, found by trying every value.
 * 'mem_op == load' is 16 values of five bits, but depends on one.
 */
static uint64_t bits_that_matter(const struct filter_cond *test)
{
	uint64_t mask = test->operand.mask, matter = 0;

	for (uint64_t word = mask; word; word = (word - 1) & mask) {
		for (uint64_t rest = word & ~matter; rest; rest &= rest - 1) {
			uint64_t bit = rest & -rest;

			if (passes(test, word) != passes(test, word ^ bit))
				matter |= bit;
		}
	}
	return matter;
}

static void set_test(struct filter_plan *plan, struct filter_step *step,
		     const struct filter_cond *test)
{
	uint64_t mask = test->operand.mask;

	step->ranges = test->ranges;
	if (__builtin_popcountll(mask) <= FILTER_FEW_BITS) {
		mask = bits_that_matter(test) ?: mask;
		step->operand.mask = mask;
		step->ranges = (struct filter_ranges) {};
		for (uint64_t value = 0; value <= filter_bits__max(mask); value++) {
			if (passes(test, filter_bits__scatter(value, mask)))
				filter_ranges__add(&step->ranges, value, value, &plan->arena);
		}
		filter_ranges__normalise(&step->ranges, UINT64_MAX);
	}

	for (int i = 0; i < step->ranges.nr; i++) {
		step->ranges.at[i].low = filter_bits__scatter(step->ranges.at[i].low, mask);
		step->ranges.at[i].high = filter_bits__scatter(step->ranges.at[i].high, mask);
	}
}

static int count_steps(const struct filter_cond *cond)
{
	int nr = cond->kind == FILTER_COND_IN || cond->kind == FILTER_COND_GLOB;

	for (int i = 0; i < cond->nr_terms; i++)
		nr += count_steps(cond->terms[i]);
	return nr;
}

/*
 * Put the steps of @cond before plan->start, which becomes the first of them. Going
 * backwards means that the target of every jump is known already.
 */
static void prepend(struct filter_plan *plan, const struct filter_cond *cond, int if_true,
		    int if_false)
{
	struct filter_step *step;

	for (int i = cond->nr_terms - 1; i >= 0; i--) {
		prepend(plan, cond->terms[i], if_true, if_false);
		if (cond->kind == FILTER_COND_AND)
			if_true = plan->start;
		else
			if_false = plan->start;
	}
	if (cond->nr_terms)
		return;

	step = &plan->steps[--plan->start];
	step->operand = cond->operand;
	step->glob = cond->glob;
	step->parts = cond->parts;
	step->if_true = cond->negated ? if_false : if_true;
	step->if_false = cond->negated ? if_true : if_false;
	if (!cond->glob)
		set_test(plan, step, cond);
	plan->sources |= FILTER_SRC_BIT(cond->operand.source);
}

static void set_part(struct filter_cond *cond, int index)
{
	cond->parts = FILTER_PART_BIT(index);
	for (int i = 0; i < cond->nr_terms; i++)
		set_part(cond->terms[i], index);
}

int filter_plan__lower(struct filter_plan *plan, const struct filter_node * const *parts, int nr,
		       const struct filter_constraints *constraints,
		       const struct filter_limits *limits, struct filter_error *err)
{
	struct filter_builder b = { .arena = &plan->arena, .constraints = constraints };
	struct filter_terms terms = { .nr = nr };
	struct filter_cond *cond;

	memset(plan, 0, sizeof(*plan));
	plan->exact = filter_arena__alloc(&plan->arena, nr, sizeof(*plan->exact));
	terms.at = filter_arena__alloc(&plan->arena, nr, sizeof(*terms.at));
	if (plan->arena.failed)
		return filter_error__no_memory(err);

	for (int i = 0; i < nr; i++) {
		b.inexact = false;
		terms.at[i] = filter_cond__from_node(&b, parts[i]);
		plan->exact[i] = !b.inexact || terms.at[i]->kind == FILTER_COND_FALSE;
	}
	filter_conds__weaken(&b, terms.at, plan->exact, nr, limits);
	for (int i = 0; i < nr; i++)
		set_part(terms.at[i], i);
	cond = filter_cond__join(&b, FILTER_COND_AND, &terms);

	plan->nr_steps = count_steps(cond);
	plan->steps = filter_arena__alloc(&plan->arena, plan->nr_steps, sizeof(*plan->steps));
	plan->start = plan->nr_steps;
	if (!plan->nr_steps)
		plan->start = cond->kind == FILTER_COND_TRUE ? FILTER_KEEP : FILTER_DROP;
	else if (plan->steps)
		prepend(plan, cond, FILTER_KEEP, FILTER_DROP);
	return plan->arena.failed ? filter_error__no_memory(err) : 0;
}

void filter_plan__release(struct filter_plan *plan)
{
	filter_arena__release(&plan->arena);
	memset(plan, 0, sizeof(*plan));
}

static bool same_step(const struct filter_step *a, const struct filter_step *b)
{
	if (a->operand.source != b->operand.source || a->operand.offset != b->operand.offset ||
	    a->operand.size != b->operand.size || a->operand.mask != b->operand.mask ||
	    a->if_true != b->if_true || a->if_false != b->if_false || a->ranges.nr != b->ranges.nr)
		return false;
	if (a->glob)
		return !strcmp(a->glob, b->glob);
	return !memcmp(a->ranges.at, b->ranges.at, a->ranges.nr * sizeof(*a->ranges.at));
}

bool filter_plan__equal(const struct filter_plan *a, const struct filter_plan *b)
{
	bool equal = a->nr_steps == b->nr_steps && a->start == b->start;

	for (int i = 0; equal && i < a->nr_steps; i++)
		equal = same_step(&a->steps[i], &b->steps[i]);
	return equal;
}
