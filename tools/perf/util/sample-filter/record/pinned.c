// SPDX-License-Identifier: GPL-2.0
/* The back end for those who may not load BPF: a table for the pinned program. */
#include <stdlib.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <linux/string.h>

#include "pin-programs.h"
#include "live-private.h"
#include "util/sample-filter/common/option.h"
#include "util/kernel-support/advice.h"
#include "util/debug.h"

/* A store can fail with ENOMEM until the kernel has refilled its cache of task storage. */
#define STORE_TRIES	100
#define STORE_PAUSE_US	10000

/* A process has one table, which holds the filters of all events of an evlist. */
static struct {
	struct filter_pin_programs programs;
	int users;
	/* Each event's live_filter->priv points to one of these: the counts last read. */
	struct filter_pin_counts counts[FILTER_TABLE_FILTERS];
} stored;

static bool uses_pin(const struct evsel *evsel)
{
	return evsel->live_filter && evsel->live_filter->backend == &live_backend_pinned;
}

static int open_programs(struct filter_pin_programs *programs)
{
	struct filter_error err;
	char text[sizeof(err.message)];
	enum filter_pin_state state = filter_pin_programs__open(programs, text, sizeof(text));

	if (state == FILTER_PIN_READY)
		return 0;

	filter_error__set(&err, NULL, "this filter needs BPF, which takes privilege, and %s", text);
	if (state == FILTER_PIN_UNSUPPORTED)
		filter_error__hint(&err, "record without it, then use 'perf report --filter'");
	else
		filter_error__hint(&err, "run '" FILTER_PIN_FIX "' once, for all users; %s",
				   advice__perf_name(), "or record as root");
	return sample_filter__report(&err);
}

/* Make the request to store the plans that the events have so far. The caller frees it. */
static int make_request(struct evlist *evlist, struct filter_pin_request **request)
{
	const struct filter_plan **plans = calloc(evlist__nr_entries(evlist), sizeof(*plans));
	struct filter_error err;
	struct evsel *evsel;
	int nr = 0, ret;

	*request = calloc(1, sizeof(**request));
	if (plans && *request) {
		evlist__for_each_entry(evlist, evsel) {
			if (uses_pin(evsel))
				plans[nr++] = &evsel->live_filter->plan;
		}
		(*request)->op = FILTER_PIN_STORE;
		ret = filter_table__build(&(*request)->table, plans, nr, &err);
	} else {
		ret = filter_error__no_memory(&err);
	}

	free(plans);
	return ret ? sample_filter__report(&err) : 0;
}

static int ask_gatekeeper(struct filter_pin_request *request)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = request, .ctx_size_in = sizeof(*request));

	return bpf_prog_test_run_opts(stored.programs.fds[FILTER_PIN_GATEKEEPER], &opts) ?:
	       (int)opts.retval;
}

static int pinned__precheck(struct evsel *evsel)
{
	struct filter_pin_request *request = NULL;
	struct filter_pin_programs programs;
	int err = open_programs(&programs) ?: make_request(evsel->evlist, &request);

	filter_pin_programs__close(&programs);
	free(request);
	return err;
}

static int store(struct filter_pin_request *request)
{
	char reason[STRERR_BUFSIZE];
	int err = ask_gatekeeper(request);

	for (int i = 0; err == -ENOMEM && i < STORE_TRIES; i++) {
		usleep(STORE_PAUSE_US);
		err = ask_gatekeeper(request);
	}
	if (err)
		pr_err("Error: --filter: the pinned filter does not take the table: %s\n",
		       str_error_r(-err, reason, sizeof(reason)));
	if (err == -EINVAL)
		pr_err("    an older perf may have pinned it: run '" FILTER_PIN_FIX "'\n",
		       advice__perf_name());
	return err;
}

static int store_for_all(struct evlist *evlist)
{
	struct filter_pin_request *request = NULL;
	struct evsel *evsel;
	int err;

	if (stored.users) {
		pr_err("Error: --filter: other events of this process use the pinned filter\n");
		return -EBUSY;
	}

	err = open_programs(&stored.programs);
	if (!err)
		err = make_request(evlist, &request);
	if (!err)
		err = store(request);
	free(request);
	if (err) {
		filter_pin_programs__close(&stored.programs);
		return err;
	}

	memset(stored.counts, 0, sizeof(stored.counts));
	evlist__for_each_entry(evlist, evsel) {
		if (uses_pin(evsel))
			evsel->live_filter->priv = &stored.counts[stored.users++];
	}
	return 0;
}

static u32 filter_number(const struct evsel *evsel)
{
	return (struct filter_pin_counts *)evsel->live_filter->priv - stored.counts;
}

static int pinned__prepare(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	int err = live->priv ? 0 : store_for_all(evsel->evlist);
	bool early;

	if (err)
		return err;

	/* The walker finds a task's numbers in any pid namespace by itself. */
	live->kernel.prepared &= ~FILTER_SRC(TASK);
	early = !filter_kernel__is_late(&live->kernel, live->plan.sources);

	return live_filter__attach(evsel, stored.programs.fds[FILTER_PIN_WALKER], early,
				   FILTER_PIN_COOKIE(filter_number(evsel)));
}

static void pinned__counts(struct evsel *evsel, struct live_counts *counts)
{
	struct filter_pin_counts *last = evsel->live_filter->priv;
	struct filter_pin_request *request;

	if (!last)
		return;

	request = calloc(1, sizeof(*request));
	if (request) {
		request->op = FILTER_PIN_COUNT;
		request->filter = filter_number(evsel);
		if (!ask_gatekeeper(request))
			*last = request->counts;
	}
	free(request);

	counts->dropped = last->dropped;
	counts->undecided = last->undecided;
}

/* The table stays until the process ends, or stores another. */
static void pinned__destroy(struct evsel *evsel)
{
	if (evsel->live_filter->priv && !--stored.users)
		filter_pin_programs__close(&stored.programs);
	evsel->live_filter->priv = NULL;
}

const struct live_backend live_backend_pinned = {
	.name		= "pinned BPF",
	.precheck	= pinned__precheck,
	.prepare	= pinned__prepare,
	.counts		= pinned__counts,
	.destroy	= pinned__destroy,
};
