// SPDX-License-Identifier: GPL-2.0
/*
 * The bytes of an object. A compiler may keep it in memory, in a register, as a
 * constant, as a sum that it never carried out, or in several such pieces.
 */
#include <linux/kernel.h>

#include "scope.h"

static bool has_pieces(const struct place *place)
{
	for (size_t i = 0; i < place->nr_ops; i++) {
		if (place->ops[i].atom == DW_OP_piece)
			return true;
	}
	return false;
}

static bool is_implicit_pointer(const struct place *place)
{
	return place->nr_ops == 1 && (place->ops->atom == DW_OP_implicit_pointer ||
				      place->ops->atom == DW_OP_GNU_implicit_pointer);
}

static bool evaluate_constant(struct scope *scope, Dwarf_Attribute attr, struct location *location)
{
	Dwarf_Word value;

	location->kind = LOCATION_BYTES;
	if (!dwarf_formblock(&attr, &location->bytes))
		return true;

	/* A negative number has a signed form; the forms of fixed size are widened with zeros. */
	if (dwarf_formudata(&attr, &value))
		return scope__fail(scope, "perf cannot evaluate its constant value");
	location->kind = LOCATION_VALUE;
	prologue_expr__const(&location->expr, value);
	return true;
}

/* At a function's first instruction, nothing is below the stack pointer yet. */
static bool is_in_unbuilt_frame(struct scope *scope, const struct prologue_expr *address)
{
	const struct pt_regs_table *regs = scope->target.regs;
	const struct prologue_op *ops = address->ops;

	return address->len == 2 && ops[0].code == PROLOGUE_REG &&
	       ops[0].imm == pt_regs_table__by_name(regs, regs->sp)->offset &&
	       ops[1].code == PROLOGUE_ALU_IMM && ops[1].alu == BPF_ADD && ops[1].imm < 0 &&
	       scope__at_entry(scope);
}

static bool evaluate(struct scope *scope, Dwarf_Attribute attr, const Dwarf_Op *ops, size_t nr,
		     struct location *location)
{
	if (!scope__evaluate(scope, &attr, ops, nr, location))
		return false;
	if (location->kind == LOCATION_MEMORY && is_in_unbuilt_frame(scope, &location->expr))
		return scope__fail(scope,
				   "it is kept on the stack, and at the function's first instruction it is not there yet. Probe a line of the function, as in FUNC:1");
	return true;
}

/* Go on from @place->attr. */
static bool settle(struct scope *scope, Dwarf_Die *variable, struct place *place)
{
	bool is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
	struct location location;

	if (dwarf_whatattr(&place->attr) == DW_AT_const_value)
		return true;
	if (!scope__location_ops(scope, &place->attr, is_parameter, &place->ops, &place->nr_ops))
		return false;
	if (has_pieces(place) || is_implicit_pointer(place))
		return true;
	if (!evaluate(scope, place->attr, place->ops, place->nr_ops, &location))
		return false;
	place->in_memory = location.kind == LOCATION_MEMORY;
	if (place->in_memory)
		place->address = location.expr;
	return true;
}

static void start_place(struct place *place, Dwarf_Die *variable)
{
	Dwarf_Word size;
	Dwarf_Die type;

	*place = (struct place){ .size = 8 };
	if (die_get_type(variable, &type) && !dwarf_aggregate_size(&type, &size))
		place->size = size;
}

static bool find_storage(Dwarf_Die *variable, Dwarf_Attribute *attr)
{
	return dwarf_attr(variable, DW_AT_location, attr) ||
	       dwarf_attr_integrate(variable, DW_AT_const_value, attr) ||
	       dwarf_attr_integrate(variable, DW_AT_location, attr);
}

bool place__of_variable(struct scope *scope, Dwarf_Die *variable, struct place *place)
{
	const char *symbol = die_get_linkage_name(variable) ?: dwarf_diename(variable);
	bool external = symbol && dwarf_hasattr_integrate(variable, DW_AT_external);

	start_place(place, variable);
	/* A library's own copy of a variable is dead if the executable has taken it over. */
	place->in_memory = external && scope__dynamic_symbol(scope, symbol, &place->address);
	if (place->in_memory)
		return true;
	if (find_storage(variable, &place->attr))
		return settle(scope, variable, place);
	place->in_memory = true;
	return external ? scope__symbol(scope, symbol, &place->address) :
			  scope__fail(scope, OPTIMISED_OUT);
}

