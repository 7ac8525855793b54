/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the CPUs that have IBS. */
#ifndef __PERF_FILTER_IBS_H
#define __PERF_FILTER_IBS_H

#include "../plan/plan.h"

/* The enum filter_ibs_trait for the name of a capability of ibs_op, or 0. */
unsigned int filter_ibs__cap_trait(const char *name, size_t len);
/* Those for perf's "VENDOR,FAMILY,MODEL,STEPPING", which may be NULL. */
unsigned int filter_ibs__cpuid_traits(const char *cpuid);

/* A term of ibs_op or ibs_fetch with which the hardware itself discards samples. */
struct filter_ibs_term {
	const char *name;
	unsigned int value;
};

#define FILTER_IBS_MAX_TERMS	3

/*
 * The terms that discard only what the AND of @nodes drops too, each as strict
 * as it can be, whether or not the PMU has them. Returns how many there are.
 */
int filter_ibs__fitting_terms(const struct filter_node * const *nodes, int nr,
			      const struct filter_facts *facts,
			      struct filter_ibs_term terms[FILTER_IBS_MAX_TERMS]);

#endif /* __PERF_FILTER_IBS_H */
