// SPDX-License-Identifier: GPL-2.0
/*
 * PERF_FORMAT_DROPPED for the hits that a BPF program on a trace event rejects.
 *
 * Such a program belongs to the trace event. It runs once per hit, before any
 * perf event is chosen, and its verdict holds for all of them. So a rejected
 * hit is charged to every perf event on this CPU that would have taken it.
 */
#include <linux/perf_drop.h>
#include <linux/trace_drop.h>
#include <linux/trace_events.h>

#include "trace.h"

static struct event_filter *ftrace_filter_of(struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->filter);
}

static bool is_listening(struct perf_event *event, struct pt_regs *regs)
{
	return perf_pmu_enabled(event->pmu) && !(event->hw.state & PERF_HES_STOPPED) &&
	       (!event->attr.exclude_kernel || user_mode(regs));
}

/**
 * perf_trace_try_drop - count a rejected hit without building its record
 * @call: the trace event
 * @regs: the registers of the hit
 *
 * Probes and system calls build their trace record only after the program has
 * run. Counting a rejected hit needs the record only to evaluate ftrace filters.
 *
 * Return: true if the hit has been counted. False if an event has a filter,
 * which needs the record: build it and call perf_trace_buf_drop().
 */
bool perf_trace_try_drop(struct trace_event_call *call, struct pt_regs *regs)
{
	struct hlist_head *head;
	struct perf_event *event;

	guard(preempt_notrace)();
	head = this_cpu_ptr(call->perf_events);

	hlist_for_each_entry_rcu(event, head, hlist_entry) {
		if (ftrace_filter_of(event))
			return false;
	}

	hlist_for_each_entry_rcu(event, head, hlist_entry) {
		if (is_listening(event, regs))
			perf_event_count_drop(event);
	}
	return true;
}

/**
 * perf_trace_buf_drop - count a rejected hit and give back its buffer
 * @call: the trace event
 * @record: the record, in the buffer from perf_trace_buf_alloc()
 * @rctx: the recursion context from perf_trace_buf_alloc()
 * @regs: the registers of the hit
 *
 * Call this instead of perf_trace_buf_submit().
 */
void perf_trace_buf_drop(struct trace_event_call *call, void *record, int rctx,
			 struct pt_regs *regs)
{
	struct hlist_head *head = this_cpu_ptr(call->perf_events);
	struct event_filter *filter;
	struct perf_event *event;

	hlist_for_each_entry_rcu(event, head, hlist_entry) {
		if (!is_listening(event, regs))
			continue;

		filter = ftrace_filter_of(event);
		if (filter) {
			/* The filter may test the common fields. */
			perf_trace_buf_update(record, call->event.type);
			if (!filter_match_preds(filter, record))
				continue;
		}
		perf_event_count_drop(event);
	}

	perf_swevent_put_recursion_context(rctx);
}
