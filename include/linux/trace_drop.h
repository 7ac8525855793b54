/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PERF_FORMAT_DROPPED for the hits that a BPF program on a trace event rejects.
 */
#ifndef _LINUX_TRACE_DROP_H
#define _LINUX_TRACE_DROP_H

#include <linux/types.h>

struct pt_regs;
struct trace_event_call;

bool perf_trace_try_drop(struct trace_event_call *call, struct pt_regs *regs);
void perf_trace_buf_drop(struct trace_event_call *call, void *record, int rctx,
			 struct pt_regs *regs);

#endif /* _LINUX_TRACE_DROP_H */
