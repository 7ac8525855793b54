/* SPDX-License-Identifier: GPL-2.0 */
/* What a test on an argument means for one event. */
#ifndef __PERF_FILTER_ARG_VALUES_H
#define __PERF_FILTER_ARG_VALUES_H

#include "filter.h"

struct filter_sample;

/* The argument that a path names, and which part of it. */
struct filter_arg_view {
	const struct filter_arg *arg;
	enum filter_arg_kind kind;
	int offset, size;	/* in a raw record */
	int bits;		/* of a number */
	bool is_signed;
	/* What is then done to a number that was recorded without the path's cast; else 0. */
	int cast_bits;
	bool cast_signed;
};

static inline int filter_arg_view__bits(const struct filter_arg_view *view)
{
	return view->cast_bits ?: view->bits;
}

static inline bool filter_arg_view__is_signed(const struct filter_arg_view *view)
{
	return view->cast_bits ? view->cast_signed : view->is_signed;
}

/* By the name of its field, or NULL. */
const struct filter_arg *filter_event__find_arg(const struct filter_event *event, const char *name);
/* Returns false if @event has nothing for test->path. */
bool filter_event__view_any_arg(const struct filter_event *event, const struct filter_test *test,
				struct filter_arg_view *view);
/* The same, but also false for a string that @test takes for a number, or the reverse. */
bool filter_event__view_arg(const struct filter_event *event, const struct filter_test *test,
			    struct filter_arg_view *view);

bool filter_value__is_null(const struct filter_value *value);
/* Is it true, false, NULL or a character? Then set @number. */
bool filter_value__names_number(const struct filter_value *value, uint64_t *number);

/* Numbers of an argument's type, in its order. Both ends are widened to 64 bits. */
struct filter_interval {
	uint64_t first, last;
};

/*
 * The numbers that pass @test, with '!=' taken as '==', are those of some intervals: one
 * for each value of a set, and else one. Set @interval to that of @index, or return false
 * if it is empty. This is not for '&' and the bare field.
 *
 * An enum's constants are taken from @sample; or if that is NULL, from the @event.
 */
bool filter_test__interval(const struct filter_test *test, int index,
			   const struct filter_arg_view *view, const struct filter_event *event,
			   const struct filter_sample *sample, struct filter_interval *interval);

static inline int filter_test__nr_intervals(const struct filter_test *test)
{
	return test->op == FILTER_OP_SET ? test->nr_values : 1;
}

/* The bits of which any passes '&' or the bare field. */
uint64_t filter_test__bits(const struct filter_test *test, const struct filter_event *event,
			   const struct filter_sample *sample);

/* The order is that of OR. */
enum filter_match {
	FILTER_MATCH_NO,
	FILTER_MATCH_UNKNOWN,	/* that depends on a part of a string that was not recorded */
	FILTER_MATCH_YES,
};

/* Does @sample have the argument, and does that pass, with '!=' taken as '=='? */
enum filter_match filter_test__match_arg(const struct filter_test *test,
					 const struct filter_sample *sample);

/* check-args.c: returns -ENOENT if @event lacks the argument, or -EINVAL for the wrong type. */
int filter_test__check_arg_type(const struct filter_test *test, const struct filter_event *event,
				struct filter_error *err);
/* Is @value one with which @test asks whether its argument is negative? */
bool filter_test__asks_for_sign(const struct filter_test *test, const struct filter_value *value);
/* Refuse a test that suits none of the events. */
int filter_test__check_arg(const struct filter_test *test, const struct filter_setting *setting,
			   struct filter_error *err);

#endif /* __PERF_FILTER_ARG_VALUES_H */
