// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "blind-spots.h"

enum filter_blind_spot filter_blind_spot__find(const struct perf_event_attr *attr,
					       const struct filter_pmu *pmu,
					       unsigned int e_machine)
{
	bool software = attr->type == PERF_TYPE_SOFTWARE;

	if (software && attr->config == PERF_COUNT_SW_BPF_OUTPUT)
		return FILTER_SEES_NOTHING;
	/* The other PMUs there also deliver late, when a task is switched out. */
	if (e_machine == EM_S390 && !software && attr->type != PERF_TYPE_BREAKPOINT &&
	    attr->type != PERF_TYPE_TRACEPOINT)
		return FILTER_SEES_WRONG_TASK;
	if (attr->precise_ip && !attr->freq && !pmu)
		return FILTER_MISSES_BATCHES;
	if (e_machine == EM_X86_64 && attr->type == PERF_TYPE_HARDWARE && !attr->freq &&
	    (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
	    attr->sample_period == 1)
		return FILTER_MISSES_BATCHES;
	return FILTER_SEES_ALL;
}
