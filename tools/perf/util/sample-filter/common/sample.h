/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the evaluator on one of perf's samples. */
#ifndef __PERF_SAMPLE_FILTER_SAMPLE_H
#define __PERF_SAMPLE_FILTER_SAMPLE_H

#include "util/sample-filter/lang/eval.h"

struct machine;
struct name_resolver;
struct perf_sample;

/* What one event's samples are to be judged by. */
struct sample_judge {
	const struct filter_node **parts;	/* ANDed, in this order */
	int nr_parts;
	struct filter_event event;
	struct name_resolver *resolver;		/* it has been given the filter */
	uint64_t began;				/* the time at which the recording did */

	bool live;	/* recording: the values of cgroup tests have their numbers */
	uint64_t cred;	/* then: FILTER_SRC_CRED of every task, if a part tests it */
};

/* @machine may be NULL if no comm, location or path of a cgroup is going to be looked up. */
bool sample_judge__passes(const struct sample_judge *judge, struct perf_sample *sample,
			  struct machine *machine);

#endif /* __PERF_SAMPLE_FILTER_SAMPLE_H */
