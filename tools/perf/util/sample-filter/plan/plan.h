/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan is a filter lowered for one event: a list of steps. Each step asks whether
 * some bits of a source lie in a set of ranges, or whether a string matches a glob,
 * and goes on to a later step or to a verdict. Names, constants, valid bits and
 * missing values have all been turned into such steps, so a back end knows no field.
 *
 * A plan drops a sample only if the evaluator would, and keeps one that it cannot decide.
 * It says which parts of the filter it decides exactly; the others need the evaluator.
 *
 *	lower*.c	the tree of tests to a condition (cond.h)
 *	optimise.c	simplifies a condition as it is built
 *	weaken.c	leaves out what a stage cannot fetch, or has no room for
 *	steps.c		the condition to steps
 */
#ifndef __PERF_FILTER_PLAN_H
#define __PERF_FILTER_PLAN_H

#include <limits.h>

#include "../lang/filter.h"
#include "../lang/glob.h"
#include "ranges.h"

/* What an area's ranges are measured from, so that they hold in every process. */
enum filter_area_base {
	FILTER_AREA_KERNEL,	/* nothing: they are addresses */
	FILTER_AREA_EXE,	/* mm->start_code, in a task's executable */
	FILTER_AREA_MAPPED,	/* the start of the file that is mapped at ip */
	/* These ranges are of the ids of cgroups. */
	FILTER_AREA_CGROUP,	/* the task's own */
	FILTER_AREA_ANCESTOR,	/* the one above it at some level; each value has such an area */
};

/*
 * What is certain of a test on a location in one file that perf has indexed, or of one on
 * a cgroup's path, with '!=' taken as '=='. Anywhere else the test is undecided.
 */
struct filter_area {
	enum filter_area_base base;
	uint64_t stamp;			/* filter_file_stamp(), an ancestor's level, or 0 */
	struct filter_ranges where[2];	/* it is false, and true */
	uint64_t split_stamp;		/* filter_file_split_stamp() */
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
	uint64_t parts;		/* FILTER_PART_BIT() of those that it comes from */
};

/* The last bit stands for all further parts. */
#define FILTER_PART_BIT(index)	(1ULL << ((index) < 63 ? (index) : 63))

/* What a stage can run. */
struct filter_limits {
	uint64_t lacks;		/* the sources that it cannot fetch */
	int steps, ranges, globs;
};

#define FILTER_NO_LIMITS	((struct filter_limits) { 0, INT_MAX, INT_MAX, INT_MAX })

/* What is known of every sample that will reach the filter. */
struct filter_constraints {
	struct filter_event event;
	unsigned int e_machine;
	unsigned int modes;	/* a bit for each enum filter_mode that can occur; 0 for any */
	unsigned int classes;	/* those that the PMU's driver keeps; 0 if it cannot filter */
	uint64_t ahead;		/* the sources that cost this stage FILTER_COST_AHEAD */
	bool split_stamps;	/* the stage knows a file by filter_file_split_stamp() */
};

struct filter_plan {
	struct filter_step *steps;
	int nr_steps;
	int start;		/* 0, or without steps FILTER_KEEP or FILTER_DROP */
	uint64_t sources;	/* FILTER_SRC_BIT() of those that the steps read */
	bool *exact;		/* for each part: no sample that fails it is kept */
	struct filter_arena arena;
};

/* Lower the AND of @parts, whose names have been looked up. Release the plan even on error. */
int filter_plan__lower(struct filter_plan *plan, const struct filter_node * const *parts, int nr,
		       const struct filter_constraints *constraints,
		       const struct filter_limits *limits, struct filter_error *err);
void filter_plan__release(struct filter_plan *plan);
bool filter_plan__equal(const struct filter_plan *a, const struct filter_plan *b);
/* A line for each step. */
void filter_plan__print(const struct filter_plan *plan, FILE *out);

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
