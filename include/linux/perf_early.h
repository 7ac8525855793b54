/* SPDX-License-Identifier: GPL-2.0 */
/*
 * BPF_F_PERF_EARLY: run an event's BPF program before the sample is prepared,
 * so that a rejected sample costs no call chain or stack copy.
 */
#ifndef _LINUX_PERF_EARLY_H
#define _LINUX_PERF_EARLY_H

#include <linux/bits.h>
#include <linux/perf_event.h>

/*
 * Not ABI, only in perf_sample_data::sample_flags: the program has already run
 * and accepted the sample, so it must not run again.
 */
#define PERF_SAMPLE_ACCEPTED	BIT_ULL(63)

/*
 * struct perf_sample_data is on the stack, and fields outside sample_flags are
 * uninitialised. A program can read two of them regardless of sample_flags: the
 * address, through its context, and the call chain, through bpf_get_stack()
 * after a tail call. Clear both, so that stale stack contents do not leak.
 */
static __always_inline void perf_sample_blank_missing(struct perf_sample_data *data)
{
	if (!(data->sample_flags & PERF_SAMPLE_ADDR))
		data->addr = 0;
	if (!(data->sample_flags & PERF_SAMPLE_CALLCHAIN))
		data->callchain = NULL;
}

bool __perf_event_rejects_early(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs);

/**
 * perf_event_rejects_early - run an early program ahead of perf_event_overflow()
 * @event: the event that overflowed
 * @data: what the driver has filled in so far
 * @regs: the registers that perf_event_overflow() would be given
 *
 * For drivers that do costly work of their own on a sample, such as saving its
 * call chain. perf_event_overflow() does not run the program again.
 *
 * Return: true if the driver must call perf_event_drop_overflow() instead of
 * perf_event_overflow().
 */
static __always_inline bool perf_event_rejects_early(struct perf_event *event,
						     struct perf_sample_data *data,
						     struct pt_regs *regs)
{
	return READ_ONCE(event->prog_early) && __perf_event_rejects_early(event, data, regs);
}

#endif /* _LINUX_PERF_EARLY_H */
