/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_IBS_EVENT_H
#define __PERF_IBS_EVENT_H

#include <stdbool.h>

struct evsel;
struct perf_pmu;

void perf_pmu__ibs_init(struct perf_pmu *pmu);

/* Whether the event is of ibs_op or ibs_fetch, or is one that the kernel forwards to ibs_op. */
bool evsel__is_ibs(struct evsel *evsel);
bool evsel__is_ibs_fetch(struct evsel *evsel);

/*
 * One of the driver's software filters: "swfilt", "ldop" or "stop". Sysfs says which
 * bit it is. A term that the driver lacks is never set.
 */
bool evsel__ibs_term(const struct evsel *evsel, const char *term);
void evsel__set_ibs_term(struct evsel *evsel, const char *term, bool on);

bool evsel__ibs_may_drop(struct evsel *evsel);
void evsel__ibs_before_open(struct evsel *evsel);

#endif /* __PERF_IBS_EVENT_H */
