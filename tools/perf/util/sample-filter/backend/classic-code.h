/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A buffer of classic BPF, which is written from its end to its start.
 *
 * Classic BPF jumps only forwards, so the target of every jump is then known. A label is
 * the index of an instruction, FILTER_KEEP or FILTER_DROP. Each function returns the label
 * at which its code starts. A conditional jump reaches 255 instructions; to go further, it
 * jumps to an unconditional one that is put right behind it.
 */
#ifndef __PERF_FILTER_CLASSIC_CODE_H
#define __PERF_FILTER_CLASSIC_CODE_H

#include <linux/bpf_common.h>

#include "../plan/plan.h"

/* The kernel's struct sock_filter. In tools/, another <linux/filter.h> hides its header. */
struct classic_insn {
	uint16_t code;
	uint8_t if_true, if_false;
	uint32_t k;
};

#define CLASSIC_LOAD(offset)	{ BPF_LD | BPF_W | BPF_ABS, 0, 0, (offset) }
#define CLASSIC_CONSTANT(k)	{ BPF_LD | BPF_IMM, 0, 0, (k) }
#define CLASSIC_RECALL(slot)	{ BPF_LD | BPF_MEM, 0, 0, (slot) }
#define CLASSIC_STORE(slot)	{ BPF_ST, 0, 0, (slot) }
#define CLASSIC_A_TO_X		{ BPF_MISC, 0, 0, 0 }
#define CLASSIC_ALU(op, k)	{ BPF_ALU | (op) | BPF_K, 0, 0, (k) }
#define CLASSIC_ALU_X(op)	{ BPF_ALU | (op) | BPF_X, 0, 0, 0 }
/* Within a sequence: skip that many instructions. */
#define CLASSIC_SKIP(op, k, if_true, if_false)	{ BPF_JMP | (op), (if_true), (if_false), (k) }

struct classic_code {
	struct classic_insn insns[BPF_MAXINSNS];
	int start;		/* the program is from here to the end */
	bool too_long;		/* then it is rubbish */
	/* For each label, less FILTER_DROP: the nearest instruction that does the same, or 0. */
	uint16_t nearest[BPF_MAXINSNS - FILTER_DROP];
};

void classic_code__init(struct classic_code *code);

/* Run @insns, and go on at @next. They may change only A, X and the scratch words. */
int classic_code__prepend(struct classic_code *code, const struct classic_insn *insns, int nr,
			  int next);

#define classic_code__run(code, next, ...) ({						\
	const struct classic_insn __insns[] = { __VA_ARGS__ };				\
											\
	classic_code__prepend(code, __insns, sizeof(__insns) / sizeof(*__insns), next);	\
})

/* Compare A with @k, by BPF_JEQ, BPF_JGE or BPF_JSET. */
int classic_code__jump(struct classic_code *code, int op, uint32_t k, int if_true, int if_false);

/* Make the program start at @label. */
void classic_code__finish(struct classic_code *code, int label);

#endif /* __PERF_FILTER_CLASSIC_CODE_H */
