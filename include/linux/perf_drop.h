/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The count behind PERF_FORMAT_DROPPED: samples that were rejected on purpose.
 *
 * Code that discards an overflow instead of writing its sample must count it
 * here, to keep the counting invariant: kept + lost + dropped = overflows.
 */
#ifndef _LINUX_PERF_DROP_H
#define _LINUX_PERF_DROP_H

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>

/*
 * An event counts drops if its read_format or its leader's asks for them. An
 * inherited event has no file to read, so its parent keeps the count. Where
 * children can run on several CPUs at once, each CPU gets a counter of its own;
 * without memory for those, they share one.
 */
static inline void perf_event_init_drops(struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;

	if (event->parent) {
		event->counts_drops = event->parent->counts_drops;
		return;
	}

	event->counts_drops = (event->attr.read_format | leader->attr.read_format) &
			      PERF_FORMAT_DROPPED;
	if (event->counts_drops && leader->attr.inherit && event->cpu < 0)
		event->dropped_percpu = alloc_percpu_gfp(local64_t, GFP_KERNEL_ACCOUNT);
}

/* Preemption is off. */
static __always_inline void perf_event_count_drop(struct perf_event *event)
{
	if (!event->counts_drops)
		return;

	event = event->parent ?: event;
	if (event->dropped_percpu)
		local64_inc(this_cpu_ptr(event->dropped_percpu));
	else
		atomic64_inc(&event->dropped_samples);
}

static inline u64 perf_event_dropped(struct perf_event *event)
{
	u64 dropped = 0;
	int cpu;

	event = event->parent ?: event;
	if (!event->dropped_percpu)
		return atomic64_read(&event->dropped_samples);

	for_each_possible_cpu(cpu)
		dropped += local64_read(per_cpu_ptr(event->dropped_percpu, cpu));
	return dropped;
}

/**
 * perf_event_drop_overflow - discard the sample of a PMU interrupt
 * @event: the event that overflowed
 *
 * Call this instead of perf_event_overflow(). The interrupt was still taken,
 * so it counts towards throttling and towards the event's frequency.
 *
 * Return: non-zero if the event was throttled, as from perf_event_overflow().
 */
static __always_inline int perf_event_drop_overflow(struct perf_event *event)
{
	perf_event_count_drop(event);
	return perf_event_account_interrupt(event);
}

/*
 * perf_exclude_event() for a hit of a software event, which also counts the
 * drop. There is none to count if the event is stopped or does not sample, as
 * the hit would not have given a sample anyway.
 */
static __always_inline bool perf_swevent_exclude(struct perf_event *event, struct pt_regs *regs)
{
	if (!perf_exclude_event(event, regs))
		return false;

	if (is_sampling_event(event) && !(event->hw.state & PERF_HES_STOPPED))
		perf_event_count_drop(event);
	return true;
}

#endif /* _LINUX_PERF_DROP_H */
