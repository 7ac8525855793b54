/* SPDX-License-Identifier: GPL-2.0 */
/* Which part of the AND of some nodes a PMU's driver or hardware can do by itself. */
#ifndef __PERF_FILTER_PUSH_DOWN_H
#define __PERF_FILTER_PUSH_DOWN_H

#include "../plan/plan.h"

/* The classes that @driver keeps with those @terms on, a bit for each of ->terms[]. */
unsigned int filter_driver__classes(const struct filter_driver *driver, unsigned int terms);

/*
 * What to ask of the driver: the fewest of constraints->classes that its terms can
 * select, and that lose no sample which @nodes keep.
 */
unsigned int filter_driver__classes_needed(const struct filter_node * const *nodes, int nr,
					   const struct filter_constraints *constraints);

/* The strictest value of @term that discards only what @nodes drop too; 0 if there is none. */
uint64_t filter_hardware_term__fit(const struct filter_hardware_term *term,
				   const struct filter_node * const *nodes, int nr,
				   const struct filter_constraints *constraints);

#endif /* __PERF_FILTER_PUSH_DOWN_H */
