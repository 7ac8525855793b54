// SPDX-License-Identifier: GPL-2.0
/* The typed tree as a condition on bits of words. Strings are in lower-names.c. */
#include "../../bpf-gen/regs.h"
#include "../lang/bits.h"
#include "../lang/match.h"
#include "cond.h"

#define LEVEL_MASK	FILTER_BITS(PERF_MEM_LVLNUM_SHIFT, 4)

static struct filter_cond *any_bit(struct filter_builder *b, struct filter_operand operand,
				   uint64_t bits)
{
	operand.mask &= bits;
	if (!operand.mask)
		return filter_cond__constant(b, false);
	return filter_cond__between(b, operand, 1, UINT64_MAX);
}

/*
 * For fields of a few bits: try the test on every value. @operand may be wider
 * than @mask, so that tests on its other bits can be merged with this one.
 */
static struct filter_cond *by_trial(struct filter_builder *b, const struct filter_test *test,
				    struct filter_operand operand, uint64_t mask)
{
	struct filter_ranges ranges = {};

	for (uint64_t value = 0; value <= filter_bits__max(operand.mask); value++) {
		uint64_t word = filter_bits__scatter(value, operand.mask);
		uint64_t bits = filter_bits__gather(word, mask), number;

		if (filter_field__decode(test->field, &b->constraints->event, bits, &number) &&
		    filter_test__match_number(test, number))
			filter_ranges__add(&ranges, value, value, b->arena);
	}
	return filter_cond__in(b, operand, ranges);
}

static struct filter_cond *equals_any(struct filter_builder *b, const struct filter_test *test,
				      struct filter_operand operand)
{
	struct filter_ranges numbers = {};
	const struct filter_value *value;
	struct filter_terms terms = {};

	filter_test__for_each_value(test, value) {
		const struct filter_constant *constant = value->constant;
		struct filter_operand part = operand;
		uint64_t want;

		if (!constant) {
			filter_ranges__add(&numbers, value->number, value->number, b->arena);
			continue;
		}
		part.mask = filter_bits__scatter(constant->mask, operand.mask);
		want = filter_bits__gather(constant->value, constant->mask);
		filter_terms__add(b, &terms, filter_cond__between(b, part, want, want));
		if (constant->or_zero)
			filter_ranges__add(&numbers, 0, 0, b->arena);
	}
	filter_terms__add(b, &terms, filter_cond__in(b, operand, numbers));
	return filter_cond__join(b, FILTER_COND_OR, &terms);
}

static struct filter_cond *compare(struct filter_builder *b, const struct filter_test *test,
				   struct filter_operand operand)
{
	uint64_t first = test->nr_values ? test->values[0].number : 0;

	if (test->field->codes ||
	    (test->field->constants && __builtin_popcountll(operand.mask) <= FILTER_FEW_BITS))
		return by_trial(b, test, operand, operand.mask);

	switch (test->op) {
	case FILTER_OP_TRUE:
		return any_bit(b, operand, UINT64_MAX);
	case FILTER_OP_BITS:
		return any_bit(b, operand, filter_bits__scatter(first, operand.mask));
	case FILTER_OP_LT:
		return filter_cond__not(b, filter_cond__between(b, operand, first, UINT64_MAX));
	case FILTER_OP_LE:
		return filter_cond__between(b, operand, 0, first);
	case FILTER_OP_GT:
		return filter_cond__not(b, filter_cond__between(b, operand, 0, first));
	case FILTER_OP_GE:
		return filter_cond__between(b, operand, first, UINT64_MAX);
	case FILTER_OP_RANGE:
		return filter_cond__between(b, operand, first, test->values[1].number);
	case FILTER_OP_EQ:
	case FILTER_OP_NE:
	case FILTER_OP_SET:
	case FILTER_OP_GLOB:
	case FILTER_OP_UNDER:
	default:
		return equals_any(b, test, operand);
	}
}

static struct filter_cond *level_number_in(struct filter_builder *b, unsigned int levels)
{
	struct filter_ranges ranges = {};

