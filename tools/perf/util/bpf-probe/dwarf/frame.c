// SPDX-License-Identifier: GPL-2.0
/*
 * Registers, and the stack frame.
 */
#include <limits.h>
#include <stdlib.h>

#include "frame.h"

#define NO_FRAME "it is on the stack, and perf cannot find the frame there"

/*
 * The canonical frame address (CFA) is the stack pointer before the call. The
 * call frame information gives it, at each address, as a register and an offset.
 */
struct cfa_rule {
	Dwarf_Word reg;
	int64_t offset;
	bool indirect;	/* the CFA is stored at that address, as in a realigned stack */
};

bool scope__register(struct scope *scope, Dwarf_Word nr, struct prologue_expr *value)
{
	const struct pt_reg *reg = pt_regs_table__by_dwarf(scope->target.regs, nr);

	if (!reg || nr > UINT_MAX)
		return scope__fail(scope,
				   "it is in a floating-point or vector register (DWARF number %llu), and a probe sees only the general ones",
				   (unsigned long long)nr);
	prologue_expr__reg(value, reg);
	return true;
}

static bool rule_from(Dwarf_CFI *cfi, Dwarf_Addr pc, struct cfa_rule *rule)
{
	Dwarf_Frame *frame;
	bool ok = false;
	Dwarf_Op *op;
	size_t nr;

	if (!cfi || dwarf_cfi_addrframe(cfi, pc, &frame))
		return false;
	if (!dwarf_frame_cfa(frame, &op, &nr) &&
	    (nr == 1 || (nr == 2 && op[1].atom == DW_OP_deref))) {
		bool extended = op->atom == DW_OP_bregx;

		ok = extended || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
		rule->reg = extended ? op->number : (Dwarf_Word)op->atom - DW_OP_breg0;
		rule->offset = extended ? op->number2 : op->number;
		rule->indirect = nr == 2;
	}
	free(frame);
	return ok;
}

static bool rule_at(struct scope *scope, Dwarf_Addr pc, struct cfa_rule *rule)
{
	/* A separate debug file has no .eh_frame, so try that of the probed file too. */
	Dwarf_CFI *own = scope->elf ? dwarf_getcfi_elf(scope->elf) : NULL;
	bool ok = rule_from(scope->eh_frame, pc, rule) ||
		  rule_from(scope->debug_frame, pc, rule) || rule_from(own, pc, rule);

	if (own)
		dwarf_cfi_end(own);
	return ok || scope__fail(scope, NO_FRAME);
}

static bool frame_address(struct scope *scope, struct prologue_expr *value)
{
	struct cfa_rule rule = {};

	if (!rule_at(scope, scope->pc, &rule) || !scope__register(scope, rule.reg, value))
		return false;
	prologue_expr__alu_imm(value, BPF_ADD, rule.offset);
	if (rule.indirect)
		prologue_expr__load(value, scope->target.regs->word_size, false);
	return true;
}

static const Dwarf_Op *frame_base_op(struct scope *scope)
{
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;

	if (!dwarf_attr(scope->subprogram, DW_AT_frame_base, &attr) ||
	    dwarf_getlocation_addr(&attr, scope->pc, &ops, &nr, 1) != 1 || nr != 1)
		return NULL;
	return ops;
}

/*
 * clang names a register as the frame base, and means the value that it has once
 * the frame is built, even at the function's entry. The CFA is the same
 * throughout a function, so if the rule after the function's prologue is
 * "CFA = register + offset", that value is the CFA at the entry, less the offset.
 */
bool scope__base_register(struct scope *scope, Dwarf_Word nr, struct prologue_expr *value)
{
	const Dwarf_Op *base = frame_base_op(scope);
	struct cfa_rule rule = {};

	if (!base || nr > 31 || base->atom != DW_OP_reg0 + nr || !scope->at_entry)
		return scope__register(scope, nr, value);

	if (!rule_at(scope, scope->body_pc, &rule) || !frame_address(scope, value))
		return false;
	if (rule.reg != nr || rule.indirect)
		return scope__fail(scope,
				   "it is on the stack, and the frame is not built yet. "
				   PROBE_A_LATER_LINE);
	prologue_expr__alu_imm(value, BPF_SUB, rule.offset);
	return true;
}

bool scope__frame_base(struct scope *scope, struct prologue_expr *value)
{
	const Dwarf_Op *base = frame_base_op(scope);

	switch (base ? base->atom : 0) {
	case DW_OP_call_frame_cfa:
		return frame_address(scope, value);
	case DW_OP_reg0 ... DW_OP_reg31:
		return scope__base_register(scope, base->atom - DW_OP_reg0, value);
	case DW_OP_breg0 ... DW_OP_breg31:
		if (!scope__register(scope, base->atom - DW_OP_breg0, value))
			return false;
		prologue_expr__alu_imm(value, BPF_ADD, base->number);
		return true;
	default:
		return scope__fail(scope, NO_FRAME);
	}
}
