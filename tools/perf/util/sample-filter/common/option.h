/* SPDX-License-Identifier: GPL-2.0 */
/* What live filtering and the filtering of files share. */
#ifndef __PERF_SAMPLE_FILTER_OPTION_H
#define __PERF_SAMPLE_FILTER_OPTION_H

#include "util/sample-filter/lang/filter.h"

struct perf_env;
struct perf_event_attr;

/*
 * AND the text of a --filter option to @filter. For "help", and for a mistake,
 * it prints what there is to say and exits, as option parsing does.
 */
void sample_filter__parse_option(struct filter *filter, const char *text);

/* Print @err on standard error. Returns -EINVAL. */
int sample_filter__report(const struct filter_error *err);

/* Warn of each field that the CPU of @setting's events does not have. */
void sample_filter__warn_of_cpu(const struct filter *filter, const struct filter_setting *setting);

/* @pmu_name may be NULL. The byte order is set to this machine's, and the CPU is left open. */
void sample_filter__describe_event(const struct perf_event_attr *attr, const char *pmu_name,
				   struct filter_event *event);

/* The enum filter_ibs_trait of this machine, and of the one that @env describes. */
unsigned int sample_filter__host_ibs_traits(void);
unsigned int sample_filter__recorded_ibs_traits(const struct perf_env *env);

#endif /* __PERF_SAMPLE_FILTER_OPTION_H */
