// SPDX-License-Identifier: GPL-2.0
/*
 * Building expressions. Offsets and cuts are folded as they are added, which
 * keeps the code short, and in the forms that a fetch argument can express.
 */
#include <stddef.h>

#include "expr.h"

static void append(struct prologue_expr *e, enum prologue_opcode code, int alu, int64_t imm)
{
	if (e->len == PROLOGUE_MAX_OPS)
		e->too_long = true;
	else
		e->ops[e->len++] = (struct prologue_op){ .code = code, .alu = alu, .imm = imm };
}

static void start(struct prologue_expr *e, enum prologue_opcode code, int64_t imm)
{
	e->len = 0;
	e->too_long = false;
	append(e, code, 0, imm);
}

void prologue_expr__const(struct prologue_expr *e, uint64_t value)
{
	start(e, PROLOGUE_CONST, value);
}

void prologue_expr__reg(struct prologue_expr *e, const struct pt_reg *reg)
{
	start(e, PROLOGUE_REG, reg->offset);
}

void prologue_expr__probe_addr(struct prologue_expr *e)
{
	start(e, PROLOGUE_PROBE_ADDR, 0);
}

void prologue_expr__load(struct prologue_expr *e, unsigned int bytes, bool user)
{
	append(e, user ? PROLOGUE_LOAD_USER : PROLOGUE_LOAD, 0, bytes);
}

void prologue_expr__cut(struct prologue_expr *e, unsigned int bits, bool is_signed)
{
	const struct prologue_op *last = &e->ops[e->len - 1];

	/* An earlier cut that kept at least as many bits has no effect. */
	if ((last->code == PROLOGUE_CUT || last->code == PROLOGUE_CUT_SIGNED) && last->imm >= bits)
		e->len--;
	append(e, is_signed ? PROLOGUE_CUT_SIGNED : PROLOGUE_CUT, 0, bits);
}

void prologue_expr__alu_imm(struct prologue_expr *e, int alu, int64_t imm)
{
	struct prologue_op *last = &e->ops[e->len - 1];
	bool after_add = last->code == PROLOGUE_ALU_IMM && last->alu == BPF_ADD;

	if (alu == BPF_SUB) {
		alu = BPF_ADD;
		imm = -(uint64_t)imm;
	}
	if (alu == BPF_LSH || alu == BPF_RSH || alu == BPF_ARSH)
		imm &= 63;
	if (!imm && alu != BPF_AND && alu != BPF_MUL)
		return;

	if (alu == BPF_ADD && (after_add || last->code == PROLOGUE_CONST)) {
		last->imm = (uint64_t)last->imm + imm;
		if (after_add && !last->imm)
			e->len--;
	} else if (alu == BPF_RSH && last->code == PROLOGUE_ALU_IMM && last->alu == BPF_RSH &&
		   last->imm + imm < 64) {
		last->imm += imm;
	} else {
		append(e, PROLOGUE_ALU_IMM, alu, imm);
	}
}

void prologue_expr__alu(struct prologue_expr *e, int alu, const struct prologue_expr *right)
{
	int len = right->len;	/* @right may be @e */

	if (len == 1 && right->ops[0].code == PROLOGUE_CONST) {
		prologue_expr__alu_imm(e, alu, right->ops[0].imm);
		return;
	}
	e->too_long |= right->too_long;
	for (int i = 0; i < len; i++)
		append(e, right->ops[i].code, right->ops[i].alu, right->ops[i].imm);
	append(e, PROLOGUE_ALU, alu, 0);
}

bool prologue_expr__uses(const struct prologue_expr *e, enum prologue_opcode code)
{
	for (int i = 0; i < e->len; i++) {
		if (e->ops[i].code == code)
			return true;
	}
	return false;
}

bool prologue_expr__equal(const struct prologue_expr *a, const struct prologue_expr *b)
{
	if (a->len != b->len)
		return false;
	for (int i = 0; i < a->len; i++) {
		if (a->ops[i].code != b->ops[i].code || a->ops[i].alu != b->ops[i].alu ||
		    a->ops[i].imm != b->ops[i].imm)
			return false;
	}
	return true;
}
