/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_REFUSAL_H
#define __PERF_REFUSAL_H

#include <stddef.h>

struct evsel;
struct target;

/*
 * Put into @msg why perf_event_open() gave @err, and a command that works.
 * Return its length, or 0 where the cause is not known for sure.
 */
int evsel__explain_denial(struct evsel *evsel, struct target *target, int err,
			  char *msg, size_t size);
int evsel__explain_ibs_refusal(struct evsel *evsel, int err, char *msg, size_t size);

/* The same for a PMU or a term that sysfs does not have: a text to copy, or NULL. */
const char *ibs__explain_missing_pmu(const char *pmu);
const char *ibs__explain_missing_term(const char *pmu, const char *term);

#endif /* __PERF_REFUSAL_H */