	for (int i = 0; i < FILTER_NR_LEVELS; i++) {
		if (levels & (1U << i))
			filter_ranges__add(&ranges, i, i, b->arena);
	}
	return filter_cond__in(b, filter_operand__word(FILTER_SRC_DATA_SRC, LEVEL_MASK), ranges);
}

/* The level numbers that say nothing, and leave the word to the older level bits. */
#define NO_LEVEL	(1U | 1U << PERF_MEM_LVLNUM_NA)

static struct filter_cond *old_level_bits(struct filter_builder *b, uint64_t bits)
{
	return any_bit(b, filter_operand__word(FILTER_SRC_DATA_SRC, UINT64_MAX), bits);
}

static struct filter_cond *lower_level(struct filter_builder *b, unsigned int levels)
{
	struct filter_cond *old = old_level_bits(b, filter_levels__old_bits(levels));

	if (levels & (1U << PERF_MEM_LVLNUM_NA)) {
		struct filter_cond *any = old_level_bits(b, filter_levels__old_bits(~0U));

		old = filter_cond__or(b, old, filter_cond__not(b, any));
	}
	return filter_cond__or(b, level_number_in(b, levels & ~NO_LEVEL),
			       filter_cond__and(b, level_number_in(b, NO_LEVEL), old));
}

static struct filter_cond *lower_remote(struct filter_builder *b, const struct filter_test *test,
					struct filter_operand operand)
{
	bool if_remote = filter_test__match_number(test, 1);
	struct filter_cond *old, *remote;

	if (if_remote == filter_test__match_number(test, 0))
		return filter_cond__constant(b, if_remote);

	old = old_level_bits(b, filter_levels__old_remote_bits());
	remote = filter_cond__or(b, any_bit(b, operand, UINT64_MAX),
				 filter_cond__and(b, old, level_number_in(b, NO_LEVEL)));
	return if_remote ? remote : filter_cond__not(b, remote);
}

/*
 * Make @cond, a test of @operand, false if the raw record ends before @operand does.
 * That takes a test of the record's size, which can often be spared: the record reads
 * as zero past its end, so @cond is false already if zero fails it. But a record has
 * 4 + 8n bytes, and an operand that could straddle such an end may be partly there.
 */
static struct filter_cond *if_present(struct filter_builder *b, struct filter_operand operand,
				      struct filter_cond *cond)
{
	struct filter_operand size = filter_operand__word(FILTER_SRC_RAW_SIZE, UINT32_MAX);
	uint32_t end = operand.offset + operand.size;

	if (end <= 4 || (cond->kind == FILTER_COND_IN && !filter_ranges__has(&cond->ranges, 0) &&
			 (operand.offset + 4) % 8 + operand.size <= 8))
		return cond;
	if (b->constraints->classes && end <= b->constraints->event.pmu->driver->raw_size)
		return cond;
	return filter_cond__and(b, filter_cond__between(b, size, end, UINT64_MAX), cond);
}

static struct filter_cond *lower_guard(struct filter_builder *b, const struct filter_guard *guard)
{
	struct filter_operand operand = { FILTER_SRC_RAW, guard->offset, guard->size, guard->mask };
	struct filter_ranges ranges = {};

	for (uint64_t value = 0; value <= FILTER_GUARD_LAST; value++) {
		uint64_t high = value < FILTER_GUARD_LAST ? value : UINT64_MAX;

		if (guard->values >> value & 1)
			filter_ranges__add(&ranges, value, high, b->arena);
	}
	return if_present(b, operand, filter_cond__in(b, operand, ranges));
}

static struct filter_cond *lower_raw(struct filter_builder *b, const struct filter_test *test,
				     uint64_t mask)
{
	const struct filter_guard *guards = test->field->guards;
	struct filter_operand operand = { FILTER_SRC_RAW, test->offset, test->field->size, mask };
	const struct filter_class_bits *class_bits;
	struct filter_cond *cond;

	if (!filter_cpus__include(test->field->cpus, &b->constraints->event))
		return filter_cond__constant(b, false);

	/* Test all the bits that make up the class, so that the optimiser can fold the test. */
	class_bits = filter_operand__class_bits(&operand, b->constraints);
	if (class_bits) {
		operand.mask = class_bits->mask;
		cond = by_trial(b, test, operand, mask);
	} else {
		cond = compare(b, test, operand);
	}
	cond = if_present(b, operand, cond);

	for (int i = 0; i < FILTER_MAX_GUARDS; i++) {
		if (filter_guard__applies(&guards[i], &b->constraints->event))
			cond = filter_cond__and(b, cond, lower_guard(b, &guards[i]));
	}
	return cond;
}

