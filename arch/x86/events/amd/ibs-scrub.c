// SPDX-License-Identifier: GPL-2.0
/*
 * Removing kernel data from the IBS samples of an event that excludes the
 * kernel.
 *
 * Unprivileged users can open such events. Dropping the ops that ran in the
 * kernel or used its addresses is not enough, for two reasons. An IBS register
 * that does not apply to the tagged op keeps the value of an earlier op, which
 * may have been the kernel's. And the interrupt for a user op can arrive after
 * the task has entered the kernel.
 */
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include <asm/amd/ibs.h>

#include "../perf_event.h"
#include "ibs-scrub.h"

static void scrub_op(struct perf_ibs_data *ibs_data)
{
	u64 *regs = ibs_data->regs;
	union ibs_op_data3 data3 = { .val = regs[OP_DATA3] };
	union ibs_op_data data = { .val = regs[OP_DATA] };

	if ((ibs_data->caps & IBS_CAPS_RIPINVALIDCHK) && data.op_rip_invalid)
		regs[OP_RIP] = 0;

	if (!data3.dc_lin_addr_valid)
		regs[OP_LIN_ADDR] = 0;

	if (!data3.dc_phy_addr_valid)
		regs[OP_PHYS_ADDR] = 0;

	if ((ibs_data->caps & IBS_CAPS_BRNTRGT) && !data.op_brn_ret)
		regs[OP_BR_TARGET] = 0;

	ibs_scrub_op_data(regs);
}

static void scrub_fetch(struct perf_ibs_data *ibs_data)
{
	union ibs_fetch_ctl ctl = { .val = ibs_data->regs[FETCH_CTL] };

	if (!ctl.phy_addr_valid)
		ibs_data->regs[FETCH_PHYS_ADDR] = 0;
}

/*
 * The op ran in user mode, but the interrupt landed in the kernel. Replace
 * @regs with the user registers that were saved on kernel entry, and keep the
 * precise RIP. Early in the entry code some of the saved registers are still
 * those of the previous entry, but none holds a kernel value.
 *
 * Returns the saved user registers, or NULL if the task has none.
 */
static struct pt_regs *rewind_to_user(struct pt_regs *regs)
{
	unsigned long rip = regs->ip;
	struct pt_regs *user_regs;

	if (!is_user_task(current))
		return NULL;

	user_regs = task_pt_regs(current);
	if (!user_mode(user_regs))
		return NULL;

	*regs = *user_regs;
	set_linear_ip(regs, rip);
	regs->flags |= PERF_EFLAGS_EXACT;
	return user_regs;
}

/**
 * ibs_scrub_sample - remove kernel data from a sample of an exclude_kernel event
 * @event: the event that overflowed
 * @ibs_data: the IBS registers of an op or a fetch in user mode
 * @regs: the sample's registers, with the precise RIP if there is one
 * @iregs: the registers of the interrupt
 *
 * Return: the registers to record and to unwind from instead of @iregs, or
 * NULL to drop the sample.
 */
struct pt_regs *ibs_scrub_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
				 struct pt_regs *regs, struct pt_regs *iregs)
{
	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		if (ibs_is_op_event(event))
			scrub_op(ibs_data);
		else
			scrub_fetch(ibs_data);
	}

	return user_mode(iregs) ? iregs : rewind_to_user(regs);
}
