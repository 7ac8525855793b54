/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A condition is the form between the tree of tests and a plan's steps: ANDs and ORs
 * over leaves that are each one step. There is no NOT, as negation is pushed down to
 * the leaves. A leaf is true or false on every sample, even one that lacks the field,
 * so the terms of an AND or an OR can be put in any order.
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
	struct filter_ranges ranges;	/* normalised, of the operand's bits moved together */
	const char *glob;
	bool negated;			/* of a glob */
	struct filter_cond **terms;
	int nr_terms;
	int cost;			/* of the costliest source at or below it */
	int position;			/* among its siblings, as they were written */
	uint64_t parts;			/* of a leaf: see struct filter_step */
};

/* Without memory the functions below give a wrong condition, and arena->failed says so. */
struct filter_builder {
	struct filter_arena *arena;
	const struct filter_constraints *constraints;
	struct filter_cond constants[2];
	bool inexact;		/* a test has been lowered that is not always decided */
};

/* Terms on their way into an AND or an OR. */
struct filter_terms {
	struct filter_cond **at;
	int nr;
};

/* These consume the conditions that they are given, and may change them. */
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

/* The bits, among those that follow from a sample's class, that hold @operand; or NULL. */
const struct filter_class_bits *
filter_operand__class_bits(const struct filter_operand *operand,
			   const struct filter_constraints *constraints);

/*
 * For a node, and for the AND of several. The condition holds for every sample that
 * passes, and for others only if it sets b->inexact.
 */
struct filter_cond *filter_cond__from_node(struct filter_builder *b,
					   const struct filter_node *node);
struct filter_cond *filter_cond__from_nodes(struct filter_builder *b,
					    const struct filter_node * const *nodes, int nr);

/* Has @event the argument, but no program can fetch it or compare it? */
bool filter_test__arg_is_undecided(const struct filter_test *test,
				   const struct filter_event *event);

/* These three take '!=' as '=='. */
struct filter_cond *filter_cond__from_arg(struct filter_builder *b, const struct filter_test *test);
struct filter_cond *filter_cond__from_text(struct filter_builder *b, enum filter_source source,
					   const struct filter_test *test);
/* The samples for which @test is certain to have @outcome, by its areas. */
struct filter_cond *filter_cond__from_areas(struct filter_builder *b,
					    const struct filter_test *test, bool outcome);

/* Make @nr conditions fit @limits together. Clears the @exact of each that then keeps more. */
void filter_conds__weaken(struct filter_builder *b, struct filter_cond **conds, bool *exact, int nr,
			  const struct filter_limits *limits);

#endif /* __PERF_FILTER_COND_H */
