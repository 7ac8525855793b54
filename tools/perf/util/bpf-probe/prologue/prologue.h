/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that goes in front of a BPF program to fetch its arguments.
 *
 * It falls through into the program with the context in r1, "err" in r2 and
 * either the values in r3 to r5 or the address of an array of them in r3. If a
 * read fails, err is 1 and every value is 0.
 */
#ifndef __PERF_BPF_PROLOGUE_PROLOGUE_H
#define __PERF_BPF_PROLOGUE_PROLOGUE_H

#include "../../bpf-gen/emit.h"
#include "expr.h"

#define PROLOGUE_MAX_REG_ARGS	3
#define PROLOGUE_MAX_ARGS	12
#define PROLOGUE_STACK_SIZE	512

/**
 * struct prologue - what to pass
 * @target: the probe; its register table is not needed if there are no values
 * @args: the values
 * @nr_args: how many
 * @array: pass them as an array
 * @body: the program that follows, with its subprograms; needed for @array
 * @body_len: its length
 */
struct prologue {
	struct prologue_target target;
	const struct prologue_expr *args[PROLOGUE_MAX_ARGS];
	int nr_args;
	bool array;
	const struct bpf_insn *body;
	int body_len;
};

/*
 * Write the prologue into the empty buffer @e, and finish it.
 *
 * Returns 0, -E2BIG for too many values or too long an expression, -ENOSPC if
 * the array and the program's own variables do not both fit on the stack, or
 * an error of bpf_emit__finish().
 */
int prologue__emit(const struct prologue *p, struct bpf_emit *e);

/*
 * Emit code that leaves the value of @expr in r0, or jumps to @failed if a read fails. It
 * needs the context in r6, and changes r1 to r5 and the stack below the offset @scratch.
 *
 * It reads what the kernel would for a fetch argument: a kprobe follows a pointer into
 * user memory too, and a uprobe that @may_sleep waits for a page to be brought in.
 */
void prologue_expr__emit(const struct prologue_expr *expr, const struct prologue_target *target,
			 struct bpf_emit *e, int scratch, bool may_sleep, int failed);

/* The bytes of stack that the main function of a compiled program uses. */
int prologue__body_stack(const struct bpf_insn *insns, int len);
/* Whether it has subprograms, whose frames count towards the same limit. */
bool prologue__body_has_subprogs(const struct bpf_insn *insns, int len);

#endif /* __PERF_BPF_PROLOGUE_PROLOGUE_H */
