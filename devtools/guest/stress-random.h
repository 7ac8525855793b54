/* SPDX-License-Identifier: GPL-2.0 */
/* Each thread of stress-loop has a seeded sequence of its own. */
#ifndef STRESS_RANDOM_H
#define STRESS_RANDOM_H

#include <stdbool.h>
#include <stdlib.h>

#define LENGTH(array)	(sizeof(array) / sizeof((array)[0]))

static __thread unsigned int seed;

static inline unsigned int pick(unsigned int below)
{
	return rand_r(&seed) / 16 % below;
}

static inline bool one_in(unsigned int n)
{
	return !pick(n);
}

#endif /* STRESS_RANDOM_H */
