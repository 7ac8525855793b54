/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_SAMPLE_FILTER_H
#define _KERNEL_EVENTS_SAMPLE_FILTER_H

#include <linux/perf_sample_filter.h>
#include <linux/refcount.h>

/* The members of struct perf_filter_data, in the groups in which they are filled in. */
enum {
	LOADS_MISC		= BIT(0),
	LOADS_IP		= BIT(1),
	LOADS_IP_MAP		= BIT(2),
	LOADS_IP_NAME		= BIT(3),
	LOADS_ADDR		= BIT(4),
	LOADS_ADDR_MAP		= BIT(5),
	LOADS_PID		= BIT(6),
	LOADS_TID		= BIT(7),
	LOADS_CRED		= BIT(8),
	LOADS_COMM		= BIT(9),
	LOADS_EXE		= BIT(10),
	LOADS_CGROUP		= BIT(11),
	LOADS_PMU		= BIT(12),	/* weight, data_src and transaction */
	LOADS_OVERFLOW		= BIT(13),	/* cpu, period, id, stream_id and raw_size */
	LOADS_PREPARED		= BIT(14),
};

/* Every word that a program loads. */
struct perf_filter_loads {
	unsigned int groups;				/* LOADS_* */
	DECLARE_BITMAP(words, sizeof(struct perf_filter_data) / sizeof(u32));
	unsigned int nr_elements;
	u32 elements[PERF_FILTER_MAX_ELEMENTS];		/* their offsets in the arrays */
};

/* It never changes once it is attached. */
struct perf_sample_filter {
	struct bpf_prog *prog;
	struct user_namespace *user_ns;			/* for uid and gid */
	struct perf_filter_loads loads;
	refcount_t refcount;
};

/*
 * What the program really runs on. The arrays would not fit on the stack, so the
 * checker points each load from them at one of @elements.
 */
struct perf_filter_context {
	struct perf_filter_data data;
	u64 elements[PERF_FILTER_MAX_ELEMENTS];
};

/* Fill in those of exe, ip_map and addr_map that are in @groups, from misc, ip and addr. */
void perf_filter_fill_files(struct perf_filter_data *d, unsigned int groups);

#endif /* _KERNEL_EVENTS_SAMPLE_FILTER_H */
