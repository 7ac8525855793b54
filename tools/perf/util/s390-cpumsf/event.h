/* SPDX-License-Identifier: GPL-2.0 */
/* What the attributes of an rbd000 event mean for its entries, live or in a file. */
#ifndef __PERF_S390_CPUMSF_EVENT_H
#define __PERF_S390_CPUMSF_EVENT_H

#include <linux/types.h>

#include "util/s390-cpumsf/decoder/decoder.h"

struct evlist;
struct evsel;
struct machine;
struct perf_event_attr;
struct perf_sample;

/* The fields of a sample that an entry provides, apart from the event's own id and period. */
#define CPUMSF_ENTRY_FIELDS \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* While recording: is it this machine's rbd000, whose pages come through the AUX buffer? */
bool evsel__records_cpumsf_pages(const struct evsel *evsel);
/* That event, or NULL. */
struct evsel *evlist__cpumsf_pages_event(struct evlist *evlist);

void cpumsf_decoder__configure(struct cpumsf_decoder *dec, const struct perf_event_attr *attr);
u64 cpumsf_sample_period(const struct perf_event_attr *attr);

/* Set what the entry of @item gives to @sample: all but its pid, period and ids. */
void cpumsf_item__fill_sample(const struct cpumsf_item *item, struct perf_sample *sample);
/* The process of the thread @tid, as far as @host knows; else -1. */
u32 cpumsf_find_pid(struct machine *host, u32 tid);

#endif /* __PERF_S390_CPUMSF_EVENT_H */
