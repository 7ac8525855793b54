/* SPDX-License-Identifier: GPL-2.0 */
/* The perf stage's verdict on a live sample, and what the filters of an evlist share for it. */
#ifndef __PERF_SAMPLE_FILTER_JUDGE_H
#define __PERF_SAMPLE_FILTER_JUDGE_H

#include <time.h>

#include "tasks.h"
#include "util/sample-filter/common/kept-nothing.h"
#include "util/sample-filter/names/resolver.h"

struct evlist;
struct evsel;

struct live_names {
	struct name_resolver resolver;
	struct seen_comms comms;
	time_t jit_read_at;	/* for commands that cannot wait for a JIT's map */
	struct live_tasks tasks;
};

void live_names__init(struct live_names *names);
void live_names__exit(struct live_names *names);

/* Does the test need the records of tasks, mappings or cgroups that came before the sample? */
bool filter_node__needs_tasks(const struct filter_node *node);
/* Has @evsel's filter any part that is left to perf? */
bool evsel__is_judged(const struct evsel *evsel);
/* Has any filter such a part that needs those records? */
bool evlist__is_judged_by_tasks(struct evlist *evlist);

/* Decide what the earlier stages have left, and count a drop. */
bool evsel__judge_sample(struct evsel *evsel, struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_SAMPLE_FILTER_JUDGE_H */
