/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --percentage absolute: shares of all samples, kept or not.
 *
 * A command that offers it counts the samples that it is given in
 * sample_counts.delivered, and weighs those that its --filter rejects. For any other
 * command, the totals stay as they are.
 */
#ifndef __PERF_SAMPLE_COUNTS_SHARES_H
#define __PERF_SAMPLE_COUNTS_SHARES_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct evsel;
struct hists;
struct machine;
struct perf_sample;

/* If so, evsel__weigh_drop() must have a @machine that is up to date with the sample. */
bool shares__need_machine(void);
void evsel__weigh_drop(struct evsel *evsel, u64 period, struct perf_sample *sample,
		       struct machine *machine);

/* What 100% is, given the total of the kept samples. */
u64 hists__period_with_drops(struct hists *hists, u64 period);
u64 hists__latency_with_drops(struct hists *hists, u64 latency);

/* How the dropped samples are weighed, or NULL if they are not part of the percentages. */
const char *evsel__share_basis(struct evsel *evsel);
/* The same for the heading of a table and for a title, as evsel__fprintf_drops() is. */
size_t evsel__fprintf_share_basis(struct evsel *evsel, FILE *fp);
int evsel__scnprintf_share_basis(struct evsel *evsel, char *buf, size_t size);

/* Go from relative to absolute percentages, or back. */
void evsel__toggle_shares(struct evsel *evsel);

#endif /* __PERF_SAMPLE_COUNTS_SHARES_H */
