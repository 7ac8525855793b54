/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people write them: 0x1f, 1_000, 1.5k, 4 KiB, 20us, -1. */
#ifndef __PERF_FILTER_NUMBERS_H
#define __PERF_FILTER_NUMBERS_H

#include "filter.h"

bool filter_unit__exists(const char *name, size_t len);

/* Does @text start as a number does? */
bool filter_number__starts(const char *text);

/* Read @text as a value for @test, whose field and operator are set. */
int filter_number__parse(struct filter_test *test, const char *text, struct filter_value *value,
			 struct filter_error *err);

#endif /* __PERF_FILTER_NUMBERS_H */
