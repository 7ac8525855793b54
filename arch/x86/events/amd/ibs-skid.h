/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interrupt comes some instructions after the tagged op, so the op's RIP
 * does not match the interrupted registers and stack. To be unwound, a sample
 * must take all of those from the interrupt. Only for Linux 6.12.
 */
#ifndef _X86_EVENTS_AMD_IBS_SKID_H
#define _X86_EVENTS_AMD_IBS_SKID_H

#include <linux/perf_event.h>

#define IBS_SAMPLE_REGS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR)

/**
 * ibs_save_interrupt_regs - take all of a sample but its IP from the interrupt
 * @data: the sample, with all that the driver fills in
 * @event: the event that overflowed
 * @regs: the registers with the precise RIP, for perf_event_overflow()
 * @iregs: the registers of the interrupt
 *
 * perf_event_overflow() skips the fields that are already prepared, so after
 * this call it takes only the record's header from @regs.
 */
static __always_inline void ibs_save_interrupt_regs(struct perf_sample_data *data,
						    struct perf_event *event,
						    struct pt_regs *regs, struct pt_regs *iregs)
{
	if (!(event->attr.sample_type & IBS_SAMPLE_REGS))
		return;

	data->ip = perf_instruction_pointer(regs);
	data->sample_flags |= PERF_SAMPLE_IP;

	guard(rcu)();
	perf_prepare_sample(data, event, iregs);

	/*
	 * With STACK_USER alone this flag is still clear, and the core would
	 * fetch the user registers again, from @regs.
	 */
	data->sample_flags |= PERF_SAMPLE_REGS_USER;
}

#endif /* _X86_EVENTS_AMD_IBS_SKID_H */
