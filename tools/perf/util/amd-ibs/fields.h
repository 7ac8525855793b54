/* SPDX-License-Identifier: GPL-2.0 */
/* The ibs.* fields of the filter language, as output of perf script and as sort keys. */
#ifndef __PERF_AMD_IBS_FIELDS_H
#define __PERF_AMD_IBS_FIELDS_H

#include <stdbool.h>
#include <stdio.h>

struct evlist;
struct evsel;
struct perf_hpp_fmt;
struct perf_hpp_list;
struct perf_sample;

/* Returns -EINVAL, and says why, if the recording is known to have no IBS registers. */
int evlist__check_ibs_fields(struct evlist *evlist);
/* " ibs.NAME=VALUE" for each field that the sample has. */
void perf_sample__fprintf_ibs(const struct perf_sample *sample, struct evsel *evsel, FILE *fp);

bool ibs_column__exists(const char *name);
/* These take a name that exists, and return 0 or a negative error. @evlist may be NULL. */
int ibs_column__add_sort(struct perf_hpp_list *list, const char *name, struct evlist *evlist,
			 int level);
int ibs_column__add_output(struct perf_hpp_list *list, const char *name);

bool perf_hpp__is_ibs_column(const struct perf_hpp_fmt *fmt);
struct perf_hpp_fmt *ibs_column__dup(const struct perf_hpp_fmt *fmt);

#endif /* __PERF_AMD_IBS_FIELDS_H */
