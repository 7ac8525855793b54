/* SPDX-License-Identifier: GPL-2.0 */
/* A plan as a classic BPF program for PERF_EVENT_IOC_SET_SAMPLE_FILTER. */
#ifndef __PERF_FILTER_CLASSIC_H
#define __PERF_FILTER_CLASSIC_H

#include "classic-code.h"

/* Set the members above @code. */
struct classic_program {
	unsigned int e_machine;
	bool big_endian;
	bool pc_is_ip;		/* see filter_pmu->precise_ip_in_regs */
	bool keeps_nameless;	/* a task without a name may be one that is gone, and not idle */
	uint64_t fixed_period;	/* if samples do not hold their period; else 0 */

	struct classic_code code;
};

/*
 * @plan was lowered with split_stamps. A step on a register holds for a sample that lacks
 * it. Returns 0, -ENOMEM, or -E2BIG if the program is past one of the kernel's limits.
 */
int classic_program__generate(struct classic_program *program, const struct filter_plan *plan);

/* Does the kernel prepare the sample for a program that reads @sources? */
bool classic_program__is_late(uint64_t sources);

#endif /* __PERF_FILTER_CLASSIC_H */
