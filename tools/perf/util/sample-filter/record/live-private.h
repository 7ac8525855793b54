/* SPDX-License-Identifier: GPL-2.0 */
/* What this folder's files share about the filters of events. */
#ifndef __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H
#define __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H

#include "backend.h"
#include "live.h"
#include "util/evlist.h"
#include "util/evsel.h"

/* One --filter option. */
struct live_option {
	struct live_option *next;
	const char *argument;	/* as it stands in argv */
	bool for_all;		/* no event came before it */
	struct filter filter;
};

/* evlist->sample_filters */
struct live_options {
	struct live_option *first;
	bool checked;
	int err;		/* of the check */
};

#define live_options__for_each(options, option) \
	for ((option) = (options)->first; (option); (option) = (option)->next)

/* The next event after @evsel that has a filter; NULL starts and ends. */
struct evsel *evlist__next_filtered(struct evlist *evlist, struct evsel *evsel);

#define evlist__for_each_filtered(evlist, evsel) \
	for ((evsel) = NULL; ((evsel) = evlist__next_filtered(evlist, evsel));)

/* The next of the tests in the options of @live; NULL starts and ends. *@index starts at 0. */
const struct filter_test *live_filter__next_test(const struct live_filter *live,
						 const struct filter_test *test, int *index);

#define live_filter__for_each_test(live, test, index) \
	for ((index) = 0, (test) = NULL; ((test) = live_filter__next_test(live, test, &(index)));)

void evsel__describe_for_filter(struct evsel *evsel, struct filter_event *event);
/* The value for filter_constraints->classes, by the event's terms. @pmu may be NULL. */
unsigned int evsel__driver_classes(const struct evsel *evsel, const struct filter_pmu *pmu);
/* Set the terms with which the driver drops what it can, and narrow @constraints to match. */
void evsel__push_down_filter(struct evsel *evsel, struct filter_constraints *constraints);
/* "TERM=1,TERM=0", for a @pmu that has a driver. */
void evsel__fprintf_driver_terms(const struct evsel *evsel, const struct filter_pmu *pmu,
				 FILE *out);
/* A line for each term with which the hardware could do a part of the filter. */
void evsel__suggest_hardware_terms(const struct evsel *evsel,
				   const struct filter_constraints *constraints, FILE *out);

void evlist__track_cgroups_for_filters(struct evlist *evlist, struct record_opts *opts);

/*
 * Push down to the PMU what it can do, and ask the back end whether it will be able to
 * do the rest. The event is not configured yet: @user_only says that it will
 * exclude the kernel.
 */
int evsel__precheck_filter(struct evsel *evsel, bool user_only);
/* Make the plan, and choose the back end, for an event that is open. */
int evsel__plan_filter(struct evsel *evsel);
/* For -v: the expression, and what runs each part of it. */
void evsel__explain_filter(struct evsel *evsel);

#endif /* __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H */
