// SPDX-License-Identifier: GPL-2.0
/* The back end for ordinary users: the program that --setup-filter pins, with its own grammar. */
#include "live-private.h"
#include "util/bpf-filter.h"

static int pinned__check(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;

	for (int i = 0; i < live->nr_options; i++) {
		if (perf_bpf_filter__parse(&evsel->bpf_filters, live->options[i]->argument))
			return -EINVAL;
	}
	return 0;
}

static void pinned__counts(struct evsel *evsel, struct live_counts *counts)
{
	counts->dropped = perf_bpf_filter__pinned_count(evsel);
}

static void pinned__destroy(struct evsel *evsel)
{
	perf_bpf_filter__destroy(evsel);
}

const struct live_backend live_backend_pinned = {
	.name		= "pinned BPF",
	.check		= pinned__check,
	.prepare	= perf_bpf_filter__prepare,
	.counts		= pinned__counts,
	.destroy	= pinned__destroy,
};
