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
bool filter_pattern__match(const struct filter_pattern *pattern, const char *text);
bool filter_test__match_text(const struct filter_test *test, const char *text, size_t len);

/* Is @path the cgroup @top, or below it? */
bool filter_cgroup__is_under(const char *path, const char *top);
/* @path is NULL if it is not known. */
bool filter_test__match_cgroup(const struct filter_test *test, const char *path);

/* @name is as perf evlist prints it, or NULL. */
bool filter_value__match_event(const struct filter_value *value, const char *name);
bool filter_test__match_event(const struct filter_test *test, const char *name);

#endif /* __PERF_FILTER_MATCH_H */
