/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_AMD_IBS_REFUSAL_H
#define __PERF_AMD_IBS_REFUSAL_H

#include <stddef.h>

struct evsel;

/*
 * Put into @msg why perf_event_open() refused an IBS event with @err, and a
 * command that works. Returns its length, or 0 if the cause is not certain.
 */
int evsel__explain_ibs_refusal(struct evsel *evsel, int err, char *msg, size_t size);

/* Why sysfs does not have that PMU or that term: a text to copy, or NULL. */
const char *ibs__explain_missing_pmu(const char *pmu);
const char *ibs__explain_missing_term(const char *pmu, const char *term);

#endif /* __PERF_AMD_IBS_REFUSAL_H */
