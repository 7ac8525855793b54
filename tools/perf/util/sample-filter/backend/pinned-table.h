/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plans as a table without pointers, for one fixed BPF program to walk. That
 * program includes this file too, so it may use nothing of libc.
 */
#ifndef __PERF_FILTER_PINNED_TABLE_H
#define __PERF_FILTER_PINNED_TABLE_H

#include "../lang/bss.h"
#include "../lang/glob.h"
#include "../lang/sources.h"

/*
 * Each of the four parts of a table is an element of task storage, and some
 * kernels allocate none larger than 8 KiB, their own header included.
 */
#define FILTER_TABLE_FILTERS	64
#define FILTER_TABLE_STEPS	256
#define FILTER_TABLE_RANGES	1000
#define FILTER_TABLE_GLOBS	16

/* Where a step can go, besides to a later step. */
#define FILTER_TABLE_KEEP	0xffff
#define FILTER_TABLE_DROP	0xfffe

/* See struct filter_step. */
struct filter_table_step {
	uint64_t mask;
	uint32_t offset;
	uint8_t source;		/* its id */
	uint8_t size;
	uint16_t unused;
	uint16_t first;		/* its first range, or its glob */
	uint16_t nr_ranges;	/* 0 for a glob */
	uint16_t if_true, if_false;
};

struct filter_table_sizes {
	uint16_t filters, steps, ranges, globs;
};

struct filter_table_code {
	struct filter_table_sizes nr;
	uint16_t starts[FILTER_TABLE_FILTERS];
	struct filter_bss_reach bss[FILTER_TABLE_FILTERS];
	struct filter_table_step steps[FILTER_TABLE_STEPS];
};

struct filter_table_bounds {
	uint64_t at[FILTER_TABLE_RANGES];
};

struct filter_table_globs {
	struct filter_glob at[FILTER_TABLE_GLOBS];
};

struct filter_table {
	struct filter_table_code code;
	struct filter_table_bounds lows, highs;
	struct filter_table_globs globs;
};

struct filter_limits;
struct filter_plan;

/* Do @plans fit in a table? If so, the sizes in @left are the room that they leave. */
bool filter_table__room(const struct filter_plan * const *plans, int nr,
			struct filter_limits *left);
/* Make @plans the filters of @table, in order; equal ones share their steps. Or -E2BIG. */
int filter_table__build(struct filter_table *table, const struct filter_plan * const *plans,
			int nr);

#endif /* __PERF_FILTER_PINNED_TABLE_H */
