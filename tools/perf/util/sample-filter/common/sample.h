/* SPDX-License-Identifier: GPL-2.0 */
/* Recorded events and samples, as the filter language sees them. */
#ifndef __PERF_FILE_FILTER_SAMPLE_H
#define __PERF_FILE_FILTER_SAMPLE_H

#include "util/sample-filter/lang/eval.h"

struct evsel;
struct machine;
struct perf_env;
struct perf_sample;

/* The ELF machine of the computer that made the recording, or EM_NONE. */
unsigned int recorded_machine(struct perf_env *env);

/* This goes by what the recording says of its PMUs, not by the local ones. */
void recorded_event__describe(struct evsel *evsel, struct filter_event *event);

/* @machine may be NULL if no name is going to be looked up. */
bool recorded_sample__passes(const struct filter *filter, const struct filter_event *event,
			     struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_FILE_FILTER_SAMPLE_H */
