/* SPDX-License-Identifier: GPL-2.0 */
/* The --filter option, and its messages, for recording and for files. */
#ifndef __PERF_SAMPLE_FILTER_OPTION_H
#define __PERF_SAMPLE_FILTER_OPTION_H

#include "util/sample-filter/lang/filter.h"

/*
 * AND the text of a --filter option to @filter. For "help", and for a mistake,
 * it prints what there is to say and exits, as parse_options() does. So it is
 * only for option callbacks.
 */
void sample_filter__parse_option(struct filter *filter, const char *text);

/* As filter__parse(), for the argument of an option: an expression, or @FILE. */
int sample_filter__parse(struct filter *filter, const char *argument, struct filter_error *err);

/* Print @err on standard error. Returns -EINVAL. */
int sample_filter__report(const struct filter_error *err);

/* Warn of near misses, and of each field that the CPU of @setting's events does not have. */
void sample_filter__warn(const struct filter *filter, const struct filter_setting *setting);
/* Of an 'event' that none of them is. An event may get another name as it is opened. */
void sample_filter__warn_of_events(const struct filter *filter,
				   const struct filter_setting *setting);

#endif /* __PERF_SAMPLE_FILTER_OPTION_H */
