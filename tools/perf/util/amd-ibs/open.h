/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_AMD_IBS_OPEN_H
#define __PERF_AMD_IBS_OPEN_H

#include <stdbool.h>
#include <linux/types.h>

struct evsel;
struct perf_pmu;

/* If @pmu is IBS, give it the defaults and the perf mem events that this kernel allows. */
void perf_pmu__ibs_init(struct perf_pmu *pmu);

/* The PMU to which the kernel forwards the event, if it is a precise core event; or NULL. */
struct perf_pmu *evsel__forwarded_pmu(const struct evsel *evsel);

/* Whether the event is of ibs_op or ibs_fetch, or is one that the kernel forwards to ibs_op. */
bool evsel__is_ibs(struct evsel *evsel);
bool evsel__is_ibs_fetch(struct evsel *evsel);

/*
 * One of the driver's software filters: "swfilt", "ldop" or "stop". Sysfs says which
 * bit it is. A term that the driver lacks is never set.
 */
bool evsel__ibs_term(const struct evsel *evsel, const char *term);
/* The bit of attr.config2 for that term of @pmu, or 0. @pmu may be NULL. */
u64 perf_pmu__config2_bit(const struct perf_pmu *pmu, const char *term);

/* Whether the driver has been asked to drop some of the samples. */
bool evsel__ibs_may_drop(struct evsel *evsel);
void evsel__ibs_before_open(struct evsel *evsel);

#endif /* __PERF_AMD_IBS_OPEN_H */
