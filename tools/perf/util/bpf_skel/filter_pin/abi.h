/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between perf and the two pinned programs. The gatekeeper checks and
 * stores a process's table of steps; the walker runs that table on each sample.
 */
#ifndef __PERF_FILTER_PIN_ABI_H
#define __PERF_FILTER_PIN_ABI_H

#include "../../sample-filter/backend/pinned-table.h"

/*
 * The pinned files have this in their names. Raise it with any change to a layout here
 * or in pinned-table.h, or to what a source's value is. A new source needs no new version:
 * an older gatekeeper refuses just the tables that use it.
 */
#define FILTER_PIN_VERSION	1

enum filter_pin_op {
	FILTER_PIN_STORE = 1,	/* make ->table the calling process's, and zero its counts */
	FILTER_PIN_COUNT,	/* fill in ->counts for ->filter */
};

struct filter_pin_counts {
	uint64_t dropped;	/* not counted for an event with PERF_FORMAT_DROPPED */
	uint64_t undecided;
};

/*
 * The gatekeeper's context for BPF_PROG_TEST_RUN. It returns 0, -EINVAL for a
 * bad request or table, -ENOENT if the process has stored none, -ENOMEM, or
 * -ENOSPC if FILTER_PIN_MAX_OWNERS applies, and that many processes have a table.
 *
 * The kernel refuses a context that ends before the last byte which the program
 * touches directly. The table is read through a helper, so it must come first.
 */
struct filter_pin_request {
	struct filter_table table;
	uint32_t op;
	uint32_t filter;
	struct filter_pin_counts counts;
};

/* The bpf_cookie that makes the walker run a filter of the event's owner. */
#define FILTER_PIN_COOKIE(filter)	((filter) + 1)

/* All that a process has stored but the ranges and globs. */
struct filter_pin_home {
	struct filter_table_code code;
	struct filter_pin_counts counts[FILTER_TABLE_FILTERS];
};

#define FILTER_PIN_MAX_OWNERS	4096
#define FILTER_PIN_MAX_REGS	64

/* The machine, as told by the perf that loads the programs. */
struct filter_pin_machine {
	uint64_t mode_mask;	/* 0 if the register with the privilege level is not known */
	uint32_t mode_offset;
	uint32_t set_in_user;
	uint32_t slot_size;	/* of a register in pt_regs; 0 if their layout is not known */
	uint32_t pc_offset;
	uint32_t page_shift;
	uint32_t owners_in_map;	/* the verifier does not trust an event's pointer to its owner */
	/* For each slot of pt_regs, its bit in sample_regs_intr; or 0. */
	uint64_t reg_bits[FILTER_PIN_MAX_REGS];
};

#endif /* __PERF_FILTER_PIN_ABI_H */
