/* SPDX-License-Identifier: GPL-2.0 */
/* The law of the filter compiler: its code and the evaluator agree. All of it uses random(). */
#ifndef FILTER_LAW_H
#define FILTER_LAW_H

#include <stdio.h>

struct filter_law_tally {
	long refused, kept, dropped, undecided, pushed_down;
};

/* Write an expression of about @nr_tests tests, over all fields. */
void filter_law__random_text(FILE *out, int nr_tests);

/*
 * Compile @text for a random event and kernel, and try it on random samples
 * whose values lie near the expression's. Returns NULL, or what went wrong.
 */
const char *filter_law__try(const char *text, int nr_samples, struct filter_law_tally *tally);

#endif /* FILTER_LAW_H */
