/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers how perf script has printed an address in a process: its ip, symbol and object.
 * A later sample nearby then needs no thread, map or symbol looked up.
 */
#ifndef __PERF_LOCATIONS_H
#define __PERF_LOCATIONS_H

#include <stdio.h>

struct addr_location;
struct locations;
struct machine;
struct perf_sample;
struct thread;

/* NULL without memory. */
struct locations *locations__new(void);
void locations__delete(struct locations *locations);

/*
 * Returns the thread of @sample, with no reference, if its location is known as printed with
 * @print_opts; then print that next. If not, resolve the sample and remember it. @sample is NULL
 * for one that is not to be remembered.
 */
struct thread *locations__find(struct locations *locations, struct machine *machine,
			       struct perf_sample *sample, unsigned int print_opts);
/* As sample__fprintf_sym() without a cursor, for the ip and at most symbol, offset and object. */
void locations__print(const struct locations *locations, const struct perf_sample *sample,
		      FILE *fp);
void locations__remember(struct locations *locations, struct perf_sample *sample,
			 struct addr_location *al);

#endif /* __PERF_LOCATIONS_H */
