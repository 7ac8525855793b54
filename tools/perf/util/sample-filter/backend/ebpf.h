/* SPDX-License-Identifier: GPL-2.0 */
/* A plan as a BPF_PROG_TYPE_PERF_EVENT program, which returns 1 to keep a sample. */
#ifndef __PERF_FILTER_EBPF_H
#define __PERF_FILTER_EBPF_H

#include "ebpf-fetch.h"

/* The value of the per-CPU array in which a program counts. */
struct filter_counters {
	uint64_t dropped;
	uint64_t undecided;
};

/* How a program that several events share finds the element of the one that fired. */
enum filter_key {
	FILTER_KEY_ZERO,
	FILTER_KEY_COOKIE,
	FILTER_KEY_PARENT_COOKIE,	/* an inherited event gets the program, but a cookie of 0 */
};

/* The kernel is to put the offset of a member in the constant of an instruction (CO-RE). */
struct filter_relocation {
	int insn;
	const char *type;
	const char *member;
	bool pointer;		/* else it is a u64 */
};

/* Reaching the parent's cookie takes three members, and there are two counters. */
#define FILTER_MAX_RELOCATIONS	6

/* Set the members down to @globs_fd, and zero the rest. */
struct filter_program {
	bool count_drops;		/* for events without PERF_FORMAT_DROPPED */
	enum filter_key key;
	int counters_fd;		/* if count_drops, or filter_plan__can_be_undecided() */
	int globs_fd;			/* if it has globs: an array with one value, all of them */

	struct bpf_emit code;
	int funcs[FILTER_NR_FUNCS];	/* where each starts, or -1 */
	struct filter_relocation relocations[FILTER_MAX_RELOCATIONS];
	int nr_relocations;
};

/* An undecided sample is one for which a fetch has failed. It is kept, and counted. */
bool filter_plan__can_be_undecided(const struct filter_plan *plan);
/* Returns how many globs the plan has, and compiles them into @globs unless that is NULL. */
int filter_plan__globs(const struct filter_plan *plan, struct filter_glob *globs);

/* Release program->code afterwards, even on error. */
int filter_program__generate(struct filter_program *program, const struct filter_plan *plan,
			     const struct filter_kernel *kernel, struct filter_error *err);

#endif /* __PERF_FILTER_EBPF_H */
