/* SPDX-License-Identifier: GPL-2.0 */
/* perf's events, as the filter language sees them. */
#ifndef __PERF_SAMPLE_FILTER_EVENT_H
#define __PERF_SAMPLE_FILTER_EVENT_H

#include "util/sample-filter/lang/fields.h"

struct evsel;
struct perf_env;
struct perf_event_attr;

/* An event of this machine. @pmu_name, which may be NULL, is the PMU that takes its samples. */
void local_event__describe(const struct perf_event_attr *attr, const char *pmu_name,
			   struct filter_event *event);

/* Then add what its attributes do not say. */
void filter_event__set_evsel(struct filter_event *event, struct evsel *evsel);

/* This goes by what the recording says of its PMUs, not by the local ones. */
void recorded_event__describe(struct evsel *evsel, struct filter_event *event);

/* The ELF machine of the computer that made the recording, or EM_NONE. */
unsigned int recorded_machine(struct perf_env *env);

#endif /* __PERF_SAMPLE_FILTER_EVENT_H */
