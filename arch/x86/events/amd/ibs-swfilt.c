// SPDX-License-Identifier: GPL-2.0
/*
 * The privilege filter that IBS lacks in hardware.
 *
 * exclude_kernel is what opens IBS to unprivileged users, so it takes more than
 * discarding the ops that ran in the kernel. A user op can name kernel
 * addresses, registers keep what an earlier op left in them, and the interrupt
 * can arrive after the task has entered the kernel.
 */
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include <asm/amd-ibs.h>

#include "../perf_event.h"
#include "ibs-swfilt.h"

/* In hw_perf_event::flags: the opener may not learn physical addresses. */
#define IBS_HIDE_PHYS_ADDR	BIT(0)

/* Where the interrupt handler puts each register in perf_ibs_data::regs. */
enum { FETCH_CTL, FETCH_LIN_ADDR, FETCH_PHYS_ADDR };
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, OP_LIN_ADDR, OP_PHYS_ADDR, OP_BR_TARGET };

PMU_FORMAT_ATTR(swfilt, "config2:0");

static struct attribute *swfilt_attrs[] = {
	&format_attr_swfilt.attr,
	NULL,
};

const struct attribute_group ibs_swfilt_format_group = {
	.name = "format",
	.attrs = swfilt_attrs,
};

/**
 * ibs_swfilt_init - check an event's exclude bits and its opener's permissions
 * @event: a new IBS event
 * @config2_mask: the bits of config2 that its PMU knows, other than IBS_SWFILT
 *
 * Return: 0, or -EINVAL if the event asks for a filter that cannot be had.
 */
int ibs_swfilt_init(struct perf_event *event, u64 config2_mask)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!(attr->config2 & IBS_SWFILT))
		return event_has_any_exclude_flag(event) ? -EINVAL : 0;

	if (attr->config2 & ~(IBS_SWFILT | config2_mask))
		return -EINVAL;

	if (attr->exclude_host || attr->exclude_guest || attr->exclude_idle)
		return -EINVAL;

	/* For an inherited event, current is the task that forks: not the opener. */
	if (event->parent)
		event->hw.flags |= event->parent->hw.flags & IBS_HIDE_PHYS_ADDR;
	else if (attr->exclude_kernel && (attr->sample_type & PERF_SAMPLE_RAW) &&
		 perf_allow_kernel())
		event->hw.flags |= IBS_HIDE_PHYS_ADDR;

	return 0;
}

/* Whether a user op would show a kernel address in a field that is sampled. */
static bool op_names_kernel(u64 sample_type, const struct perf_ibs_data *ibs_data)
{
	const u64 *regs = ibs_data->regs;
	union ibs_op_data3 data3;
	union ibs_op_data data;

	/* Otherwise the handler has not read these registers. */
	if (!(sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_RAW)))
		return false;

	data3.val = regs[OP_DATA3];
	if (data3.dc_lin_addr_valid && kernel_ip(regs[OP_LIN_ADDR]))
		return true;

	if (!(sample_type & PERF_SAMPLE_RAW) || !(ibs_data->caps & IBS_CAPS_BRNTRGT))
		return false;

	data.val = regs[OP_DATA];
	return data.op_brn_ret && kernel_ip(regs[OP_BR_TARGET]);
}

static void scrub_op(struct perf_ibs_data *ibs_data, bool hide_phys)
{
	u64 *regs = ibs_data->regs;
	union ibs_op_data3 data3 = { .val = regs[OP_DATA3] };
	union ibs_op_data data = { .val = regs[OP_DATA] };

	if ((ibs_data->caps & IBS_CAPS_RIPINVALIDCHK) && data.op_rip_invalid)
		regs[OP_RIP] = 0;

	if (!data3.dc_lin_addr_valid)
		regs[OP_LIN_ADDR] = 0;

	if (!data3.dc_phy_addr_valid || hide_phys)
		regs[OP_PHYS_ADDR] = 0;

	if ((ibs_data->caps & IBS_CAPS_BRNTRGT) && !data.op_brn_ret)
		regs[OP_BR_TARGET] = 0;

	/* The source and the latencies are those of the last memory access. */
	if (!data3.ld_op && !data3.st_op) {
		data3.dc_miss_lat = 0;
		data3.tlb_refill_lat = 0;
		regs[OP_DATA3] = data3.val;
		regs[OP_DATA2] = 0;
	}
}

static void scrub_fetch(struct perf_ibs_data *ibs_data, bool hide_phys)
{
	union ibs_fetch_ctl ctl = { .val = ibs_data->regs[FETCH_CTL] };

	if (!ctl.phy_addr_valid || hide_phys)
		ibs_data->regs[FETCH_PHYS_ADDR] = 0;
}

/*
 * The op ran in user mode but the interrupt landed in the kernel. Put the state
 * with which the task entered the kernel under the precise RIP. Early in the
 * entry code some of it is still that of the entry before, but it is never the
 * kernel's own.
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
 * ibs_swfilt_sample - apply the exclude bits of an event that has IBS_SWFILT
 * @event: the event that overflowed
 * @ibs_data: the IBS registers; scrubbed if the event excludes the kernel
 * @regs: the sample's registers, with the precise RIP if there is one
 * @iregs: the registers of the interrupt
 *
 * Return: the registers to unwind the call chain from, or NULL to drop the sample.
 */
struct pt_regs *ibs_swfilt_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
				  struct pt_regs *regs, struct pt_regs *iregs)
{
	bool is_op = event->hw.config_base == MSR_AMD64_IBSOPCTL;
	bool hide_phys = event->hw.flags & IBS_HIDE_PHYS_ADDR;
	u64 sample_type = event->attr.sample_type;

	if (perf_exclude_event(event, regs))
		return NULL;

	if (!event->attr.exclude_kernel)
		return iregs;

	if (is_op && op_names_kernel(sample_type, ibs_data))
		return NULL;

	if (sample_type & PERF_SAMPLE_RAW) {
		if (is_op)
			scrub_op(ibs_data, hide_phys);
		else
			scrub_fetch(ibs_data, hide_phys);
	}

	return user_mode(iregs) ? iregs : rewind_to_user(regs);
}
