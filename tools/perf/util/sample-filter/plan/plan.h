/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filter lowered for one event: a list of simple steps, each of which jumps
 * forwards on whether some bits of a word are in a set. Names, constants, valid
 * bits and absent values have all been turned into such steps. Constants are
 * folded, tests on the same bits merged, and the cheap ones come first.
 */
#ifndef __PERF_FILTER_PLAN_H
#define __PERF_FILTER_PLAN_H

#include "../lang/filter.h"
#include "ranges.h"

/* So many bytes of the raw record are fetched in one piece. */
#define FILTER_RAW_HELD		84
/* The characters, stars aside, in a glob that the kernel runs. */
#define FILTER_MAX_GLOB		63

/* Where a symbol or a file is, in terms that hold in every process. */
enum filter_place_kind {
	FILTER_PLACE_KERNEL,	/* addresses */
	FILTER_PLACE_EXE,	/* in a task's executable: distances from mm->start_code */
	FILTER_PLACE_MAPPED,	/* in any other file: offsets in it, running on into its bss */
};

struct filter_place {
	enum filter_place_kind kind;
	uint64_t file;		/* filter_file_id(), or 0 for the kernel */
	struct filter_range range;
	uint16_t page_offset;	/* the low 12 bits of the address at range.low */
	bool in_bss;		/* some of it lies in anonymous memory that follows the file's */
	uint64_t bss_start;	/* then: where that begins, in the terms of the range */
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
	struct filter_operand operand;	/* it is not shifted down */
	struct filter_ranges ranges;	/* in rising order; never none or all values */
	const char *glob;	/* if set, the test is this on FILTER_SRC_COMM or _CODE_NAME */
	int if_true, if_false;
};

/* Kinds of IBS op. */
enum {
	FILTER_OPS_NEITHER	= 1 << 0,
	FILTER_OPS_LOAD_ONLY	= 1 << 1,
	FILTER_OPS_STORE_ONLY	= 1 << 2,
	FILTER_OPS_BOTH		= 1 << 3,
	FILTER_OPS_LOADS	= FILTER_OPS_LOAD_ONLY | FILTER_OPS_BOTH,
	FILTER_OPS_STORES	= FILTER_OPS_STORE_ONLY | FILTER_OPS_BOTH,
	FILTER_OPS_ANY		= FILTER_OPS_NEITHER | FILTER_OPS_LOADS | FILTER_OPS_STORES,
};

/* What is known of every sample that will reach the filter. */
struct filter_facts {
	struct filter_event event;
	unsigned int e_machine;
	unsigned int modes;	/* a bit for each enum filter_mode that can occur; 0 for any */
	unsigned int ops;	/* the FILTER_OPS_* that can; 0 if this is not ibs_op with swfilt */
};

struct filter_plan {
	struct filter_step *steps;
	int nr_steps;
	int start;		/* 0, or without steps FILTER_KEEP or FILTER_DROP */
	unsigned int sources;	/* FILTER_SRC_BIT() of those that the steps read */
	bool bss;		/* a mapped place is in_bss */
	struct filter_range bss_reach;	/* how far into their anonymous memory those lie */
	struct filter_arena arena;
};

/* Lower the AND of @nodes, whose names have been looked up. Release the plan even on error. */
int filter_plan__lower(struct filter_plan *plan, const struct filter_node * const *nodes, int nr,
		       const struct filter_facts *facts, struct filter_error *err);
void filter_plan__release(struct filter_plan *plan);
bool filter_plan__equal(const struct filter_plan *a, const struct filter_plan *b);

/*
 * The narrowest of facts->ops, FILTER_OPS_LOADS, FILTER_OPS_STORES and their
 * union that loses no sample which @nodes keep: what to ask of the driver.
 */
unsigned int filter_ops__needed(const struct filter_node * const *nodes, int nr,
				const struct filter_facts *facts);

/* What it takes to fetch a source. */
enum filter_cost {
	FILTER_COST_LOAD,
	FILTER_COST_CALL,
	FILTER_COST_COPY,
	FILTER_COST_LOCK = FILTER_COST_COPY + 2,	/* a glob costs one more than its string */
};

enum filter_cost filter_source__cost(enum filter_source source);

/* The bits of pt_regs that tell user from kernel mode. */
struct filter_mode_bits {
	unsigned int e_machine;
	int offset;
	uint64_t mask;
	bool set_in_user;
};

/* NULL if they are not known. */
const struct filter_mode_bits *filter_mode_bits__find(unsigned int e_machine);

/* The sources, among @sources, that the table says are not there before the sample is prepared. */
unsigned int filter_sources__late(unsigned int sources);

#endif /* __PERF_FILTER_PLAN_H */
