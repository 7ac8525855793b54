/* SPDX-License-Identifier: GPL-2.0 */
/* Why a filter has kept nothing, and which samples it could not judge well. */
#ifndef __PERF_SAMPLE_FILTER_KEPT_NOTHING_H
#define __PERF_SAMPLE_FILTER_KEPT_NOTHING_H

#include <stdio.h>

#include "util/mutex.h"
#include "util/sample-filter/lang/filter.h"

struct name_resolver;
struct strlist;

/* The names that threads have had. Several threads may add to it. */
struct seen_comms {
	struct mutex lock;	/* for @names */
	struct strlist *names;
};

void seen_comms__init(struct seen_comms *comms);
void seen_comms__add(struct seen_comms *comms, const char *name);
void seen_comms__exit(struct seen_comms *comms);

/* Set the members down to @out, and zero the rest. */
struct filter_blame {
	struct name_resolver *resolver;
	struct seen_comms *comms;
	FILE *out;
	int nr_lines;
};

/* Each of these writes indented lines. */

/* For the tests that the evaluator has tried, and never found as a sample needs them. */
void filter_blame__tests(struct filter_blame *blame, const struct filter_node **parts, int nr);
/* For a @part that is known to have failed for each sample that it was tried on. */
void filter_blame__part(struct filter_blame *blame, const struct filter_node *part);
/* The same, if @part asks for a comm that no thread has had. */
void filter_blame__comm(struct filter_blame *blame, const struct filter_node *part);

/* Name the files that had samples to be judged by their symbols, and no symbols. */
void name_resolver__warn_of_unread(const struct name_resolver *resolver, FILE *out);
/* Say what else could not be looked up: cgroups, mappings of data, frames and types. */
void name_resolver__warn_of_unknown(const struct name_resolver *resolver, FILE *out);

#endif /* __PERF_SAMPLE_FILTER_KEPT_NOTHING_H */
