/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tests that are valid, but probably not what was meant. Each of these functions writes
 * a warning to @out for those that it finds, and changes no test's meaning.
 */
#ifndef __PERF_FILTER_NEAR_MISSES_H
#define __PERF_FILTER_NEAR_MISSES_H

#include "filter.h"

/* A ';' after a name, and a star that is no wildcard. */
void filter__warn_of_names(const struct filter *filter, FILE *out);
/* A built-in field that hides a tracepoint's, or an argument that has another type in one event. */
void filter__warn_of_args(const struct filter *filter, const struct filter_setting *setting,
			  FILE *out);
/* An event that is not in @setting. */
void filter__warn_of_events(const struct filter *filter, const struct filter_setting *setting,
			    FILE *out);
/* Afterwards: a test that has met a string which the kernel had cut short. */
void filter__warn_of_cuts(const struct filter *filter, FILE *out);
/* A 'time' that lies before the recording, which @began then. */
void filter__warn_of_times(const struct filter *filter, uint64_t began, FILE *out);
/* The cgroup at @path exists, and is left out by a test for one above it. Once for each. */
void filter__warn_of_child(struct filter *filter, const char *path, FILE *out);

#endif /* __PERF_FILTER_NEAR_MISSES_H */
