// SPDX-License-Identifier: GPL-2.0
/*
 * A sample that this command's --filter rejects is in the file, so its period is known.
 * Of one that was dropped before the file was written there is only a count, and it is
 * taken to weigh as much as the average sample in the file.
 */
#include <linux/kernel.h>

#include "shares.h"
#include "util/addr_location.h"
#include "util/branch.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/symbol_conf.h"

enum share_basis {
	BY_PERIOD	= 1 << 0,
	BY_COUNT	= 1 << 1,
};

bool shares__need_machine(void)
{
	return symbol_conf.enable_latency || symbol_conf.hide_unresolved;
}

/* The hists of memory accesses add up weights, and those of branches count branches. */
static u64 period_in_hists(u64 period, const struct perf_sample *sample)
{
	if (sort__mode == SORT_MODE__MEMORY)
		return sample->weight ?: 1;
	if (sort__mode == SORT_MODE__BRANCH)
		return sample->branch_stack ? sample->branch_stack->nr : 0;
	return period;
}

void evsel__weigh_drop(struct evsel *evsel, u64 period, struct perf_sample *sample,
		       struct machine *machine)
{
	struct sample_counts *counts = &evsel->sample_counts;
	struct addr_location al;

	if (!shares__need_machine()) {
		counts->dropped_period += period_in_hists(period, sample);
		return;
	}

	/* The latency follows from the period. The sample is dropped, so nobody else reads it. */
	sample->period = period;
	addr_location__init(&al);
	if (!machine__resolve(machine, &al, sample) && (al.sym || !symbol_conf.hide_unresolved)) {
		counts->dropped_period += period_in_hists(period, sample);
		counts->dropped_latency += al.latency;
	}
	addr_location__exit(&al);
}

/* In a group that samples its counters, the members' samples and drops are the leader's. */
static const struct sample_counts *sampler_counts(struct evsel *evsel)
{
	return &(evsel->core.attr.sample_period ? evsel : evsel__leader(evsel))->sample_counts;
}

static unsigned int basis_of(struct evsel *evsel)
{
	const struct sample_counts *counts = sampler_counts(evsel);

	if (!counts->delivered)
		return 0;
	return (counts->dropped_now ? BY_PERIOD : 0) |
	       (counts->dropped_in_file > counts->dropped_now ? BY_COUNT : 0);
}

static u64 add_counted_drops(struct evsel *evsel, u64 in_file)
{
	const struct sample_counts *counts = sampler_counts(evsel);
	double total, recorded;

	if (!(basis_of(evsel) & BY_COUNT))
		return in_file;

	/* The recording's drops are of the whole run, and of its overwritten part too. */
	recorded = (double)counts->delivered + counts->dropped_later;
	total = recorded + (counts->dropped_in_file - counts->dropped_later) *
			   (recorded / (recorded + counts->overwritten_in_file));
	total = in_file * total / (counts->delivered + counts->dropped_now) + 0.5;
	return total < (double)UINT64_MAX ? (u64)total : UINT64_MAX;
}

static bool includes_drops(const struct hists *hists)
{
	/* Those with columns of their own, as for perf c2c and basic blocks, are in no evsel. */
	return symbol_conf.percent_of_all && hists->hpp_list == &perf_hpp_list;
}

u64 hists__period_with_drops(struct hists *hists, u64 period)
{
	struct evsel *evsel = hists_to_evsel(hists);

	if (!includes_drops(hists))
		return period;
	return add_counted_drops(evsel, period + evsel->sample_counts.dropped_period);
}

u64 hists__latency_with_drops(struct hists *hists, u64 latency)
{
	struct evsel *evsel = hists_to_evsel(hists);

	if (!includes_drops(hists))
		return latency;
	return add_counted_drops(evsel, latency + evsel->sample_counts.dropped_latency);
}

static unsigned int basis_of_table(struct evsel *evsel)
{
	unsigned int basis = basis_of(evsel);
	struct evsel *member;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			basis |= basis_of(member);
	}
	return basis;
}

const char *evsel__share_basis(struct evsel *evsel)
{
	static const char * const texts[] = {
		[BY_PERIOD]		= "by period",
		[BY_COUNT]		= "by count",
		[BY_PERIOD | BY_COUNT]	= "by period for --filter and by count for earlier drops",
	};

	return symbol_conf.percent_of_all ? texts[basis_of_table(evsel)] : NULL;
}

size_t evsel__fprintf_share_basis(struct evsel *evsel, FILE *fp)
{
	const char *basis = evsel__share_basis(evsel);

	return basis ? fprintf(fp, "\n# Percentages: of all samples, kept or not, %s", basis) : 0;
}

int evsel__scnprintf_share_basis(struct evsel *evsel, char *buf, size_t size)
{
	const char *basis = evsel__share_basis(evsel);

	return basis ? scnprintf(buf, size, ", Percent of all samples %s", basis) : 0;
}

void evsel__toggle_shares(struct evsel *evsel)
{
	/* By default, what a zoom hides is part of the total, and dropped samples are not. */
	bool absolute = !symbol_conf.filter_relative &&
			(symbol_conf.percent_of_all || !basis_of_table(evsel));

	symbol_conf.filter_relative = absolute;
	symbol_conf.percent_of_all = !absolute;
}
