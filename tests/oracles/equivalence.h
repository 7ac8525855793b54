/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The equivalence test: generated code drops no sample that the evaluator keeps, and keeps
 * none that fails a part which its plan calls exact. It draws on random().
 */
#ifndef EQUIVALENCE_H
#define EQUIVALENCE_H

#include <stdio.h>

struct equivalence_tally {
	long refused, kept, dropped, pushed_down;
	long passed_on;		/* kept by the code, for the evaluator to drop */
	long dropped_by_name;	/* dropped by the code, although each exact part holds */
};

/* Write an expression of about @nr_tests tests, over all fields. */
void equivalence__random_text(FILE *out, int nr_tests);

/*
 * Compile @text for a random event and kernel, and try it on random samples
 * whose values lie near the expression's. Returns NULL, or what went wrong.
 */
const char *equivalence__try(const char *text, int nr_samples, struct equivalence_tally *tally);
/* The same for classic BPF. A program that is too long counts as refused. */
const char *equivalence__try_classic(const char *text, int nr_samples,
				     struct equivalence_tally *tally);

#endif /* EQUIVALENCE_H */
