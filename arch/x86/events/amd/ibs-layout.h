/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of IBS events and samples in ibs.c, for the software filters.
 */
#ifndef _X86_EVENTS_AMD_IBS_LAYOUT_H
#define _X86_EVENTS_AMD_IBS_LAYOUT_H

#include <linux/bits.h>
#include <linux/perf_event.h>

#include <asm/msr-index.h>

/* The swfilt term, in perf_event_attr::config2 */
#define IBS_SWFILT	BIT_ULL(0)

/* In IBS_OP_DATA3: IbsLdOp and IbsStOp; IbsDcMissLat and IbsTlbRefillLat */
#define IBS_OP_DATA3_LDST	GENMASK_ULL(1, 0)
#define IBS_OP_DATA3_LATENCIES	GENMASK_ULL(63, 32)

/* Where the interrupt handler puts each register in perf_ibs_data::regs. */
enum { FETCH_CTL, FETCH_LIN_ADDR, FETCH_PHYS_ADDR };
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, OP_LIN_ADDR, OP_PHYS_ADDR, OP_BR_TARGET };

/* Valid only after perf_ibs_init() has set hw.config_base. */
static inline bool ibs_is_op_event(const struct perf_event *event)
{
	return event->hw.config_base == MSR_AMD64_IBSOPCTL;
}

#endif /* _X86_EVENTS_AMD_IBS_LAYOUT_H */
