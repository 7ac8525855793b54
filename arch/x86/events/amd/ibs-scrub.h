/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_AMD_IBS_SCRUB_H
#define _X86_EVENTS_AMD_IBS_SCRUB_H

struct perf_event;
struct perf_ibs_data;
struct pt_regs;

struct pt_regs *ibs_scrub_sample(struct perf_event *event, struct perf_ibs_data *ibs_data,
				 struct pt_regs *regs, struct pt_regs *iregs);

#endif /* _X86_EVENTS_AMD_IBS_SCRUB_H */
