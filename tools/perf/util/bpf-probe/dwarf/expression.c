// SPDX-License-Identifier: GPL-2.0
/*
 * Location lists, and DWARF expressions.
 *
 * A debugger runs a DWARF expression on a stack of numbers. Here registers and
 * memory are not known until the probe is hit, so each entry of the stack is a
 * prologue expression that will compute the number then. That rules out
 * branches. An operator that is not known here is an error, never skipped.
 */
#include "address.h"
#include "die.h"
#include "expression.h"
#include "frame.h"

#define MAX_DEPTH 8

/*
 * A kernel function may start with a call of ftrace, or nops for one, and its
 * location lists only after these. They leave the argument registers alone.
 */
#define MAX_ENTRY_GAP 12

struct evaluator {
	struct scope *scope;
	Dwarf_Attribute *attr;
	struct prologue_expr stack[MAX_DEPTH];
	int depth;
};

static bool is_register(const Dwarf_Op *op, Dwarf_Word *nr)
{
	*nr = op->atom == DW_OP_regx ? op->number : (Dwarf_Word)op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

bool scope__location_ops(struct scope *scope, Dwarf_Attribute *attr, bool is_parameter,
			 Dwarf_Op **ops, size_t *nr)
{
	Dwarf_Addr base, start, end, pc = scope->pc;
	bool found = false, first = true;
	ptrdiff_t next = 0;
	Dwarf_Op *these;
	Dwarf_Word reg;
	size_t count;

	/*
	 * Statements that made no code share an address, and the entry for each
	 * is an empty range there. At the start of a function take the first
	 * entry, which has the argument as it was passed. Elsewhere take the one
	 * that covers the site, or failing that the last empty one.
	 */
	while ((next = dwarf_getlocations(attr, next, &base, &start, &end, &these, &count)) > 0) {
		bool covers = start <= pc && pc < end;
		bool after_gap = first && start > pc && start - pc <= MAX_ENTRY_GAP && count == 1 &&
				 is_register(these, &reg) && !scope->target.uprobe &&
				 is_parameter && scope->at_entry;

		first = false;
		if (!count || !(covers || start == pc || after_gap))
			continue;
		*ops = these;
		*nr = count;
		found = true;
		if (covers || scope->at_function_start)
			break;
	}
	return found || scope__optimised_out(scope);
}

static bool unsupported(struct evaluator *ev, const Dwarf_Op *op)
{
	return scope__fail(ev->scope,
			   "perf cannot evaluate its location there (DWARF operator %#x). Probe another line, or build with less optimisation",
			   op->atom);
}

/* What a register held when the function was called is known only at its entry. */
static bool entry_value(struct evaluator *ev, const Dwarf_Op *op, struct prologue_expr *value)
{
	Dwarf_Attribute inner;
	Dwarf_Word reg;
	Dwarf_Op *ops;
	size_t nr;

	if (!ev->scope->at_entry)
		return scope__optimised_out(ev->scope);
	if (dwarf_getlocation_attr(ev->attr, op, &inner) || dwarf_getlocation(&inner, &ops, &nr) ||
	    nr != 1 || !is_register(ops, &reg))
		return unsupported(ev, op);
	return scope__register(ev->scope, reg, value);
}

static bool offset_by(struct prologue_expr *value, int64_t offset)
{
	prologue_expr__alu_imm(value, BPF_ADD, offset);
	return true;
}

/* Set @value to what @op pushes. Any other operator that gets here is refused. */
static bool produce(struct evaluator *ev, const Dwarf_Op *op, struct prologue_expr *value)
{
	struct scope *scope = ev->scope;
	Dwarf_Attribute attr;
	Dwarf_Addr address;
	unsigned int pick;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		prologue_expr__const(value, op->atom - DW_OP_lit0);
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		prologue_expr__const(value, op->number);
		return true;
	case DW_OP_addr:
		return scope__address(scope, op->number, value);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		if (dwarf_getlocation_attr(ev->attr, op, &attr) || dwarf_formaddr(&attr, &address))
			return unsupported(ev, op);
		return scope__address(scope, address, value);
	case DW_OP_breg0 ... DW_OP_breg31:
		return scope__base_register(scope, op->atom - DW_OP_breg0, value) &&
		       offset_by(value, op->number);
	case DW_OP_bregx:
		return scope__base_register(scope, op->number, value) &&
		       offset_by(value, op->number2);
	case DW_OP_fbreg:
		return scope__frame_base(scope, value) && offset_by(value, op->number);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(ev, op, value);
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		pick = op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over;
		if (pick >= (unsigned int)ev->depth)
			return unsupported(ev, op);
		*value = ev->stack[ev->depth - 1 - pick];
		return true;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
		return scope__optimised_out(scope);
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return scope__fail(scope, "perf cannot find a thread-local variable");
	default:
		return unsupported(ev, op);
	}
}

