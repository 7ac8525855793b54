/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_IBS_EVENT_H
#define __PERF_IBS_EVENT_H

#include <stdbool.h>

struct evsel;
struct perf_pmu;

/* The driver's software filters, in attr.config2. */
#define IBS_CONFIG2_SWFILT	(1ULL << 0)
#define IBS_CONFIG2_LDOP	(1ULL << 1)
#define IBS_CONFIG2_STOP	(1ULL << 2)

void perf_pmu__ibs_init(struct perf_pmu *pmu);

/* Whether the event is of ibs_op or ibs_fetch, or is one that the kernel forwards to ibs_op. */
bool evsel__is_ibs(struct evsel *evsel);
bool evsel__is_ibs_fetch(struct evsel *evsel);
bool evsel__ibs_may_drop(struct evsel *evsel);
void evsel__ibs_before_open(struct evsel *evsel);

#endif /* __PERF_IBS_EVENT_H */
