/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan is a filter lowered for one event: a list of steps. Each step asks whether
 * some bits of a source lie in a set of ranges, or whether a string matches a glob,
 * and goes on to a later step or to a verdict. Names, constants, valid bits and
 * missing values have all been turned into such steps, so a back end knows no field.
 *
 *	lower.c, lower-names.c	the tree of tests to a condition (cond.h)
 *	optimise.c		simplifies a condition as it is built
 *	steps.c			the condition to steps
 */
#ifndef __PERF_FILTER_PLAN_H
#define __PERF_FILTER_PLAN_H

#include "../lang/bss.h"
#include "../lang/filter.h"
#include "../lang/glob.h"
#include "ranges.h"

/* What an address range is measured from, so that it holds in every process. */
enum filter_addr_base {
	FILTER_ADDR_KERNEL,	/* nothing: they are addresses */
	FILTER_ADDR_EXE,	/* mm->start_code, in a task's executable */
	FILTER_ADDR_MAPPED,	/* the start of any other file; offsets run on into its .bss */
};

/* Where a symbol or a file is. */
struct filter_addr_range {
	enum filter_addr_base kind;
	uint64_t file;		/* filter_file_id(), or 0 for the kernel */
	struct filter_range range;
	uint16_t page_offset;	/* the low 12 bits of the address at range.low */
	bool in_bss;		/* some of it lies in the anonymous mapping: see ../lang/bss.h */
	uint64_t bss_start;	/* then: where that mapping begins, measured as @range is */
};

/* The @size bytes at @offset in a source, in the machine's byte order, ANDed with @mask. */
struct filter_operand {
	enum filter_source source;
	uint32_t offset;	/* for FILTER_SRC_REGS, in pt_regs */
	int size;
	uint64_t mask;
};

/* Where a step can go, besides to a later step. */
#define FILTER_KEEP	(-1)
#define FILTER_DROP	(-2)

struct filter_step {
	struct filter_operand operand;
	/* Of the masked word, not shifted down. Normalised, and never none or all values. */
	struct filter_ranges ranges;
	const char *glob;	/* if set, the step matches this with its source, a string */
	int if_true, if_false;
};

/* What is known of every sample that will reach the filter. */
struct filter_constraints {
	struct filter_event event;
	unsigned int e_machine;
	unsigned int modes;	/* a bit for each enum filter_mode that can occur; 0 for any */
	unsigned int classes;	/* those that the PMU's driver keeps; 0 if it cannot filter */
};

struct filter_plan {
	struct filter_step *steps;
	int nr_steps;
	int start;		/* 0, or without steps FILTER_KEEP or FILTER_DROP */
	uint64_t sources;	/* FILTER_SRC_BIT() of those that the steps read */
	struct filter_bss_reach bss;
	struct filter_arena arena;
};

/* Lower the AND of @nodes, whose names have been looked up. Release the plan even on error. */
int filter_plan__lower(struct filter_plan *plan, const struct filter_node * const *nodes, int nr,
		       const struct filter_constraints *constraints, struct filter_error *err);
void filter_plan__release(struct filter_plan *plan);
bool filter_plan__equal(const struct filter_plan *a, const struct filter_plan *b);

/* The bits of pt_regs that tell user from kernel mode. */
struct filter_mode_bits {
	unsigned int e_machine;
	int offset;
	uint64_t mask;
	bool set_in_user;	/* user mode has some of them set; else it has none */
};

/* NULL if they are not known. */
const struct filter_mode_bits *filter_mode_bits__find(unsigned int e_machine);

#endif /* __PERF_FILTER_PLAN_H */
