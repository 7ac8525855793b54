/* SPDX-License-Identifier: GPL-2.0 */
/*
 * BPF that brings the sources of a sample onto the program's stack.
 *
 * r6 holds the context throughout, and unless that is a probe's, r7 holds the kernel's
 * perf_sample_data. Fetching may change the other registers.
 */
#ifndef __PERF_FILTER_EBPF_FETCH_H
#define __PERF_FILTER_EBPF_FETCH_H

#include "../../bpf-gen/emit.h"
#include "../plan/plan.h"

/* Up to this many bytes of the raw record are copied to the stack, in one piece. */
#define FILTER_RAW_HELD		84

#define FILTER_REG_CTX		BPF_REG_6
#define FILTER_REG_DATA		BPF_REG_7

struct filter_member {
	int offset;
	int size;
};

/* The kernel that is to run the code. Its BTF is asked for only what the sources need. */
struct filter_kernel {
	unsigned int e_machine;
	bool big_endian;
	int regs_size;		/* of bpf_user_pt_regs_t, which starts the context */
	int page_shift;
	bool raw_helper;	/* it has bpf_read_raw_record() */
	bool unprepared;	/* it runs every program before the sample is filled in */
	/*
	 * Sources that registers and helpers would get wrong here, and that are
	 * read from the prepared sample: _TASK in a pid namespace, _CGROUP with
	 * cgroup v1, _IP and _MODE where guests are sampled.
	 */
	uint64_t prepared;

	/* @path is "a" or "a.b", in struct @type. These return a negative errno on failure. */
	int (*member)(void *priv, const char *type, const char *path, struct filter_member *found);
	int (*kfunc)(void *priv, const char *name);

	/* For a program on a probe, whose context is only the registers. A uprobe's may sleep. */
	const struct filter_arg *args;
	bool uprobe;
	/*
	 * Emit code that leaves the number or the address in r0, or jumps to @failed. It may
	 * change r1 to r5, and the stack below the offset @scratch.
	 */
	void (*fetch_arg)(void *priv, const struct filter_arg *arg, struct bpf_emit *e, int scratch,
			  bool may_sleep, int failed);

	void *priv;
};

/* Must a program that reads @sources wait for the sample to be prepared? */
bool filter_kernel__is_late(const struct filter_kernel *kernel, uint64_t sources);
/* Those of @sources that a program cannot fetch there. */
uint64_t filter_kernel__lacks(const struct filter_kernel *kernel, uint64_t sources);

/* Would a program that reads @sources have use for a cache of mappings, of this shape? */
bool filter_kernel__can_cache(const struct filter_kernel *kernel, uint64_t sources);
#define FILTER_CACHE_ENTRIES	64
#define FILTER_CACHE_ENTRY_SIZE	200

/* The functions that follow the main one. The kernel needs BTF for each. */
enum filter_func {
	FILTER_FUNC_CODE_VMA,	/* the static callback of bpf_find_vma() */
	/* Global: long f(struct { char s[SIZE]; } *, long index, long state) */
	FILTER_FUNC_COMM_GLOB,
	FILTER_FUNC_NAME_GLOB,
	FILTER_FUNC_CHUNK_GLOB,
	FILTER_NR_FUNCS
};

/* An argument's string is matched in pieces of this size, which divides FILTER_MAX_STRING. */
#define FILTER_CHUNK_SIZE	117

/* The SIZE of a glob function, and 0 for any other. */
static inline int filter_func__text_size(enum filter_func func)
{
	if (func == FILTER_FUNC_COMM_GLOB)
		return FILTER_COMM_SIZE;
	if (func == FILTER_FUNC_CHUNK_GLOB)
		return FILTER_CHUNK_SIZE;
	return func == FILTER_FUNC_NAME_GLOB ? FILTER_NAME_SIZE : 0;
}

/* What the steps want of one argument. */
struct filter_arg_use {
	int nr_steps;
	int text_bytes;
	bool presence;
	bool glob;
};

/* Set the members down to @exact_raw_size, zero the rest, and call filter_fetch__begin(). */
struct filter_fetch {
	struct bpf_emit *e;
	const struct filter_kernel *kernel;
	uint64_t sources;	/* all that the program may fetch */
	int cache_fd;		/* see struct filter_program */
	int raw_bytes;		/* how far into the raw record it looks */
	bool exact_raw_size;	/* else FILTER_SRC_RAW_SIZE may stop at raw_bytes */

	int slots[FILTER_MAX_SOURCES];	/* where each is kept, from the frame pointer */
	struct filter_arg_use args[FILTER_SRC_LAST_ARG - FILTER_SRC_FIRST_ARG + 1];
	int chunk;			/* for a glob on one: where a piece of its string is kept */
	int scratch;			/* eight bytes that any fetch may use */
	int stack_size;
	int funcs[FILTER_NR_FUNCS];	/* the labels of those in use, else BPF_EMIT_NO_LABEL */
};

/* The sources that must have been fetched for a step to read @source. */
uint64_t filter_fetch__needs(enum filter_source source);
/* Can a fetch of any of @sources fail, which leaves the sample undecided? */
bool filter_fetch__can_fail(uint64_t sources);

/* Lay out the stack, and emit the start of the program. */
void filter_fetch__begin(struct filter_fetch *f);
/* Fill the slots of @sources. What they are made from is among them, or has been fetched. */
void filter_fetch__sources(struct filter_fetch *f, uint64_t sources);
/* Jump to @undecided if the fetch of @source has failed. */
void filter_fetch__check(struct filter_fetch *f, enum filter_source source, int undecided);
/* Load the word that @operand is in, not yet masked, into r0. Its source has been fetched. */
void filter_fetch__operand(struct filter_fetch *f, const struct filter_operand *operand);
/* After the main function: emit the callback that it uses. */
void filter_fetch__end(struct filter_fetch *f);

#endif /* __PERF_FILTER_EBPF_FETCH_H */
