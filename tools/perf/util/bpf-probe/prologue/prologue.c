// SPDX-License-Identifier: GPL-2.0
/*
 * Expressions to BPF.
 *
 * An expression is a stack machine. Its top value is kept in r3, where the read
 * helpers take their source address. Reads go to the first slot of the BPF
 * stack, and the other values are spilled below that. All of these slots are
 * dead when the program starts, so they may overlap its variables. Only the
 * array of args=array must lie below both.
 */
#include <elf.h>
#include <errno.h>

#include "prologue.h"

#define REG_TOP		BPF_REG_3
#define REG_SPARE	BPF_REG_2
#define REG_CTX		BPF_REG_6
#define REG_SAVED(n)	(BPF_REG_7 + (n))	/* a finished value, safe from helpers */
#define REG_ARG(n)	(BPF_REG_3 + (n))

#define READ_SLOT(g)		((g)->scratch - 8)
#define SPILL_SLOT(g, n)	((g)->scratch - 16 - 8 * (n))

struct generator {
	struct bpf_emit *e;
	const struct prologue_target *target;
	enum bpf_func_id read_user, read_kernel;
	int scratch;		/* the stack is free below this offset */
	int failed;		/* the label that a failed read goes to */
	int depth;		/* values that the expression has pushed */
	unsigned int width;	/* the bits of REG_TOP that may be set */
};

static void emit_cut(struct generator *g, unsigned int bits, bool is_signed)
{
	if (bits == 64 || bits > g->width || (bits == g->width && !is_signed))
		return;

	if (bits == 32 && !is_signed) {
		bpf_emit__insn(g->e, BPF_ALU | BPF_MOV | BPF_X, REG_TOP, REG_TOP, 0, 0);
	} else if (bits < 32 && !is_signed) {
		bpf_emit__alu_imm(g->e, BPF_AND, REG_TOP, (1U << bits) - 1);
	} else {
		bpf_emit__alu_imm(g->e, BPF_LSH, REG_TOP, 64 - bits);
		bpf_emit__alu_imm(g->e, is_signed ? BPF_ARSH : BPF_RSH, REG_TOP, 64 - bits);
	}
	g->width = is_signed ? 64 : bits;
}

static void emit_reg(struct generator *g, int offset)
{
	const struct pt_regs_table *regs = g->target->regs;

	/* Only i386 has registers narrower than their slots, and its low half comes first. */
	bpf_emit__ldx(g->e, regs->word_size, REG_TOP, REG_CTX, offset);
	g->width = 8 * regs->word_size;
}

static void emit_probe_addr(struct generator *g)
{
	const struct pt_regs_table *regs = g->target->regs;

	if (!g->target->retprobe) {
		emit_reg(g, pt_regs_table__by_name(regs, regs->pc)->offset);
		return;
	}
	/* The saved program counter is the caller's. */
	bpf_emit__mov_reg(g->e, BPF_REG_1, REG_CTX);
	bpf_emit__call(g->e, BPF_FUNC_get_func_ip);
	bpf_emit__mov_reg(g->e, REG_TOP, BPF_REG_0);
	g->width = 64;
}

static void emit_load(struct generator *g, unsigned int bytes, bool user)
{
	const struct pt_regs_table *regs = g->target->regs;
	/* No instruction loads 3, 5, 6 or 7 bytes: they go to the low end of a zeroed slot. */
	bool odd = bytes & (bytes - 1);
	int padding = odd && regs->big_endian ? 8 - bytes : 0;

	emit_cut(g, 8 * regs->word_size, false);
	if (odd)
		bpf_emit__st_imm(g->e, 8, BPF_REG_10, READ_SLOT(g), 0);
	bpf_emit__mov_reg(g->e, BPF_REG_1, BPF_REG_10);
	bpf_emit__alu_imm(g->e, BPF_ADD, BPF_REG_1, READ_SLOT(g) + padding);
	bpf_emit__mov_imm(g->e, BPF_REG_2, bytes);
	bpf_emit__call(g->e, user ? g->read_user : g->read_kernel);
	bpf_emit__jmp_imm(g->e, BPF_JNE, BPF_REG_0, 0, g->failed);
	bpf_emit__ldx(g->e, odd ? 8 : bytes, REG_TOP, BPF_REG_10, READ_SLOT(g));
	g->width = 8 * bytes;
}

static bool pushes(const struct prologue_op *op)
{
	return op->code == PROLOGUE_CONST || op->code == PROLOGUE_REG ||
	       op->code == PROLOGUE_PROBE_ADDR;
}

