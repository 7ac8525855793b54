// SPDX-License-Identifier: GPL-2.0
/* Starts the filters of open events. What the kernel will not run is left to perf. */
#include <errno.h>
#include <linux/string.h>

#include "judge.h"
#include "live-private.h"
#include "util/debug.h"
#include "util/kernel-support/features.h"

static void unload(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		const struct live_backend *backend = evsel->live_filter->backend;

		if (backend && backend->destroy)
			backend->destroy(evsel);
	}
}

/* Events share programs and tables, so all are planned before any is loaded. */
static int load(struct evlist *evlist)
{
	const struct live_backend *backend = NULL;
	struct evsel *evsel;
	int refusal = 0, err;

	for (int attempt = 0; attempt < LIVE_NR_ATTEMPTS; attempt++) {
		evlist__for_each_filtered(evlist, evsel) {
			err = evsel__plan_filter(evsel, attempt);
			if (err)
				return err;
		}

		err = 0;
		evlist__for_each_filtered(evlist, evsel) {
			if (!err && evsel->live_filter->backend) {
				backend = evsel->live_filter->backend;
				err = backend->load(evsel);
			}
		}
		if (!err)
			break;
		refusal = refusal ?: err;
		unload(evlist);
	}

	if (refusal)
		live_backend__note_refusal(backend, refusal);
	return 0;
}

static void start_in_kernel(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	int err = live->backend ? live->backend->attach(evsel) : 0;
	char reason[STRERR_BUFSIZE];

	if (!err)
		return;
	/* The descriptors that have the program keep it, which does no harm. */
	live->leaks = true;
	live->unattached = true;
	pr_warning("Note: --filter: cannot attach a program to %s, so perf does its work: %s\n",
		   evsel__name(evsel), str_error_r(-err, reason, sizeof(reason)));
}

/* Without our fix, the kernel prepares one sample for all the events that count one hit. */
static bool are_twins(const struct evsel *a, const struct evsel *b)
{
	const struct perf_event_attr *x = &a->core.attr, *y = &b->core.attr;

	return a != b && x->type == PERF_TYPE_SOFTWARE && y->type == x->type &&
	       x->config == y->config && x->sample_period && y->sample_period &&
	       x->config > PERF_COUNT_SW_TASK_CLOCK && x->config != PERF_COUNT_SW_BPF_OUTPUT &&
	       !((x->exclude_user || y->exclude_user) &&
		 (x->exclude_kernel || y->exclude_kernel)) &&
	       !kernel_has(KERNEL_FORMAT_DROPPED);
}

/* Their samples then all have the id of one. Rather keep too many than lose one. */
static int join_twins(struct evsel *first)
{
	struct live_filter *last = first->live_filter;
	bool unfiltered = false;
	struct evsel *evsel, *other = NULL;
	int err = 0;

	evlist__for_each_entry(first->evlist, evsel) {
		if (!are_twins(first, evsel))
			continue;
		other = evsel;
		unfiltered |= !evsel->live_filter;
		if (evsel->live_filter) {
			last->twin = evsel->live_filter;
			last = last->twin;
		}
	}
	if (!other)
		return 0;

	last->twin = first->live_filter;
	evlist__for_each_filtered(first->evlist, evsel) {
		if (evsel != first && !are_twins(first, evsel))
			continue;
		evsel->live_filter->leaks = true;
		err = err ?: evsel__plan_perf_stage(evsel);
		if (unfiltered)
			evsel->live_filter->judge.nr_parts = 0;
	}
	pr_warning("Warning: --filter: this kernel does not tell the samples of %s from those of %s, so perf keeps those that either may want. Record them one at a time.\n",
		   evsel__name(first), evsel__name(other));
	return err;
}

int evlist__start_stages(struct evlist *evlist)
{
	struct evsel *evsel;
	int err = load(evlist);

	evlist__for_each_filtered(evlist, evsel) {
		if (err)
			break;
		start_in_kernel(evsel);
		err = evsel__plan_perf_stage(evsel);
	}
	evlist__for_each_filtered(evlist, evsel) {
		if (!err && evsel__is_judged(evsel) && !evsel->live_filter->twin)
			err = join_twins(evsel);
	}
	if (!err)
		evlist__explain_stages(evlist);
	return err;
}
