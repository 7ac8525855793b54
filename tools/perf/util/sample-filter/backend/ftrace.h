/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filter as the text of an ftrace filter (Documentation/trace/events.rst).
 *
 * A BPF program on a tracepoint would filter it for every perf on the machine. The
 * kernel's own filter belongs to one event, so a tracepoint's kernel stage is that.
 */
#ifndef __PERF_FILTER_FTRACE_H
#define __PERF_FILTER_FTRACE_H

#include "../plan/plan.h"

enum filter_ftrace_share {
	FILTER_FTRACE_NONE,	/* it can drop nothing */
	FILTER_FTRACE_SOME,
	FILTER_FTRACE_ALL,	/* it keeps no sample that fails */
};

struct filter_ftrace {
	const struct filter_event *event;
	bool other_pids;	/* the records have other numbers for tasks than the samples */
};

enum filter_ftrace_share filter_ftrace__share(const struct filter_ftrace *ftrace,
					      const struct filter_node *node);
/* If the kernel has a share in @node: write a condition that every hit passes which @node does. */
void filter_ftrace__write(const struct filter_ftrace *ftrace, const struct filter_node *node,
			  FILE *out);

#endif /* __PERF_FILTER_FTRACE_H */
