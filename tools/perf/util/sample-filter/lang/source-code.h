/* SPDX-License-Identifier: GPL-2.0 */
/* The values of srcfile and srcline, and the paths in debug info that they match. */
#ifndef __PERF_FILTER_SOURCE_CODE_H
#define __PERF_FILTER_SOURCE_CODE_H

#include "filter.h"

/*
 * Cut ":LINE", ":FIRST..LAST" or ":FIRST-LAST" off the end of @text, and a compiler's
 * ":LINE:COLUMN". Without any it returns false, and the lines are all that there can be.
 */
bool filter_source__cut_lines(char *text, int *first, int *last);

/* Take out of @path each "." and doubled slash, and each ".." with the folder before it. */
void filter_source__normalise(char *path);

/* Does @file match all of @path, which is normalised, or what follows any slash in it? */
bool filter_source__match(const struct filter_pattern *file, const char *path);

#endif /* __PERF_FILTER_SOURCE_CODE_H */
