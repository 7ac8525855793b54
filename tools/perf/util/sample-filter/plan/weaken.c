// SPDX-License-Identifier: GPL-2.0
/*
 * Cutting conditions down to what a stage can run. They hold only ANDs and ORs, so
 * making a leaf true for more samples can only let more samples through.
 */
#include "cond.h"

static size_t without_stars(const char *glob)
{
	size_t nr = 0;

	for (; *glob; glob++)
		nr += *glob != '*';
	return nr;
}

static bool take_leaf(const struct filter_cond *leaf, struct filter_limits *left)
{
	if (filter_sources__closure(FILTER_SRC_BIT(leaf->operand.source)) & left->lacks)
		return false;
	if (leaf->glob && (!left->globs || without_stars(leaf->glob) > FILTER_MAX_GLOB))
		return false;
	if (!left->steps || (!leaf->glob && !left->ranges))
		return false;

	left->steps--;
	if (leaf->glob)
		left->globs--;
	else
		left->ranges--;
	return true;
}

/* Make true the leaves that cannot be run. @left counts only one range for each of the others. */
static struct filter_cond *prune(struct filter_builder *b, struct filter_cond *cond,
				 struct filter_limits *left, bool *exact)
{
	struct filter_limits before = *left;
	struct filter_terms terms = {};
	bool whole = true;

	if (cond->kind == FILTER_COND_IN || cond->kind == FILTER_COND_GLOB) {
		if (take_leaf(cond, left))
			return cond;
		*exact = false;
		return filter_cond__constant(b, true);
	}

	for (int i = 0; i < cond->nr_terms; i++)
		filter_terms__add(b, &terms, prune(b, cond->terms[i], left, &whole));
	if (whole)
		return cond;

	*exact = false;
	cond = filter_cond__join(b, cond->kind, &terms);
	if (cond->kind == FILTER_COND_TRUE)
		*left = before;
	return cond;
}

/* How many ranges @nr conditions have, if no leaf may have more than @most. */
static long count_ranges(struct filter_cond * const *conds, int nr, int most)
{
	long total = 0;

	for (int i = 0; i < nr; i++) {
		if (conds[i]->kind == FILTER_COND_IN)
			total += conds[i]->ranges.nr < most ? conds[i]->ranges.nr : most;
		total += count_ranges(conds[i]->terms, conds[i]->nr_terms, most);
	}
	return total;
}

static struct filter_cond *widen(struct filter_builder *b, struct filter_cond *cond, int most,
				 bool *exact)
{
	struct filter_terms terms = {};
	bool whole = true;

	if (cond->kind == FILTER_COND_IN && cond->ranges.nr > most) {
		*exact = false;
		filter_ranges__widen(&cond->ranges, most);
		return filter_cond__in(b, cond->operand, cond->ranges);
	}

	for (int i = 0; i < cond->nr_terms; i++)
		filter_terms__add(b, &terms, widen(b, cond->terms[i], most, &whole));
	if (whole)
		return cond;

	*exact = false;
	return filter_cond__join(b, cond->kind, &terms);
}

static bool is_live_only(const struct filter_cond *cond)
{
	bool found = cond->kind == FILTER_COND_IN && filter_sources[cond->operand.source].live_only;

	for (int i = 0; i < cond->nr_terms; i++)
		found = found || is_live_only(cond->terms[i]);
	return found;
}

void filter_conds__weaken(struct filter_builder *b, struct filter_cond **conds, bool *exact, int nr,
			  const struct filter_limits *limits)
{
	struct filter_limits left = *limits;
	int most = limits->ranges;
	bool *first = filter_arena__alloc(b->arena, nr, sizeof(*first));

	/* What no later stage can test gets its room first. */
	for (int i = 0; first && i < nr; i++) {
		first[i] = is_live_only(conds[i]);
		if (first[i])
			conds[i] = prune(b, conds[i], &left, &exact[i]);
	}
	for (int i = 0; first && i < nr; i++) {
		if (!first[i])
			conds[i] = prune(b, conds[i], &left, &exact[i]);
	}

	/* Only the leaves with the most ranges lose some. */
	while (most > 1 && count_ranges(conds, nr, most) > limits->ranges)
		most -= 1 + most / 16;
	for (int i = 0; i < nr; i++)
		conds[i] = widen(b, conds[i], most, &exact[i]);
}
