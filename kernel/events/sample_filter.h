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
	LOADS_PMU		= BIT(12),	/* weight and data_src */
	LOADS_OTHER		= BIT(13),	/* the rest of those that are known early */
	LOADS_PREPARED		= BIT(14),
	LOADS_ELEMENTS		= BIT(15),

	LOADS_MAPS		= LOADS_IP_MAP | LOADS_ADDR_MAP,
	LOADS_OF_CURRENT	= LOADS_MAPS | LOADS_CRED | LOADS_EXE | LOADS_CGROUP,
};

/* What a program without its mappings returns where it needs one. */
#define NEEDS_MAPS	U32_MAX

static inline bool has_late_samples(const struct perf_event *event)
{
	return event->event_caps & PERF_EV_CAP_LATE_SAMPLES;
}

/* Every word that a program loads. */
struct perf_filter_loads {
	unsigned int groups;				/* LOADS_* */
	DECLARE_BITMAP(words, sizeof(struct perf_filter_data) / sizeof(u32));
	u16 raw_words;					/* those that prog_ahead loads */
	unsigned int nr_elements;
	u32 elements[PERF_FILTER_MAX_ELEMENTS];		/* their offsets in the arrays */
};

/*
 * Finding a mapping costs more than all the rest, and most samples are decided
 * before a program loads from one. So in @prog those loads return NEEDS_MAPS, and
 * only then is the whole program run. Nothing here changes once it is attached.
 */
struct perf_sample_filter {
	struct bpf_prog *prog;
	struct bpf_prog *prog_with_maps;		/* or NULL */
	struct bpf_prog *prog_ahead;			/* see cut_to_ahead(); or NULL */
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

#endif /* _KERNEL_EVENTS_SAMPLE_FILTER_H */
