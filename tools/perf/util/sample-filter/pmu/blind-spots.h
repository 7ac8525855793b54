/* SPDX-License-Identifier: GPL-2.0 */
/* Events for which a program in the kernel would not see each sample as it is recorded. */
#ifndef __PERF_FILTER_BLIND_SPOTS_H
#define __PERF_FILTER_BLIND_SPOTS_H

#include "../lang/fields.h"

enum filter_blind_spot {
	FILTER_SEES_ALL,
	/*
	 * Intel's PEBS may collect records in a batch, and write them with no program run.
	 * It does not for an event with wakeup_events and no watermark. BTS, which samples
	 * every branch, always does.
	 */
	FILTER_MISSES_BATCHES,
	/*
	 * s390's sampling facility delivers old entries, each with its own pid, while some
	 * other task is current. An eBPF program's helpers would describe that one.
	 */
	FILTER_SEES_WRONG_TASK,
	/* Another BPF program makes the samples, as for the time off the CPU. */
	FILTER_SEES_NOTHING,
};

/* @pmu is that of the event's struct filter_event. */
enum filter_blind_spot filter_blind_spot__find(const struct perf_event_attr *attr,
					       const struct filter_pmu *pmu,
					       unsigned int e_machine);

#endif /* __PERF_FILTER_BLIND_SPOTS_H */
