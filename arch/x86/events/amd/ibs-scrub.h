/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_AMD_IBS_SCRUB_H
#define _X86_EVENTS_AMD_IBS_SCRUB_H

#include "ibs-layout.h"

struct perf_ibs_data;

/* If an op neither loads nor stores, its data source and latencies are an earlier one's. */
static __always_inline void ibs_scrub_op_data(u64 *regs)
{
	if (regs[OP_DATA3] & IBS_OP_DATA3_LDST)
		return;

	regs[OP_DATA3] &= ~IBS_OP_DATA3_LATENCIES;
	regs[OP_DATA2] = 0;
}

struct pt_regs *ibs_scrub_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
				 struct pt_regs *regs, struct pt_regs *iregs);

#endif /* _X86_EVENTS_AMD_IBS_SCRUB_H */
