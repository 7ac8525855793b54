/* SPDX-License-Identifier: GPL-2.0 */
/* What this folder's files share about the filters of events. */
#ifndef __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H
#define __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H

#include "backend.h"
#include "live.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample-filter/pmu/blind-spots.h"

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
	struct live_names *names;	/* from the check on */
	bool counting;		/* the events have no samples */
	bool checked;
	int err;		/* of the check */
};

#define live_options__for_each(options, option) \
	for ((option) = (options)->first; (option); (option) = (option)->next)

/* The next event after @evsel that has a filter; NULL starts and ends. */
static inline struct evsel *evlist__next_filtered(struct evlist *evlist, struct evsel *evsel)
{
	evsel = evsel ? evsel__next(evsel) : evlist__first(evlist);
	evlist__for_each_entry_from(evlist, evsel) {
		if (evsel->live_filter)
			return evsel;
	}
	return NULL;
}

#define evlist__for_each_filtered(evlist, evsel) \
	for ((evsel) = NULL; ((evsel) = evlist__next_filtered(evlist, evsel));)

/* The next of the tests in the options of @live; NULL starts and ends. *@index starts at 0. */
static inline const struct filter_test *
live_filter__next_test(const struct live_filter *live, const struct filter_test *test, int *index)
{
	if (test && test->next)
		return test->next;
	return *index < live->nr_options ? live->options[(*index)++]->filter.tests : NULL;
}

#define live_filter__for_each_test(live, test, index) \
	for ((index) = 0, (test) = NULL; ((test) = live_filter__next_test(live, test, &(index)));)

static inline bool evsel__has_option(const struct evsel *evsel, const struct live_option *option)
{
	for (int i = 0; evsel->live_filter && i < evsel->live_filter->nr_options; i++) {
		if (evsel->live_filter->options[i] == option)
			return true;
	}
	return false;
}

/* A probe of perf's own is a trace event too, but perf may put a program on it. */
static inline bool evsel__is_tracepoint(const struct evsel *evsel)
{
	return evsel->core.attr.type == PERF_TYPE_TRACEPOINT && !evsel->probe;
}

void evsel__describe_for_filter(struct evsel *evsel, struct filter_event *event);
enum filter_blind_spot evsel__blind_spot(struct evsel *evsel);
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

/* Before the events are configured: ask for the records that the filters' names need. */
int evlist__track_for_filters(struct evlist *evlist, struct record_opts *opts);

/* attach.c: the next open descriptor of @evsel, or -1. *@index starts at 0. */
int evsel__next_fd(struct evsel *evsel, int *index);

/* tracepoint.c: add to evsel->filter what the kernel can decide. */
int evsel__push_to_tracepoint(struct evsel *evsel, const struct filter_event *event);
/* Once the events are open: close those on which filters have been tried. */
void tracepoint_trials__close(void);

/* probe-args.c: before the options are checked against their events. */
int evlist__find_probe_args(struct evlist *evlist, const struct live_options *options);
/* The first test at or below @node on an argument that the samples of @event lack, or NULL. */
const struct filter_test *filter_node__find_unrecorded(const struct filter_node *node,
						       const struct filter_event *event);

#define LIVE_USE_RECORD	"use 'perf record', which ends by saying how many samples it kept"

/*
 * choose.c: the back end for the plan of an event that is no trace event, or NULL.
 * @refused says that the kernel has not taken the first choice.
 */
const struct live_backend *evsel__choose_backend(struct evsel *evsel, bool refused);
/* The same for FILTER_SEES_WRONG_TASK. */
const struct live_backend *evsel__choose_late_backend(struct evsel *evsel);

/* stages.c */
/* Fill in live_filter->kernel, for the plan that it has. */
void evsel__describe_kernel(struct evsel *evsel);
void evsel__filter_constraints(struct evsel *evsel, struct filter_constraints *constraints);
/*
 * Push down to the PMU what it can do, and see that the other stages will be able to
 * do the rest. The event is not configured yet: @user_only says that it will
 * exclude the kernel.
 */
int evsel__precheck_filter(struct evsel *evsel, bool user_only);

/* After that, for a probe or a tracepoint: could the kernel decide @node, were it alone? */
bool evsel__kernel_decides(struct evsel *evsel, const struct filter_node *node);

/* For an open event: make the plan and choose the back end. The last @attempt has none. */
#define LIVE_NR_ATTEMPTS	5
int evsel__plan_filter(struct evsel *evsel, int attempt);
/* Then choose the parts that are left to perf. */
int evsel__plan_perf_stage(struct evsel *evsel);

/* credentials.c: set @cred to that of all sampled tasks, or return why it is not certain. */
const char *evsel__settle_cred(const struct evsel *evsel, struct target *target, u64 *cred);

/* start.c */
int evlist__start_stages(struct evlist *evlist);

/* beginning.c: the recording begins now. That is only an error if a filter tests 'elapsed'. */
int evlist__begin_for_filters(struct evlist *evlist);
bool evlist__filters_test_times(struct evlist *evlist);

/* explain.c: the notes and warnings, and with -v what runs each part. */
void evlist__explain_stages(struct evlist *evlist);
void live_backend__note_refusal(const struct live_backend *backend, int err);

#endif /* __PERF_SAMPLE_FILTER_LIVE_PRIVATE_H */
