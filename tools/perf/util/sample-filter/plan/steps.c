// SPDX-License-Identifier: GPL-2.0
/* From a condition to steps, and what can be left to the PMU. */
#include <elf.h>
#include <string.h>

#include "../lang/bits.h"
#include "cond.h"

enum filter_cost filter_source__cost(enum filter_source source)
{
	if (source >= FILTER_SRC_CODE_FILE)
		return FILTER_COST_LOCK;
	if (source >= FILTER_SRC_RAW)
		return FILTER_COST_COPY;
	if (source == FILTER_SRC_TASK || source == FILTER_SRC_CRED || source == FILTER_SRC_CGROUP)
		return FILTER_COST_CALL;
	return FILTER_COST_LOAD;
}

const struct filter_mode_bits *filter_mode_bits__find(unsigned int e_machine)
{
	static const struct filter_mode_bits table[] = {
		{ EM_X86_64, 136, 0x3, true },		/* cs */
		{ EM_AARCH64, 264, 0xf, false },	/* pstate */
		{ EM_ARM, 64, 0xf, false },		/* cpsr */
		{ EM_S390, 8, 1ULL << 48, true },	/* the PSW's problem state */
	};

	for (int i = 0; i < FILTER_ARRAY_SIZE(table); i++) {
		if (table[i].e_machine == e_machine)
			return &table[i];
	}
	return NULL;
}

unsigned int filter_sources__late(unsigned int sources)
{
	const struct filter_field *field;
	unsigned int late = 0;

	filter_fields__for_each(field) {
		if (field->late)
			late |= FILTER_SRC_BIT(field->source);
	}
	return sources & late;
}

static bool passes(const struct filter_cond *test, uint64_t word)
{
	return filter_ranges__has(&test->ranges, filter_bits__gather(word, test->operand.mask));
}

/* The bits that @test depends on: one, for 'mem_op == load'. */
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
		filter_ranges__tidy(&step->ranges, UINT64_MAX);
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

/* Put the steps of @cond before plan->start, which becomes the first of them. */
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
	step->if_true = cond->negated ? if_false : if_true;
	step->if_false = cond->negated ? if_true : if_false;
	if (!cond->glob)
		set_test(plan, step, cond);
	plan->sources |= FILTER_SRC_BIT(cond->operand.source);
}

int filter_plan__lower(struct filter_plan *plan, const struct filter_node * const *nodes, int nr,
		       const struct filter_facts *facts, struct filter_error *err)
{
	struct filter_builder b = { .arena = &plan->arena, .facts = facts };
	struct filter_cond *cond;

	memset(plan, 0, sizeof(*plan));
	cond = filter_cond__from_nodes(&b, nodes, nr);
	if (b.long_glob)
		return filter_error__set(err, &b.long_glob->span,
					 "the glob is too long: the limit is %d, stars aside",
					 FILTER_MAX_GLOB);

	plan->bss = b.bss;
	plan->bss_reach = b.bss_reach;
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
	bool equal = a->nr_steps == b->nr_steps && a->start == b->start && a->bss == b->bss &&
		     !memcmp(&a->bss_reach, &b->bss_reach, sizeof(a->bss_reach));

	for (int i = 0; equal && i < a->nr_steps; i++)
		equal = same_step(&a->steps[i], &b->steps[i]);
	return equal;
}

/* Might @nodes keep an op of this @kind? In doubt, yes. */
static bool might_keep(const struct filter_node * const *nodes, int nr, struct filter_facts facts,
		       unsigned int kind)
{
	struct filter_arena arena = {};
	struct filter_builder b = { .arena = &arena, .facts = &facts };
	bool might;

	facts.ops = kind;
	might = filter_cond__from_nodes(&b, nodes, nr)->kind != FILTER_COND_FALSE || arena.failed;
	filter_arena__release(&arena);
	return might;
}

unsigned int filter_ops__needed(const struct filter_node * const *nodes, int nr,
				const struct filter_facts *facts)
{
	static const unsigned int choices[] = {
		FILTER_OPS_LOADS, FILTER_OPS_STORES, FILTER_OPS_LOADS | FILTER_OPS_STORES,
	};
	unsigned int wanted = 0;

	for (unsigned int kind = 1; kind <= FILTER_OPS_BOTH; kind <<= 1) {
		if ((facts->ops & kind) && might_keep(nodes, nr, *facts, kind))
			wanted |= kind;
	}
	for (int i = 0; i < FILTER_ARRAY_SIZE(choices); i++) {
		if (!(wanted & ~choices[i]) && !(choices[i] & ~facts->ops))
			return choices[i];
	}
	return facts->ops;
}
