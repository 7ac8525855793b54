/* SPDX-License-Identifier: GPL-2.0 */
/*
 * BPF that brings the sources of a sample onto the program's stack.
 *
 * r6 holds the context and r7 the kernel's perf_sample_data throughout.
 * Fetching may change r0 to r5.
 */
#ifndef __PERF_FILTER_FETCH_H
#define __PERF_FILTER_FETCH_H

#include "../../bpf-gen/emit.h"
#include "../plan/plan.h"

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
	/*
	 * Sources that registers and helpers would get wrong here, and that are
	 * read from the prepared sample: _TASK in a pid namespace, _CGROUP with
	 * cgroup v1, _IP and _MODE where guests are sampled.
	 */
	unsigned int prepared;

	/* @path is "a" or "a.b", in struct @type. These return a negative errno on failure. */
	int (*member)(void *priv, const char *type, const char *path, struct filter_member *found);
	int (*kfunc)(void *priv, const char *name);
	void *priv;
};

/* Must a program that reads @sources wait for the sample to be prepared? */
bool filter_kernel__is_late(const struct filter_kernel *kernel, unsigned int sources);

/* The functions that follow the main one. The kernel needs BTF for each. */
enum filter_func {
	FILTER_FUNC_CODE_VMA,	/* static callbacks of bpf_find_vma() */
	FILTER_FUNC_DATA_VMA,
	FILTER_FUNC_COMM_GLOB,	/* global: long f(struct { char s[SIZE]; } *, long index) */
	FILTER_FUNC_NAME_GLOB,
	FILTER_NR_FUNCS
};

/* The SIZE of a glob function. */
static inline int filter_func__text_size(enum filter_func func)
{
	return func == FILTER_FUNC_COMM_GLOB ? FILTER_COMM_SIZE : FILTER_NAME_SIZE;
}

/* Set the members down to @bss_reach, zero the rest, and call filter_fetch__begin(). */
struct filter_fetch {
	struct bpf_emit *e;
	const struct filter_kernel *kernel;
	unsigned int sources;	/* all that the program may fetch */
	int raw_bytes;		/* how far into the raw record it looks */
	bool exact_raw_size;	/* else FILTER_SRC_RAW_SIZE may stop at raw_bytes */
	/* If set: follow anonymous memory back to the file before it, from this far into it. */
	const struct filter_range *bss_reach;

	int slots[FILTER_NR_SOURCES];	/* where each is kept, from the frame pointer */
	int scratch;			/* eight bytes that any fetch may use */
	int stack_size;
	int funcs[FILTER_NR_FUNCS];	/* the labels of those in use, else BPF_EMIT_NO_LABEL */
	const char *missing;		/* what the kernel lacks, if e->err is -EOPNOTSUPP */
};

/* @sources and all that they are made from. */
unsigned int filter_fetch__closure(unsigned int sources);

/* Lay out the stack, and emit the start of the program. */
void filter_fetch__begin(struct filter_fetch *f);
/* Fill the slot of @source. Those that it is made from have lower numbers, and come first. */
void filter_fetch__source(struct filter_fetch *f, enum filter_source source);
/*
 * Load the word that @operand is in, not yet masked, into r0; or jump to
 * @undecided if the kernel could not tell. Its source has been fetched.
 */
void filter_fetch__operand(struct filter_fetch *f, const struct filter_operand *operand,
			   int undecided);
/* After the main function: emit the callbacks that it uses. */
void filter_fetch__end(struct filter_fetch *f);

#endif /* __PERF_FILTER_FETCH_H */