bool place__follow(struct scope *scope, struct place *place, bool user)
{
	struct prologue_expr address;

	/* The pointer was never made, but what it would point at has a location. */
	if (!place->in_memory && is_implicit_pointer(place)) {
		uint64_t offset = place->ops->number2;
		Dwarf_Die target;

		if (dwarf_getlocation_die(&place->attr, place->ops, &target))
			return scope__fail(scope, OPTIMISED_OUT);
		start_place(place, &target);
		place->offset = offset;
		return find_storage(&target, &place->attr) ? settle(scope, &target, place) :
							     scope__fail(scope, OPTIMISED_OUT);
	}

	if (!place__read(scope, place, scope->target.regs->word_size, &address))
		return false;
	*place = (struct place){ .in_memory = true, .address = address, .user = user };
	return true;
}

bool place__address(struct scope *scope, const struct place *place, struct prologue_expr *address)
{
	if (!place->in_memory)
		return scope__fail(scope, "it is not in memory there, so it has no address");
	*address = place->address;
	prologue_expr__alu_imm(address, BPF_ADD, place->offset);
	return true;
}

/* @bytes at @offset of a piece of @size bytes. */
static bool read_piece(struct scope *scope, const struct location *location, uint64_t size,
		       uint64_t offset, unsigned int bytes, struct prologue_expr *value)
{
	const struct pt_regs_table *regs = scope->target.regs;
	uint64_t number = 0;

	if (location->kind == LOCATION_BYTES) {
		const unsigned char *data = location->bytes.data + offset;

		if (offset + bytes > location->bytes.length)
			return scope__fail(scope, OPTIMISED_OUT);
		for (unsigned int i = 0; i < bytes; i++)
			number = number << 8 | data[regs->big_endian ? i : bytes - 1 - i];
		prologue_expr__const(value, number);
		return true;
	}

	*value = location->expr;
	if (location->kind == LOCATION_MEMORY) {
		prologue_expr__alu_imm(value, BPF_ADD, offset);
		prologue_expr__load(value, bytes, false);
		return true;
	}

	if (regs->big_endian)
		offset = size - offset - bytes;
	if (offset + bytes > (value->len == 1 && value->ops->code == PROLOGUE_CONST ?
			      sizeof(number) : regs->word_size))
		return scope__fail(scope, "its debug information covers only a part of it");
	prologue_expr__alu_imm(value, BPF_RSH, 8 * offset);
	return true;
}

static bool read_pieces(struct scope *scope, const struct place *place, unsigned int bytes,
			struct prologue_expr *value)
{
	uint64_t start = 0, next = place->offset, end = place->offset + bytes;
	const Dwarf_Op *first = place->ops;

	for (const Dwarf_Op *op = first; next < end && op < place->ops + place->nr_ops; op++) {
		if (op->atom != DW_OP_piece)
			continue;
		if (next < start + op->number) {
			unsigned int len = min_t(uint64_t, end, start + op->number) - next;
			unsigned int below = scope->target.regs->big_endian ? end - next - len :
									      next - place->offset;
			struct location location;
			struct prologue_expr part;

			if (!evaluate(scope, place->attr, first, op - first, &location) ||
			    !read_piece(scope, &location, op->number, next - start, len, &part))
				return false;
			if (len < bytes) {
				prologue_expr__cut(&part, 8 * len, false);
				prologue_expr__alu_imm(&part, BPF_LSH, 8 * below);
			}
			if (next == place->offset)
				*value = part;
			else
				prologue_expr__alu(value, BPF_OR, &part);
			next += len;
		}
		start += op->number;
		first = op + 1;
	}
	return next == end || scope__fail(scope, OPTIMISED_OUT);
}

bool place__read(struct scope *scope, const struct place *place, unsigned int bytes,
		 struct prologue_expr *value)
{
	struct location location;

	if (place->in_memory) {
		place__address(scope, place, value);
		prologue_expr__load(value, bytes, place->user);
		return true;
	}
	if (place->offset > place->size || bytes > place->size - place->offset)
		return scope__fail(scope, "that is past the end of the variable");
	if (has_pieces(place))
		return read_pieces(scope, place, bytes, value);

	if (place->ops ? !evaluate(scope, place->attr, place->ops, place->nr_ops, &location) :
			 !evaluate_constant(scope, place->attr, &location))
		return false;
	return read_piece(scope, &location, place->size, place->offset, bytes, value);
}
