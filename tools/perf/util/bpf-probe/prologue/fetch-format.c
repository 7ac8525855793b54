// SPDX-License-Identifier: GPL-2.0
/*
 * Expressions to fetch arguments. The kernel can start from a register, a
 * constant or an offset in the probed file, follow pointers of its own size, and
 * take some bits of the result; it does no other arithmetic.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fetch-arg.h"

static bool is_load(const struct prologue_op *op)
{
	return op->code == PROLOGUE_LOAD || op->code == PROLOGUE_LOAD_USER;
}

static bool is_cut(const struct prologue_op *op)
{
	return op->code == PROLOGUE_CUT || op->code == PROLOGUE_CUT_SIGNED;
}

static bool is_alu_imm(const struct prologue_op *op, int alu)
{
	return op->code == PROLOGUE_ALU_IMM && op->alu == alu;
}

static bool fits(int len)
{
	return len < FETCH_ARG_SIZE;
}

static bool format_reg(char *text, const struct pt_regs_table *regs, int offset)
{
	const struct pt_reg *reg;

	pt_regs_table__for_each(regs, reg) {
		/* s390's kernel has no names for the two halves of the PSW. */
		if (reg->offset == offset && strncmp(reg->name, "psw", 3))
			return fits(snprintf(text, FETCH_ARG_SIZE, "%%%s", reg->name));
	}
	return false;
}

/* The text for the operations from @first up to and including @last. */
static bool format_source(char *text, const struct prologue_op *first,
			  const struct prologue_op *last, const struct fetch_site *site)
{
	const struct pt_regs_table *regs = site->target.regs;
	const struct prologue_op *base;
	char inner[FETCH_ARG_SIZE];
	int64_t offset = 0;

	if (last == first && last->code == PROLOGUE_REG)
		return format_reg(text, regs, last->imm);
	if (last == first && last->code == PROLOGUE_CONST) {
		if (last->imm == (int32_t)last->imm)
			return fits(snprintf(text, FETCH_ARG_SIZE, "\\%" PRId64, last->imm));
		return (regs->slot_size == 8 || last->imm == (uint32_t)last->imm) &&
		       fits(snprintf(text, FETCH_ARG_SIZE, "\\%#" PRIx64, (uint64_t)last->imm));
	}
	if (!is_load(last))
		return false;

	base = last - 1;
	if (is_alu_imm(base, BPF_ADD)) {
		offset = base->imm;
		base--;
	}
	if (base == first && base->code == PROLOGUE_PROBE_ADDR)
		return fits(snprintf(text, FETCH_ARG_SIZE, "@+%" PRId64,
				     (int64_t)(site->file_offset + offset)));

	/* The kernel keeps an offset in an int. */
	if (offset != (int32_t)offset || (is_load(base) && base->imm != regs->slot_size) ||
	    !format_source(inner, first, base, site))
		return false;
	return fits(snprintf(text, FETCH_ARG_SIZE, "%c%s%" PRId64 "(%s)", offset < 0 ? '-' : '+',
			     last->code == PROLOGUE_LOAD_USER && !site->target.uprobe ? "u" : "",
			     offset < 0 ? -offset : offset, inner));
}

static unsigned int type_size_for(unsigned int bits)
{
	unsigned int size = 8;

	while (size < bits)
		size *= 2;
	return size;
}

/* Take the final shift and cuts off @e, and write the type that has their effect. */
static bool format_number_type(char *text, struct prologue_expr *e, enum fetch_style style,
			       const struct pt_regs_table *regs)
{
	unsigned int bits = 0, shift = 0, available = 8 * regs->slot_size, container;
	const struct prologue_op *last = &e->ops[e->len - 1];

	for (; is_cut(last); last--) {
		/* Under a wider cast, the sample holds the value at its own size. */
		if (bits && last->code == PROLOGUE_CUT_SIGNED)
			style = FETCH_SIGNED;
		else if (bits && style == FETCH_SIGNED)
			style = FETCH_UNSIGNED;
		bits = last->imm;
	}
	if (is_alu_imm(last, BPF_RSH)) {
		shift = last->imm;
		last--;
	}
	e->len = last - e->ops + 1;

	if (is_load(last))
		available = 8 * last->imm;
	else if (last->code == PROLOGUE_REG)
		available = 8 * regs->word_size;
	if (shift >= available)
		return false;
	if (!bits || bits > available - shift) {
		if (bits && style == FETCH_SIGNED && last->code != PROLOGUE_CONST)
			style = FETCH_UNSIGNED;
		bits = available - shift;
	}

	container = type_size_for(is_load(last) ? available : shift + bits);
	if (is_load(last) && regs->big_endian)
		shift += container - available;

	if (bits != container)
		sprintf(text, "b%u@%u/%u", bits, shift, container);
	else if (style == FETCH_CHAR && bits == 8)
		sprintf(text, "char");
	else if (style == FETCH_SYMBOL && bits == 8 * regs->slot_size)
		sprintf(text, "symbol");
	else
		sprintf(text, "%c%u", style == FETCH_SIGNED ? 's' :
				      style == FETCH_UNSIGNED ? 'u' : 'x', bits);
	return true;
}

bool fetch_arg__format(char text[FETCH_ARG_SIZE], const struct prologue_expr *e,
		       enum fetch_style style, const struct fetch_site *site)
{
	char source[FETCH_ARG_SIZE], type[FETCH_ARG_SIZE];
	struct prologue_expr copy = *e;

	if (fetch_style__is_string(style)) {
		prologue_expr__load(&copy, 1, false);
		sprintf(type, style == FETCH_USTRING ? "ustring" : "string");
	} else if (!format_number_type(type, &copy, style, site->target.regs)) {
		return false;
	}
	return !copy.too_long && format_source(source, copy.ops, &copy.ops[copy.len - 1], site) &&
	       fits(snprintf(text, FETCH_ARG_SIZE, "%s:%s", source, type));
}
