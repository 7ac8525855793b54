/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_AMD_IBS_SWFILT_H
#define _X86_EVENTS_AMD_IBS_SWFILT_H

#include <linux/perf_event.h>

#include "ibs-layout.h"

struct perf_ibs_data;

extern const struct attribute_group ibs_swfilt_format_group;

int ibs_swfilt_init(struct perf_event *event);
bool ibs_swfilt_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
		       struct pt_regs *regs);

#endif /* _X86_EVENTS_AMD_IBS_SWFILT_H */
