/* SPDX-License-Identifier: GPL-2.0 */
/* A plan as a program for a perf event or a probe, which returns 1 to keep a sample. */
#ifndef __PERF_FILTER_EBPF_H
#define __PERF_FILTER_EBPF_H

#include "ebpf-fetch.h"

/* How a program that several events share finds the counter of the one that fired. */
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

/* Reaching the parent's cookie takes three members. */
#define FILTER_MAX_RELOCATIONS	3

/* Set the members down to @globs_fd, and zero the rest. */
struct filter_program {
	/* If not 0, a per-CPU array of u64, to count drops in. */
	int counters_fd;
	enum filter_key key;
	/*
	 * If not 0, an array with one value, of a byte for each step. A step that drops a
	 * sample sets its byte, unless it comes from the same parts as the first step.
	 */
	int marks_fd;
	int cache_fd;			/* 0, or a per-CPU array: see filter_kernel__can_cache() */
	int globs_fd;			/* if it has globs: an array with one value, all of them */

	struct bpf_emit code;
	int funcs[FILTER_NR_FUNCS];	/* where each starts, or -1 */
	struct filter_relocation relocations[FILTER_MAX_RELOCATIONS];
	int nr_relocations;
};

/* Returns how many globs the plan has, and compiles them into @globs unless that is NULL. */
int filter_plan__globs(const struct filter_plan *plan, struct filter_glob *globs);

/*
 * Returns 0, -ENOMEM, -E2BIG, or -EOPNOTSUPP for a source that the kernel lacks. A sample
 * for which a fetch fails is kept. Release program->code afterwards, even on error.
 */
int filter_program__generate(struct filter_program *program, const struct filter_plan *plan,
			     const struct filter_kernel *kernel);

#endif /* __PERF_FILTER_EBPF_H */
