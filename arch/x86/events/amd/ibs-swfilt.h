/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_AMD_IBS_SWFILT_H
#define _X86_EVENTS_AMD_IBS_SWFILT_H

#include <linux/bits.h>
#include <linux/perf_event.h>

/* In perf_event_attr::config2 */
#define IBS_SWFILT	BIT_ULL(0)

struct perf_ibs_data;

extern const struct attribute_group ibs_swfilt_format_group;

int ibs_swfilt_init(struct perf_event *event, u64 config2_mask);
struct pt_regs *ibs_swfilt_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
				  struct pt_regs *regs, struct pt_regs *iregs);

#endif /* _X86_EVENTS_AMD_IBS_SWFILT_H */
