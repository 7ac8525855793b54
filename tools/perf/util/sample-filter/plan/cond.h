/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Conditions: the form between the typed tree and a plan's steps. There is no
 * NOT, and they are simplified as they are built. Every leaf has a meaning on
 * every sample, so the terms of a list can be put in any order.
 */
#ifndef __PERF_FILTER_COND_H
#define __PERF_FILTER_COND_H

#include "plan.h"

enum filter_cond_kind {
	FILTER_COND_FALSE,
	FILTER_COND_TRUE,
	FILTER_COND_IN,
	FILTER_COND_GLOB,
	FILTER_COND_AND,
	FILTER_COND_OR,
};

struct filter_cond {
	enum filter_cond_kind kind;
	struct filter_operand operand;
	struct filter_ranges ranges;	/* tidy, of the operand's bits gathered */
	const char *glob;
	bool negated;			/* of a glob */
	struct filter_cond **terms;
	int nr_terms;
	int cost;			/* of the dearest source at or below it */
	int position;			/* among its siblings, as they were written */
};

/* Without memory the functions below give a wrong condition, and arena->failed says so. */
struct filter_builder {
	struct filter_arena *arena;
	const struct filter_facts *facts;
	struct filter_cond constants[2];
	bool bss;			/* these two are for the plan */
	struct filter_range bss_reach;
	const struct filter_value *long_glob;	/* one past FILTER_MAX_GLOB */
};

/* Terms on their way into an AND or an OR. */
struct filter_terms {
	struct filter_cond **at;
	int nr;
};

/* A condition that is given to one of these belongs to the result. */
struct filter_cond *filter_cond__constant(struct filter_builder *b, bool value);
struct filter_cond *filter_cond__in(struct filter_builder *b, struct filter_operand operand,
				    struct filter_ranges ranges);
struct filter_cond *filter_cond__between(struct filter_builder *b, struct filter_operand operand,
					 uint64_t low, uint64_t high);
struct filter_cond *filter_cond__glob(struct filter_builder *b, enum filter_source source,
				      const char *glob);
struct filter_cond *filter_cond__not(struct filter_builder *b, struct filter_cond *cond);
struct filter_cond *filter_cond__and(struct filter_builder *b, struct filter_cond *x,
				     struct filter_cond *y);
struct filter_cond *filter_cond__or(struct filter_builder *b, struct filter_cond *x,
				    struct filter_cond *y);

void filter_terms__add(struct filter_builder *b, struct filter_terms *terms,
		       struct filter_cond *cond);
/* @kind is FILTER_COND_AND or _OR. */
struct filter_cond *filter_cond__join(struct filter_builder *b, enum filter_cond_kind kind,
				      const struct filter_terms *terms);

/* An operand this narrow can be dealt with by trying all its values. */
#define FILTER_FEW_BITS		5

/* Some bits of a source that is one word. */
static inline struct filter_operand filter_operand__word(enum filter_source source, uint64_t mask)
{
	return (struct filter_operand) { .source = source, .size = 8, .mask = mask };
}

/* The load and store bits in an IBS op record, and mem_op: what the driver can filter on. */
#define FILTER_IBS_OPS_OFFSET	36
#define FILTER_IBS_OPS_MASK	0x3
#define FILTER_MEM_OP_MASK	0x1f

/* lower.c, for a node and for the AND of several; lower-names.c, which takes '!=' as '=='. */
struct filter_cond *filter_cond__from_node(struct filter_builder *b,
					   const struct filter_node *node);
struct filter_cond *filter_cond__from_nodes(struct filter_builder *b,
					    const struct filter_node * const *nodes, int nr);
struct filter_cond *filter_cond__from_names(struct filter_builder *b,
					    const struct filter_test *test);

#endif /* __PERF_FILTER_COND_H */
