/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_COUNTS_HITS_H
#define __PERF_SAMPLE_COUNTS_HITS_H

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct evsel;

/* Are hits of @evsel rejected that only a second counter can tell of? */
bool evsel__needs_hit_counter(const struct evsel *evsel);
/* Once the events have their filters, and before they are enabled. It may leave some out. */
void evlist__count_hits(struct evlist *evlist);
/* All hits, rejected or not; 0 without such a counter. */
u64 evsel__count_of_hits(const struct evsel *evsel);
void evsel__close_hit_counter(struct evsel *evsel);

#endif /* __PERF_SAMPLE_COUNTS_HITS_H */
