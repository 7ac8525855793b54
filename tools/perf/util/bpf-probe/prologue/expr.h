/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How to compute an argument at a probe: a short postfix program over 64-bit
 * values. "p->len", for a pointer in a register and an int at offset 8, is
 *
 *	REG di, ALU_IMM add 8, LOAD 4, CUT_SIGNED 32
 *
 * An expression is a plain value: copy it by assignment. One that outgrows its
 * array is marked, and refused when it is used, so builders need no checks.
 */
#ifndef __PERF_BPF_PROLOGUE_EXPR_H
#define __PERF_BPF_PROLOGUE_EXPR_H

#include <stdbool.h>
#include <stdint.h>
#include <linux/bpf.h>

#include "../../bpf-gen/regs.h"

#define PROLOGUE_MAX_OPS 48

enum prologue_opcode {
	/* These push a value. */
	PROLOGUE_CONST,		/* imm */
	PROLOGUE_REG,		/* the register at offset imm of pt_regs */
	PROLOGUE_PROBE_ADDR,	/* the run-time address of a uprobe */
	/* These replace the top value. */
	PROLOGUE_LOAD,		/* imm bytes, from the address space of the probe */
	PROLOGUE_LOAD_USER,	/* imm bytes, from user memory */
	PROLOGUE_CUT,		/* its low imm bits, widened with zeros */
	PROLOGUE_CUT_SIGNED,	/* its low imm bits, widened with their sign */
	PROLOGUE_ALU_IMM,	/* top ALU imm */
	/* This replaces the top two. */
	PROLOGUE_ALU,		/* second ALU top */
};

struct prologue_op {
	enum prologue_opcode code;
	int alu;		/* BPF_ADD and so on */
	int64_t imm;
};

struct prologue_expr {
	int len;
	bool too_long;
	struct prologue_op ops[PROLOGUE_MAX_OPS];
};

/* The kind of probe that expressions are evaluated at. */
struct prologue_target {
	const struct pt_regs_table *regs;
	bool uprobe;
	bool retprobe;
};

/* These start @e afresh. */
void prologue_expr__const(struct prologue_expr *e, uint64_t value);
void prologue_expr__reg(struct prologue_expr *e, const struct pt_reg *reg);
void prologue_expr__probe_addr(struct prologue_expr *e);

/* Read 1 to 8 bytes at the address @e, as a number in the target's byte order. */
void prologue_expr__load(struct prologue_expr *e, unsigned int bytes, bool user);
/* Keep 1 to 64 bits. */
void prologue_expr__cut(struct prologue_expr *e, unsigned int bits, bool is_signed);
/* @alu is BPF_ADD, _SUB, _MUL, _AND, _OR, _XOR, _LSH, _RSH or _ARSH. */
void prologue_expr__alu_imm(struct prologue_expr *e, int alu, int64_t imm);
void prologue_expr__alu(struct prologue_expr *e, int alu, const struct prologue_expr *right);

bool prologue_expr__uses(const struct prologue_expr *e, enum prologue_opcode code);
bool prologue_expr__equal(const struct prologue_expr *a, const struct prologue_expr *b);

#endif /* __PERF_BPF_PROLOGUE_EXPR_H */
