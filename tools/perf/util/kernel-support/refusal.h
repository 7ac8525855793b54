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

#endif /* __PERF_REFUSAL_H */
