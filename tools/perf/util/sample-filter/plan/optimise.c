// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that build a condition also simplify it:
 *
 *  - A leaf that every possible value passes, or none, is a constant, and constants
 *    are folded into their AND or OR. The constraints say which values are possible.
 *  - Leaves on the same bits are merged, so 'x > 1 && x < 9' is one range.
 *  - The terms are sorted by cost, so that a cheap test can spare a costly fetch.
 */
#include <stdlib.h>

#include "../lang/bits.h"
#include "cond.h"

struct filter_cond *filter_cond__constant(struct filter_builder *b, bool value)
{
	b->constants[value].kind = value ? FILTER_COND_TRUE : FILTER_COND_FALSE;
	return &b->constants[value];
}

static struct filter_cond *new_cond(struct filter_builder *b, struct filter_cond cond)
{
	struct filter_cond *copy = filter_arena__alloc(b->arena, 1, sizeof(cond));

	if (!copy)
		return filter_cond__constant(b, false);
	*copy = cond;
	return copy;
}

const struct filter_class_bits *
filter_operand__class_bits(const struct filter_operand *operand,
			   const struct filter_constraints *constraints)
{
	const struct filter_pmu *pmu = constraints->event.pmu;

	for (int i = 0; pmu && pmu->driver && i < FILTER_MAX_CLASS_BITS; i++) {
		const struct filter_class_bits *bits = &pmu->driver->bits[i];

		if (operand->source == bits->source && operand->offset == bits->offset &&
		    operand->size == 8 && !(operand->mask & ~bits->mask))
			return bits;
	}
	return NULL;
}

/* A bit for each value that @operand can have, or 0 if the constraints say nothing of it. */
static unsigned int possible_values(const struct filter_constraints *constraints,
				    const struct filter_operand *operand)
{
	const struct filter_class_bits *bits = filter_operand__class_bits(operand, constraints);
	unsigned int values = 0;

	if (operand->source == FILTER_SRC_MODE)
		return constraints->modes;
	if (!bits || bits->mask != operand->mask)
		return 0;

	for (int class = 0; class < FILTER_MAX_CLASSES; class++)
		values |= (constraints->classes >> class & 1) << bits->values[class];
	return values;
}

struct filter_cond *filter_cond__in(struct filter_builder *b, struct filter_operand operand,
				    struct filter_ranges ranges)
{
	unsigned int possible = possible_values(b->constraints, &operand), passing = 0;
	uint64_t max = filter_bits__max(operand.mask);

	filter_ranges__normalise(&ranges, max);
	if (!ranges.nr || (!ranges.at[0].low && ranges.at[0].high == max))
		return filter_cond__constant(b, ranges.nr);

	for (int value = 0; possible >> value; value++)
		passing |= filter_ranges__has(&ranges, value) << value & possible;
	if (possible && (!passing || passing == possible))
		return filter_cond__constant(b, passing);

	return new_cond(b, (struct filter_cond) {
		.kind = FILTER_COND_IN, .operand = operand, .ranges = ranges,
		.cost = b->constraints->ahead & FILTER_SRC_BIT(operand.source) ?
			FILTER_COST_AHEAD : filter_sources[operand.source].cost,
	});
}

struct filter_cond *filter_cond__between(struct filter_builder *b, struct filter_operand operand,
					 uint64_t low, uint64_t high)
{
	struct filter_ranges ranges = {};

	filter_ranges__add(&ranges, low, high, b->arena);
	return filter_cond__in(b, operand, ranges);
}

struct filter_cond *filter_cond__glob(struct filter_builder *b, enum filter_source source,
				      const char *glob)
{
	return new_cond(b, (struct filter_cond) {
		.kind = FILTER_COND_GLOB, .operand = filter_operand__word(source, UINT64_MAX),
		.glob = glob, .cost = filter_sources[source].cost + FILTER_GLOB_COST,
	});
}

static struct filter_ranges inverse(struct filter_builder *b, const struct filter_ranges *ranges,
				    const struct filter_operand *operand)
{
	return filter_ranges__invert(ranges, filter_bits__max(operand->mask), b->arena);
}

/* By De Morgan's laws. */
struct filter_cond *filter_cond__not(struct filter_builder *b, struct filter_cond *cond)
{
	if (cond->kind == FILTER_COND_FALSE || cond->kind == FILTER_COND_TRUE)
		return filter_cond__constant(b, cond->kind == FILTER_COND_FALSE);

	if (cond->kind == FILTER_COND_IN)
		cond->ranges = inverse(b, &cond->ranges, &cond->operand);
	else if (cond->kind == FILTER_COND_GLOB)
		cond->negated = !cond->negated;
	else
		cond->kind = cond->kind == FILTER_COND_AND ? FILTER_COND_OR : FILTER_COND_AND;

	for (int i = 0; i < cond->nr_terms; i++)
		filter_cond__not(b, cond->terms[i]);
	return cond;
}