/*
 * DW_OP_convert gives a value a type, in whose width and sign later operators
 * would have to compute. So allow only conversions to integers, and only at the end.
 */
static bool convert(struct evaluator *ev, const Dwarf_Op *op, const Dwarf_Op *end,
		    struct prologue_expr *top)
{
	Dwarf_Word encoding;
	Dwarf_Die type;
	int size;

	if (op + 1 < end && op[1].atom != op->atom && op[1].atom != DW_OP_stack_value)
		return unsupported(ev, op);
	if (!op->number)
		return true;
	if (dwarf_getlocation_die(ev->attr, op, &type) ||
	    !die__number(&type, DW_AT_encoding, &encoding))
		return unsupported(ev, op);
	size = dwarf_bytesize(&type);
	if (size < 1 || size > 8 || encoding < DW_ATE_signed || encoding > DW_ATE_unsigned_char)
		return unsupported(ev, op);
	prologue_expr__cut(top, 8 * size, die__is_signed(&type));
	return true;
}

/* The BPF operation for a binary operator, or -1. */
static int binary_alu(const Dwarf_Op *op)
{
	static const struct {
		int atom, alu;
	} table[] = {
		{ DW_OP_plus, BPF_ADD }, { DW_OP_minus, BPF_SUB }, { DW_OP_mul, BPF_MUL },
		{ DW_OP_and, BPF_AND }, { DW_OP_or, BPF_OR }, { DW_OP_xor, BPF_XOR },
		{ DW_OP_shl, BPF_LSH }, { DW_OP_shr, BPF_RSH }, { DW_OP_shra, BPF_ARSH },
	};

	for (size_t i = 0; i < sizeof(table) / sizeof(*table); i++) {
		if (table[i].atom == op->atom)
			return table[i].alu;
	}
	return -1;
}

static bool step(struct evaluator *ev, const Dwarf_Op *op, const Dwarf_Op *end)
{
	unsigned int word = ev->scope->target.regs->word_size;
	struct prologue_expr *top = ev->depth ? &ev->stack[ev->depth - 1] : NULL;
	int alu = binary_alu(op);

	if (alu >= 0 && ev->depth >= 2) {
		/*
		 * DWARF computes in the width of an address, and BPF in 64 bits. The
		 * extra bits do no harm until a right shift brings them down.
		 */
		if (word < 8 && (alu == BPF_RSH || alu == BPF_ARSH))
			prologue_expr__cut(top - 1, 8 * word, alu == BPF_ARSH);
		prologue_expr__alu(top - 1, alu, top);
		ev->depth--;
		return true;
	}

	switch (top ? op->atom : 0) {
	case DW_OP_plus_uconst:
		return offset_by(top, op->number);
	case DW_OP_neg:
	case DW_OP_not:
		prologue_expr__alu_imm(top, op->atom == DW_OP_neg ? BPF_MUL : BPF_XOR, -1);
		return true;
	case DW_OP_deref:
		prologue_expr__load(top, word, false);
		return true;
	case DW_OP_deref_size:
		if (!op->number || op->number > word)
			return unsupported(ev, op);
		prologue_expr__load(top, op->number, false);
		return true;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(ev, op, end, top);
	case DW_OP_drop:
		ev->depth--;
		return true;
	default:
		if (ev->depth == MAX_DEPTH)
			return unsupported(ev, op);
		if (!produce(ev, op, &ev->stack[ev->depth]))
			return false;
		ev->depth++;
		return true;
	}
}

bool scope__evaluate(struct scope *scope, Dwarf_Attribute *attr, const Dwarf_Op *ops, size_t nr,
		     struct location *location)
{
	struct evaluator ev = { .scope = scope, .attr = attr };
	const Dwarf_Op *end = ops + nr;
	Dwarf_Word reg;

	if (!nr)
		return scope__optimised_out(scope);
	if (nr == 1 && is_register(ops, &reg)) {
		location->kind = LOCATION_VALUE;
		return scope__register(scope, reg, &location->expr);
	}
	if (nr == 1 && ops->atom == DW_OP_implicit_value) {
		location->kind = LOCATION_BYTES;
		return !dwarf_getlocation_implicit_value(attr, ops, &location->bytes) ||
		       unsupported(&ev, ops);
	}

	location->kind = end[-1].atom == DW_OP_stack_value ? LOCATION_VALUE : LOCATION_MEMORY;
	end -= location->kind == LOCATION_VALUE;
	for (const Dwarf_Op *op = ops; op < end; op++) {
		if (!step(&ev, op, end))
			return false;
	}
	if (!ev.depth)
		return unsupported(&ev, ops);
	location->expr = ev.stack[ev.depth - 1];
	return true;
}
