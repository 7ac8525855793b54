/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the evaluator on one of perf's samples. */
#ifndef __PERF_SAMPLE_FILTER_SAMPLE_H
#define __PERF_SAMPLE_FILTER_SAMPLE_H

#include "util/sample-filter/lang/eval.h"

struct machine;
struct perf_sample;

/* @machine may be NULL if no name is going to be looked up. */
bool recorded_sample__passes(const struct filter *filter, const struct filter_event *event,
			     struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_SAMPLE_FILTER_SAMPLE_H */