/* With '!=' taken as '=='. */
static struct filter_cond *lower_exactly(struct filter_builder *b, const struct filter_test *test)
{
	const struct filter_event *event = &b->constraints->event;
	const struct filter_field *field = test->field;
	struct filter_operand operand = filter_operand__word(field->source,
							     filter_field__mask(field, event));

	if (!filter_field__sampled(field, event) || (test->needs_clock && !event->clock))
		return filter_cond__constant(b, false);
	if (field->type == FILTER_TYPE_LEVEL)
		return lower_level(b, test->levels);
	if (field->type == FILTER_TYPE_REMOTE)
		return lower_remote(b, test, operand);
	if (field->type == FILTER_TYPE_COMM)
		return filter_cond__from_text(b, FILTER_SRC_COMM, test);
	if (test->path)
		return filter_cond__from_arg(b, test);
	if (field->type == FILTER_TYPE_EVENT)
		return filter_cond__constant(b, filter_test__match_event(test, event->name));
	if (field->source == FILTER_SRC_RAW)
		return lower_raw(b, test, operand.mask);

	if (field->source == FILTER_SRC_REGS) {
		operand.offset = test->reg->offset;
		operand.size = pt_regs_table__find(b->constraints->e_machine)->slot_size;
		operand.mask = FILTER_BITS(0, 8 * operand.size);
	}
	return compare(b, test, operand);
}

/* The recording begins only after the plan is made, so that leaves 'elapsed' to perf too. */
static bool may_be_undecided(const struct filter_test *test, const struct filter_event *event)
{
	enum filter_type type = test->field->type;

	if (test->path)
		return filter_test__arg_is_undecided(test, event);
	return filter_field__sampled(test->field, event) &&
	       (filter_type__is_location(type) || filter_test__needs_cgroup_path(test) ||
		type == FILTER_TYPE_ELAPSED || (type == FILTER_TYPE_EVENT && !event->name));
}

/* The samples for which @test may have @outcome: all but those certain to have the other. */
static struct filter_cond *lower_test(struct filter_builder *b, const struct filter_test *test,
				      bool outcome)
{
	struct filter_cond *cond;

	outcome ^= test->op == FILTER_OP_NE;
	if (may_be_undecided(test, &b->constraints->event)) {
		b->inexact = true;
		return filter_cond__not(b, filter_cond__from_areas(b, test, !outcome));
	}
	cond = lower_exactly(b, test);
	return outcome ? cond : filter_cond__not(b, cond);
}

/* The samples for which @node may have @outcome. An AND is false if any of its terms is. */
static struct filter_cond *lower_node(struct filter_builder *b, const struct filter_node *node,
				      bool outcome)
{
	bool any = (node->kind == FILTER_NODE_OR) == outcome;
	const struct filter_node *child;
	struct filter_terms terms = {};

	if (node->kind == FILTER_NODE_TEST)
		return lower_test(b, node->test, outcome);
	if (node->kind == FILTER_NODE_NOT)
		return lower_node(b, node->children, !outcome);

	filter_node__for_each_child(node, child)
		filter_terms__add(b, &terms, lower_node(b, child, outcome));
	return filter_cond__join(b, any ? FILTER_COND_OR : FILTER_COND_AND, &terms);
}

struct filter_cond *filter_cond__from_node(struct filter_builder *b,
					   const struct filter_node *node)
{
	return lower_node(b, node, true);
}

struct filter_cond *filter_cond__from_nodes(struct filter_builder *b,
					    const struct filter_node * const *nodes, int nr)
{
	struct filter_terms terms = {};

	for (int i = 0; i < nr; i++)
		filter_terms__add(b, &terms, filter_cond__from_node(b, nodes[i]));
	return filter_cond__join(b, FILTER_COND_AND, &terms);
}
