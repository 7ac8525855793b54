// SPDX-License-Identifier: GPL-2.0
/*
 * exclude_user and exclude_kernel in software, as IBS before Zen 6 has no
 * privilege filter. Only for Linux 6.12, whose driver lacks swfilt. The samples
 * that an exclude_kernel event keeps then go through ibs-scrub.c.
 */
#include <linux/perf_event.h>

#include <asm/amd/ibs.h>

#include "../perf_event.h"
#include "ibs-swfilt.h"

/* In hw_perf_event::flags: the opener may not learn physical addresses. */
#define IBS_HIDE_PHYS_ADDR	BIT(0)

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
 *
 * Return: 0, or -EINVAL if the event has an exclude bit that cannot be honoured.
 */
int ibs_swfilt_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!(attr->config2 & IBS_SWFILT))
		return event_has_any_exclude_flag(event) ? -EINVAL : 0;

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

	/* Only these fields can reveal an address. Without them the registers may be unread. */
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

/**
 * ibs_swfilt_sample - apply the exclude bits of an event that has IBS_SWFILT
 * @event: the event that overflowed
 * @ibs_data: the IBS registers; the physical address is zeroed if it must be hidden
 * @regs: the sample's registers, with the precise RIP if there is one
 *
 * Return: whether to keep the sample.
 */
bool ibs_swfilt_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
		       struct pt_regs *regs)
{
	bool is_op = ibs_is_op_event(event);

	if (perf_exclude_event(event, regs))
		return false;

	if (is_op && event->attr.exclude_kernel &&
	    op_names_kernel(event->attr.sample_type, ibs_data))
		return false;

	if (event->hw.flags & IBS_HIDE_PHYS_ADDR)
		ibs_data->regs[is_op ? OP_PHYS_ADDR : FETCH_PHYS_ADDR] = 0;

	return true;
}
