// SPDX-License-Identifier: GPL-2.0
/* The back end for those who may not load BPF: a table for the pinned program. */
#include <stdlib.h>
#include <unistd.h>
#include <bpf/bpf.h>

#include "pin-programs.h"
#include "live-private.h"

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

/* The plans of the events up to @last, but at most one more than fit. Returns how many. */
static int list_plans(struct evsel *last, const struct filter_plan *plans[FILTER_TABLE_FILTERS + 1])
{
	struct evsel *evsel;
	int nr = 0;

	evlist__for_each_entry(last->evlist, evsel) {
		if (uses_pin(evsel) && nr <= FILTER_TABLE_FILTERS)
			plans[nr++] = &evsel->live_filter->plan;
		if (evsel == last)
			break;
	}
	return nr;
}

static bool shrink(struct filter_limits *limits, const struct filter_limits *to)
{
	bool shrinks = to->steps < limits->steps || to->ranges < limits->ranges ||
		       to->globs < limits->globs;

	limits->steps = min(limits->steps, to->steps);
	limits->ranges = min(limits->ranges, to->ranges);
	limits->globs = min(limits->globs, to->globs);
	return shrinks;
}

/* First try the size of a whole table: an earlier event may have just that plan. */
static bool pinned__fits(struct evsel *evsel, struct filter_limits *limits)
{
	const struct filter_plan *plans[FILTER_TABLE_FILTERS + 1];
	int nr = list_plans(evsel, plans);
	struct filter_limits room;

	if (filter_table__room(plans, nr, &room))
		return true;

	filter_table__room(plans, 0, &room);
	if (shrink(limits, &room))
		return false;
	if (!filter_table__room(plans, nr - 1, &room) || !shrink(limits, &room))
		limits->steps = 0;
	return false;
}

static int ask_gatekeeper(struct filter_pin_request *request)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = request, .ctx_size_in = sizeof(*request));

	return bpf_prog_test_run_opts(stored.programs.fds[FILTER_PIN_GATEKEEPER], &opts) ?:
	       (int)opts.retval;
}

static int store(struct evlist *evlist)
{
	struct filter_pin_request *request = calloc(1, sizeof(*request));
	const struct filter_plan *plans[FILTER_TABLE_FILTERS + 1];
	int nr = list_plans(evlist__last(evlist), plans), tries = 0, err;

	if (!request)
		return -ENOMEM;

	request->op = FILTER_PIN_STORE;
	err = filter_table__build(&request->table, plans, nr) ?: ask_gatekeeper(request);
	while (err == -ENOMEM && tries++ < STORE_TRIES) {
		usleep(STORE_PAUSE_US);
		err = ask_gatekeeper(request);
	}
	free(request);
	return err;
}

static int store_for_all(struct evlist *evlist)
{
	struct evsel *evsel;
	char text[256];
	int err;

	if (stored.users)
		return -EBUSY;
	if (filter_pin_programs__open(&stored.programs, text, sizeof(text)) != FILTER_PIN_READY)
		return -ENOENT;

	err = store(evlist);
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

static int pinned__load(struct evsel *evsel)
{
	return evsel->live_filter->priv ? 0 : store_for_all(evsel->evlist);
}

static int pinned__attach(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	bool early;

	/* The walker finds a task's numbers in any pid namespace by itself. */
	live->kernel.prepared &= ~FILTER_SRC(TASK);
	early = !filter_kernel__is_late(&live->kernel, live->plan.sources);

	return live_filter__attach(evsel, stored.programs.fds[FILTER_PIN_WALKER], early,
				   FILTER_PIN_COOKIE(filter_number(evsel)));
}

static u64 pinned__dropped(struct evsel *evsel)
{
	struct filter_pin_counts *last = evsel->live_filter->priv;
	struct filter_pin_request *request;

	if (!last)
		return 0;

	request = calloc(1, sizeof(*request));
	if (request) {
		request->op = FILTER_PIN_COUNT;
		request->filter = filter_number(evsel);
		if (!ask_gatekeeper(request))
			*last = request->counts;
	}
	free(request);
	return last->dropped;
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
	/* An interrupt can skid into the kernel, whose registers a user may not see. */
	.may_withhold	= FILTER_SRC(REGS),
	.fits		= pinned__fits,
	.load		= pinned__load,
	.attach		= pinned__attach,
	.dropped	= pinned__dropped,
	.destroy	= pinned__destroy,
};
