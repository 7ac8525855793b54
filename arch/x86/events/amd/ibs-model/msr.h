/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of the IBS model. Inside the interrupt handler an access is a
 * few inline instructions, so that the cost of the driver can be measured.
 */
#ifndef _X86_EVENTS_AMD_IBS_MODEL_MSR_H
#define _X86_EVENTS_AMD_IBS_MODEL_MSR_H

#include <linux/percpu.h>
#include <linux/types.h>

#include <asm/msr-index.h>

struct pt_regs;

#define IBS_MSR(msr)	((msr) - MSR_AMD64_IBSFETCHCTL)
#define IBS_NR_MSRS	16	/* the last two are Zen 6's */

struct ibs_model_msrs {
	u64	val[IBS_NR_MSRS];
	bool	was_read[IBS_NR_MSRS];
	bool	in_handler;
};

DECLARE_PER_CPU(struct ibs_model_msrs, ibs_model_msrs);

void ibs_model_update_count(u32 msr);
void ibs_model_write_control(u32 msr, u64 val);
void ibs_model_init(u32 *caps);
int ibs_model_connect(unsigned int type, int (*handler)(unsigned int, struct pt_regs *));

static __always_inline u64 ibs_model_read(u32 msr)
{
	if (unlikely(!raw_cpu_read(ibs_model_msrs.in_handler)))
		ibs_model_update_count(msr);

	raw_cpu_write(ibs_model_msrs.was_read[IBS_MSR(msr)], true);
	return raw_cpu_read(ibs_model_msrs.val[IBS_MSR(msr)]);
}

static __always_inline void ibs_model_write(u32 msr, u64 val)
{
	if (likely(raw_cpu_read(ibs_model_msrs.in_handler)))
		raw_cpu_write(ibs_model_msrs.val[IBS_MSR(msr)], val);
	else
		ibs_model_write_control(msr, val);
}

#endif /* _X86_EVENTS_AMD_IBS_MODEL_MSR_H */