static void emit_op(struct generator *g, const struct prologue_op *op)
{
	if (pushes(op) && g->depth++)
		bpf_emit__stx(g->e, 8, BPF_REG_10, SPILL_SLOT(g, g->depth - 2), REG_TOP);

	switch (op->code) {
	case PROLOGUE_CONST:
		bpf_emit__mov_imm(g->e, REG_TOP, op->imm);
		g->width = 64;
		break;
	case PROLOGUE_REG:
		emit_reg(g, op->imm);
		break;
	case PROLOGUE_PROBE_ADDR:
		emit_probe_addr(g);
		break;
	case PROLOGUE_LOAD:
	case PROLOGUE_LOAD_USER:
		emit_load(g, op->imm, g->target->uprobe || op->code == PROLOGUE_LOAD_USER);
		break;
	case PROLOGUE_CUT:
	case PROLOGUE_CUT_SIGNED:
		emit_cut(g, op->imm, op->code == PROLOGUE_CUT_SIGNED);
		break;
	case PROLOGUE_ALU_IMM:
		if (op->imm == (int32_t)op->imm) {
			bpf_emit__alu_imm(g->e, op->alu, REG_TOP, op->imm);
		} else {
			bpf_emit__mov_imm(g->e, REG_SPARE, op->imm);
			bpf_emit__alu_reg(g->e, op->alu, REG_TOP, REG_SPARE);
		}
		g->width = 64;
		break;
	case PROLOGUE_ALU:
		g->depth--;
		bpf_emit__mov_reg(g->e, REG_SPARE, REG_TOP);
		bpf_emit__ldx(g->e, 8, REG_TOP, BPF_REG_10, SPILL_SLOT(g, g->depth - 1));
		bpf_emit__alu_reg(g->e, op->alu, REG_TOP, REG_SPARE);
		g->width = 64;
		break;
	default:
		bpf_emit__fail(g->e, -EINVAL);
	}
}

static void emit_expr(struct generator *g, const struct prologue_expr *expr)
{
	g->depth = 0;
	for (int op = 0; op < expr->len; op++)
		emit_op(g, &expr->ops[op]);
}

void prologue_expr__emit(const struct prologue_expr *expr, const struct prologue_target *target,
			 struct bpf_emit *e, int scratch, bool may_sleep, int failed)
{
	/* Only on s390 can one address be in both the kernel's memory and the user's. */
	bool by_address = target->regs != pt_regs_table__find(EM_S390);
	struct generator g = {
		.e = e, .target = target, .scratch = scratch, .failed = failed,
		.read_user = may_sleep ? BPF_FUNC_copy_from_user : BPF_FUNC_probe_read_user,
		.read_kernel = by_address ? BPF_FUNC_probe_read : BPF_FUNC_probe_read_kernel,
	};

	if (expr->too_long)
		bpf_emit__fail(e, -E2BIG);
	else
		emit_expr(&g, expr);
	bpf_emit__mov_reg(e, BPF_REG_0, REG_TOP);
}

/* The bytes of stack that evaluating @expr takes: the read slot, and all values but the top. */
static int scratch_size(const struct prologue_expr *expr)
{
	int depth = 0, deepest = 0;

	for (int i = 0; i < expr->len; i++) {
		depth += pushes(&expr->ops[i]) - (expr->ops[i].code == PROLOGUE_ALU);
		if (depth > deepest)
			deepest = depth;
	}
	return 8 * deepest;
}

/* Where the array starts, relative to the frame pointer; 0 if there is no room for it. */
static int array_offset(const struct prologue *p)
{
	int used = (prologue__body_stack(p->body, p->body_len) + 7) & ~7;

	for (int i = 0; i < p->nr_args; i++) {
		if (scratch_size(p->args[i]) > used)
			used = scratch_size(p->args[i]);
	}
	used += 8 * (p->nr_args ?: 1);
	if (used > PROLOGUE_STACK_SIZE)
		return 0;

	/*
	 * The program's stack use is an estimate, so go to the far end of the stack,
	 * unless the frames of subprograms need what is left of the 512 bytes.
	 */
	return prologue__body_has_subprogs(p->body, p->body_len) ? -used : -PROLOGUE_STACK_SIZE;
}

int prologue__emit(const struct prologue *p, struct bpf_emit *e)
{
	struct generator g = {
		.e = e, .target = &p->target, .failed = bpf_emit__label(e),
		.read_user = BPF_FUNC_probe_read_user, .read_kernel = BPF_FUNC_probe_read_kernel,
	};
	int done = bpf_emit__label(e);
	int array = 0;

	if (p->nr_args > (p->array ? PROLOGUE_MAX_ARGS : PROLOGUE_MAX_REG_ARGS))
		return -E2BIG;
	for (int i = 0; i < p->nr_args; i++) {
		if (p->args[i]->too_long)
			return -E2BIG;
	}
	if (p->array) {
		array = array_offset(p);
		if (!array)
			return -ENOSPC;
	}

	bpf_emit__mov_reg(e, REG_CTX, BPF_REG_1);
	for (int i = 0; i < p->nr_args; i++) {
		emit_expr(&g, p->args[i]);
		if (p->array)
			bpf_emit__stx(e, 8, BPF_REG_10, array + 8 * i, REG_TOP);
		else
			bpf_emit__mov_reg(e, REG_SAVED(i), REG_TOP);
	}
	bpf_emit__mov_imm(e, BPF_REG_2, 0);
	bpf_emit__goto(e, done);

	bpf_emit__bind(e, g.failed);
	for (int i = 0; i < p->nr_args; i++) {
		if (p->array)
			bpf_emit__st_imm(e, 8, BPF_REG_10, array + 8 * i, 0);
		else
			bpf_emit__mov_imm(e, REG_SAVED(i), 0);
	}
	bpf_emit__mov_imm(e, BPF_REG_2, 1);

	bpf_emit__bind(e, done);
	if (p->array) {
		bpf_emit__mov_reg(e, REG_ARG(0), BPF_REG_10);
		bpf_emit__alu_imm(e, BPF_ADD, REG_ARG(0), array);
	} else {
		for (int i = 0; i < p->nr_args; i++)
			bpf_emit__mov_reg(e, REG_ARG(i), REG_SAVED(i));
	}
	bpf_emit__mov_reg(e, BPF_REG_1, REG_CTX);
	return bpf_emit__finish(e);
}