void filter_terms__add(struct filter_builder *b, struct filter_terms *terms,
		       struct filter_cond *cond)
{
	struct filter_cond **at = filter_arena__extend(b->arena, terms->at, terms->nr, sizeof(*at));

	if (!at)
		return;
	terms->at = at;
	terms->at[terms->nr++] = cond;
}

#define COMPARE(x, y)	(((x) > (y)) - ((x) < (y)))

/* 0 for two tests that can be merged. */
static int compare_operands(const struct filter_cond *x, const struct filter_cond *y)
{
	if (x->kind != FILTER_COND_IN || y->kind != FILTER_COND_IN)
		return COMPARE(x->kind, y->kind) ?: COMPARE(x->position, y->position);
	return COMPARE(x->operand.source, y->operand.source) ?:
	       COMPARE(x->operand.offset, y->operand.offset) ?:
	       COMPARE(x->operand.size, y->operand.size) ?:
	       COMPARE(x->operand.mask, y->operand.mask);
}

static int by_operand(const void *a, const void *b)
{
	struct filter_cond * const *x = a, * const *y = b;

	return compare_operands(*x, *y) ?: COMPARE((*x)->position, (*y)->position);
}

/* At equal cost the order stays the user's, who may know which test rejects most. */
static int by_cost(const void *a, const void *b)
{
	struct filter_cond * const *x = a, * const *y = b;

	return COMPARE((*x)->cost, (*y)->cost) ?: COMPARE((*x)->position, (*y)->position);
}

/* One test for @nr on the same operand. An AND fails on the union of what its terms fail on. */
static struct filter_cond *merge(struct filter_builder *b, enum filter_cond_kind kind,
				 struct filter_cond **tests, int nr)
{
	struct filter_ranges all = {};
	struct filter_cond *merged;

	for (int i = 0; i < nr; i++) {
		struct filter_ranges ranges = tests[i]->ranges;

		if (kind == FILTER_COND_AND)
			ranges = inverse(b, &ranges, &tests[i]->operand);
		for (int j = 0; j < ranges.nr; j++)
			filter_ranges__add(&all, ranges.at[j].low, ranges.at[j].high, b->arena);
	}

	merged = filter_cond__in(b, tests[0]->operand, all);
	merged->position = tests[0]->position;
	for (int i = 0; i < nr; i++)
		merged->parts |= tests[i]->parts;
	return kind == FILTER_COND_AND ? filter_cond__not(b, merged) : merged;
}

struct filter_cond *filter_cond__join(struct filter_builder *b, enum filter_cond_kind kind,
				      const struct filter_terms *terms)
{
	/* One constant settles the whole list, and the other can be left out of it. */
	struct filter_cond *decisive = filter_cond__constant(b, kind == FILTER_COND_OR);
	struct filter_cond *neutral = filter_cond__constant(b, kind == FILTER_COND_AND);
	struct filter_terms flat = {};
	int nr = 0;

	for (int i = 0; i < terms->nr; i++) {
		struct filter_cond *term = terms->at[i];

		if (term == decisive)
			return decisive;
		for (int j = 0; term->kind == kind && j < term->nr_terms; j++)
			filter_terms__add(b, &flat, term->terms[j]);
		if (term->kind != kind && term != neutral)
			filter_terms__add(b, &flat, term);
	}
	if (flat.nr < 2)
		return flat.nr ? flat.at[0] : neutral;

	/* Sorting brings the tests on the same bits together. */
	for (int i = 0; i < flat.nr; i++)
		flat.at[i]->position = i;
	qsort(flat.at, flat.nr, sizeof(*flat.at), by_operand);

	for (int i = 0, end; i < flat.nr; i = end) {
		struct filter_cond *term = flat.at[i];

		for (end = i + 1; end < flat.nr && !compare_operands(term, flat.at[end]);)
			end++;
		if (end - i > 1)
			term = merge(b, kind, flat.at + i, end - i);
		if (term == decisive)
			return decisive;
		if (term != neutral)
			flat.at[nr++] = term;
	}
	if (nr < 2)
		return nr ? flat.at[0] : neutral;

	qsort(flat.at, nr, sizeof(*flat.at), by_cost);
	return new_cond(b, (struct filter_cond) {
		.kind = kind, .terms = flat.at, .nr_terms = nr, .cost = flat.at[nr - 1]->cost,
	});
}

struct filter_cond *filter_cond__and(struct filter_builder *b, struct filter_cond *x,
				     struct filter_cond *y)
{
	struct filter_cond *pair[] = { x, y };

	return filter_cond__join(b, FILTER_COND_AND, &(struct filter_terms) { pair, 2 });
}

struct filter_cond *filter_cond__or(struct filter_builder *b, struct filter_cond *x,
				    struct filter_cond *y)
{
	struct filter_cond *pair[] = { x, y };

	return filter_cond__join(b, FILTER_COND_OR, &(struct filter_terms) { pair, 2 });
}
