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
#include <linux/perf_event.h>

/* An inherited event has no file to read, so its parent keeps the count. */
static __always_inline atomic64_t *perf_event_drop_counter(struct perf_event *event)
{
	return &(event->parent ?: event)->dropped_samples;
}

static __always_inline void perf_event_count_drop(struct perf_event *event)
{
	atomic64_inc(perf_event_drop_counter(event));
}

static inline u64 perf_event_dropped(struct perf_event *event)
{
	return atomic64_read(perf_event_drop_counter(event));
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
