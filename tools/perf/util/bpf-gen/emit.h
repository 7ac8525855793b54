/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer for BPF programs that are written at run time.
 *
 * The first error is latched and later calls do nothing, so a generator reads
 * as a plain list of instructions and checks once, in bpf_emit__finish().
 * Jumps name labels; their offsets are worked out at the end.
 *
 *	struct bpf_emit e = {};
 *	int out = bpf_emit__label(&e);
 *
 *	bpf_emit__ldx(&e, 8, BPF_REG_0, BPF_REG_1, 0);
 *	bpf_emit__jmp_imm(&e, BPF_JEQ, BPF_REG_0, 0, out);
 *	bpf_emit__mov_imm(&e, BPF_REG_0, 1);
 *	bpf_emit__bind(&e, out);
 *	bpf_emit__exit(&e);
 *	err = bpf_emit__finish(&e);	now use e.insns and e.len
 *	bpf_emit__release(&e);
 */
#ifndef __PERF_BPF_EMIT_H
#define __PERF_BPF_EMIT_H

#include <stdbool.h>
#include <stdint.h>
#include <linux/bpf.h>

/* The kernel loads no longer program. */
#define BPF_EMIT_MAX_INSNS	1000000

/*
 * A jump over more instructions than this becomes a 32-bit one (Linux 6.6).
 * It is well short of the 16 bits of an offset because the verifier rewrites
 * some instructions as several, and fails if a jump then no longer fits.
 */
#define BPF_EMIT_NEAR		10000

#define BPF_EMIT_NO_LABEL	(-1)

/* All zeros is an empty buffer. */
struct bpf_emit {
	struct bpf_insn *insns;
	int len;
	int err;		/* the first error, as a negative errno */

	/* private: */
	int *targets;		/* the label that each instruction refers to */
	int alloc;
	int *labels;		/* the instruction that each label stands before */
	int nr_labels;
	int alloc_labels;
};

void bpf_emit__release(struct bpf_emit *e);
/* Latch @err, a negative errno, unless there is an error already. */
void bpf_emit__fail(struct bpf_emit *e, int err);

/*
 * Resolve the labels. Code that cannot be reached, which the verifier would
 * refuse, and needless jumps are removed. The code may run off its end, to be
 * followed by other code. Nothing can be added afterwards.
 *
 * Returns 0, -ENOMEM, -E2BIG past BPF_EMIT_MAX_INSNS, -ERANGE for an offset or
 * constant that does not fit its instruction, or -EINVAL for misuse such as a
 * jump to a label that was never bound.
 */
int bpf_emit__finish(struct bpf_emit *e);

int bpf_emit__label(struct bpf_emit *e);
/* Put @label before the next instruction. */
void bpf_emit__bind(struct bpf_emit *e, int label);
/* After bpf_emit__finish(): the index of the instruction at @label. */
int bpf_emit__position(const struct bpf_emit *e, int label);

/* Any instruction but a jump, for what has no function below. */
void bpf_emit__insn(struct bpf_emit *e, int code, int dst, int src, long off, int64_t imm);

/* 64-bit arithmetic; @op is BPF_ADD and so on, and @imm is sign-extended. */
void bpf_emit__alu_reg(struct bpf_emit *e, int op, int dst, int src);
void bpf_emit__alu_imm(struct bpf_emit *e, int op, int dst, int64_t imm);
void bpf_emit__mov_reg(struct bpf_emit *e, int dst, int src);
/* Any 64-bit value, in the shortest form that holds it. */
void bpf_emit__mov_imm(struct bpf_emit *e, int dst, uint64_t value);

/* Memory accesses of 1, 2, 4 or 8 @bytes at @base + @off. Loads extend with zeros. */
void bpf_emit__ldx(struct bpf_emit *e, int bytes, int dst, int base, long off);
void bpf_emit__stx(struct bpf_emit *e, int bytes, int base, long off, int src);
void bpf_emit__st_imm(struct bpf_emit *e, int bytes, int base, long off, int64_t imm);

/* Load a map, an address in the value of a one-element array map, or a callback. */
void bpf_emit__map(struct bpf_emit *e, int dst, int map_fd);
void bpf_emit__map_value(struct bpf_emit *e, int dst, int map_fd, uint32_t off);
void bpf_emit__func(struct bpf_emit *e, int dst, int label);

/* 64-bit comparisons; @op is BPF_JEQ and so on, and @imm is sign-extended. */
void bpf_emit__jmp_reg(struct bpf_emit *e, int op, int dst, int src, int label);
void bpf_emit__jmp_imm(struct bpf_emit *e, int op, int dst, int64_t imm, int label);
/* Compare with any 64-bit value, through @scratch if it fits no instruction. */
void bpf_emit__jmp_u64(struct bpf_emit *e, int op, int dst, uint64_t value, int scratch,
		       int label);
void bpf_emit__goto(struct bpf_emit *e, int label);

void bpf_emit__call(struct bpf_emit *e, enum bpf_func_id helper);
void bpf_emit__call_kfunc(struct bpf_emit *e, int btf_id);
void bpf_emit__call_label(struct bpf_emit *e, int label);
void bpf_emit__exit(struct bpf_emit *e);

#endif /* __PERF_BPF_EMIT_H */
