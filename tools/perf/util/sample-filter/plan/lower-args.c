// SPDX-License-Identifier: GPL-2.0
/* Tests on the arguments of a probe as conditions on their sources. */
#include <string.h>

#include "../lang/arg-values.h"
#include "../lang/match.h"
#include "cond.h"

static struct filter_operand word_at(enum filter_source source, uint32_t offset, uint64_t mask)
{
	return (struct filter_operand) { source, offset, sizeof(uint64_t), mask };
}

bool filter_test__arg_is_undecided(const struct filter_test *test, const struct filter_event *event)
{
	const struct filter_value *value;
	struct filter_arg_view view;

	if (!filter_event__view_arg(event, test, &view))
		return false;
	if (!view.arg->expr || view.cast_bits ||
	    view.arg - event->args > FILTER_SRC_LAST_ARG - FILTER_SRC_FIRST_ARG)
		return true;

	filter_test__for_each_value(test, value) {
		if (view.kind == FILTER_ARG_STRING && strlen(value->string) >= FILTER_NAME_SIZE)
			return true;
	}
	return false;
}

/* A signed interval that holds both -1 and 0 is two ranges of the word. */
static struct filter_ranges passing_ranges(struct filter_builder *b, const struct filter_test *test,
					   const struct filter_arg_view *view)
{
	struct filter_ranges ranges = {};
	struct filter_interval in;

	for (int i = 0; i < filter_test__nr_intervals(test); i++) {
		if (!filter_test__interval(test, i, view, &b->constraints->event, NULL, &in))
			continue;
		if (in.first > in.last) {
			filter_ranges__add(&ranges, in.first, UINT64_MAX, b->arena);
			in.first = 0;
		}
		filter_ranges__add(&ranges, in.first, in.last, b->arena);
	}
	filter_ranges__normalise(&ranges, UINT64_MAX);
	return ranges;
}

struct filter_cond *filter_cond__from_arg(struct filter_builder *b, const struct filter_test *test)
{
	const struct filter_event *event = &b->constraints->event;
	struct filter_cond *cond, *present;
	struct filter_arg_view view;
	struct filter_ranges ranges;
	enum filter_source source;
	bool zeros_pass;

	if (!filter_event__view_arg(event, test, &view))
		return filter_cond__constant(b, false);
	source = FILTER_SRC_FIRST_ARG + (view.arg - event->args);

	if (view.kind == FILTER_ARG_STRING) {
		zeros_pass = filter_test__match_text(test, "", 0);
		cond = filter_cond__from_text(b, source, test);
	} else if (test->op == FILTER_OP_TRUE || test->op == FILTER_OP_BITS) {
		uint64_t bits = filter_test__bits(test, event, NULL);

		if (!bits)
			return filter_cond__constant(b, false);
		return filter_cond__between(b, word_at(source, FILTER_ARG_VALUE, bits), 1,
					    UINT64_MAX);
	} else {
		ranges = passing_ranges(b, test, &view);
		zeros_pass = filter_ranges__has(&ranges, 0);
		cond = filter_cond__in(b, word_at(source, FILTER_ARG_VALUE, UINT64_MAX), ranges);
	}

	/* A missing value is fetched as zeros, so most tests fail on it anyway. */
	if (!zeros_pass)
		return cond;
	present = filter_cond__between(b, word_at(source, FILTER_ARG_PRESENT, 1), 1, 1);
	return filter_cond__and(b, cond, present);
}
