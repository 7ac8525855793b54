/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sample filters: classic BPF that anyone may attach to their own perf event.
 */
#ifndef _LINUX_PERF_SAMPLE_FILTER_H
#define _LINUX_PERF_SAMPLE_FILTER_H

#include <linux/perf_early.h>
#include <linux/perf_event.h>
#include <uapi/linux/perf_sample_filter.h>

/* Not ABI, only in perf_sample_data::sample_flags: the filter has already kept this sample. */
#define PERF_SAMPLE_FILTERED	BIT_ULL(62)

/* So many bytes of a raw record can be shown to a filter ahead of its sample. */
#define PERF_FILTER_RAW_AHEAD	64

#ifdef CONFIG_PERF_SAMPLE_FILTER

int perf_event_set_sample_filter(struct file *file, const void __user *uattr);
void perf_event_free_sample_filter(struct perf_event *event);

bool perf_sample_filter_is_late(const struct perf_sample_filter *filter);
u32 perf_sample_filter_run(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs, const struct perf_sample_filter *filter);

bool perf_sample_filter_can_run_ahead(const struct perf_sample_filter *filter, u16 raw_words);
u32 perf_sample_filter_run_ahead(const struct perf_sample_filter *filter,
				 const struct perf_sample_data *data, const void *raw,
				 u32 raw_size);

/* Children use their parent's filter, so one store replaces it for all. Interrupts are off. */
static __always_inline const struct perf_sample_filter *
perf_event_sample_filter(struct perf_event *event)
{
	return rcu_dereference_sched((event->parent ?: event)->sample_filter);
}

static __always_inline bool perf_sample_filter_rejects(struct perf_event *event,
						       struct perf_sample_data *data,
						       struct pt_regs *regs)
{
	const struct perf_sample_filter *filter = perf_event_sample_filter(event);

	return filter && !(data->sample_flags & PERF_SAMPLE_FILTERED) &&
	       !perf_sample_filter_run(event, data, regs, filter);
}

/**
 * perf_filters_reject_early - perf_event_rejects_early() for both kinds of program
 * @event: the event that overflowed
 * @data: what the driver has filled in so far
 * @regs: the registers that perf_event_overflow() would be given
 *
 * The sample filter always runs first. If it needs the prepared sample, both
 * programs are left to perf_event_overflow().
 *
 * Return: true if the driver must call perf_event_drop_overflow() instead of
 * perf_event_overflow().
 */
static __always_inline bool perf_filters_reject_early(struct perf_event *event,
						      struct perf_sample_data *data,
						      struct pt_regs *regs)
{
	const struct perf_sample_filter *filter = perf_event_sample_filter(event);

	if (filter) {
		if (perf_sample_filter_is_late(filter))
			return false;
		if (!perf_sample_filter_run(event, data, regs, filter))
			return true;
		data->sample_flags |= PERF_SAMPLE_FILTERED;
	}
	return perf_event_rejects_early(event, data, regs);
}

#else /* !CONFIG_PERF_SAMPLE_FILTER */

static inline int perf_event_set_sample_filter(struct file *file, const void __user *uattr)
{
	return -ENOTTY;
}

static inline void perf_event_free_sample_filter(struct perf_event *event)
{
}

static inline bool perf_sample_filter_rejects(struct perf_event *event,
					      struct perf_sample_data *data, struct pt_regs *regs)
{
	return false;
}

#define perf_filters_reject_early	perf_event_rejects_early

#endif /* CONFIG_PERF_SAMPLE_FILTER */

#endif /* _LINUX_PERF_SAMPLE_FILTER_H */
