/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What it means for a value to pass a test. All of these take '!=' as '==';
 * the caller inverts the answer, so a missing value passes '!='.
 */
#ifndef __PERF_FILTER_MATCH_H
#define __PERF_FILTER_MATCH_H

#include "filter.h"

/* For <, <=, >, >= with @first, and for the range from @first to @last. */
bool filter_op__orders(enum filter_op op, uint64_t number, uint64_t first, uint64_t last);
bool filter_test__match_number(const struct filter_test *test, uint64_t number);

/* Do the @len bytes at @text match @glob, or if that is NULL, are they @wanted? */
bool filter_text__match(const char *wanted, const struct filter_long_glob *glob, const char *text,
			size_t len);

/* Where an address is. What is not known is NULL. */
struct filter_location {
	const char *sym;
	const char *dso;	/* the short name: libc.so.6, [kernel.kallsyms] */
	const char *path;
};

/* For a value of a dso test, or the FILE of a symbol: one with a slash is a path. */
bool filter_file__match(const char *file, const struct filter_long_glob *glob,
			const struct filter_location *where);
/* For a value of a sym, data_sym or dso test. */
bool filter_value__match_location(const struct filter_value *value, const struct filter_test *test,
				  const struct filter_location *where);

#endif /* __PERF_FILTER_MATCH_H */
