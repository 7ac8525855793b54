// SPDX-License-Identifier: GPL-2.0
/*
 * The bytes of an object. A compiler may keep it in memory, in a register, as a
 * constant, as an expression that only the debug information computes, or in
 * several such pieces.
 */
#include <sys/param.h>

#include "address.h"
#include "die.h"
#include "expression.h"
#include "storage.h"

static bool has_pieces(const struct storage *storage)
{
	for (size_t i = 0; i < storage->nr_ops; i++) {
		if (storage->ops[i].atom == DW_OP_piece)
			return true;
	}
	return false;
}

static bool is_implicit_pointer(const struct storage *storage)
{
	return storage->nr_ops == 1 && (storage->ops->atom == DW_OP_implicit_pointer ||
					storage->ops->atom == DW_OP_GNU_implicit_pointer);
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
	       scope->at_entry;
}

static bool evaluate(struct scope *scope, Dwarf_Attribute attr, const Dwarf_Op *ops, size_t nr,
		     struct location *location)
{
	if (!scope__evaluate(scope, &attr, ops, nr, location))
		return false;
	if (location->kind == LOCATION_MEMORY && is_in_unbuilt_frame(scope, &location->expr))
		return scope__unbuilt_frame(scope);
	return true;
}

/* Given @storage->attr, find its operators at the site, and the address if there is one. */
static bool locate(struct scope *scope, Dwarf_Die *variable, struct storage *storage)
{
	bool is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
	struct location location;

	if (dwarf_whatattr(&storage->attr) == DW_AT_const_value)
		return true;
	if (!scope__location_ops(scope, &storage->attr, is_parameter, &storage->ops,
				 &storage->nr_ops))
		return false;
	if (has_pieces(storage) || is_implicit_pointer(storage))
		return true;
	if (!evaluate(scope, storage->attr, storage->ops, storage->nr_ops, &location))
		return false;
	storage->in_memory = location.kind == LOCATION_MEMORY;
	if (storage->in_memory)
		storage->address = location.expr;
	return true;
}

static void storage__init(struct storage *storage, Dwarf_Die *variable)
{
	Dwarf_Word size;
	Dwarf_Die type;

	*storage = (struct storage){ .size = 8 };
	if (die__reference(variable, DW_AT_type, &type) && !dwarf_aggregate_size(&type, &size))
		storage->size = size;
}

static bool find_location(Dwarf_Die *variable, Dwarf_Attribute *attr)
{
	return dwarf_attr(variable, DW_AT_location, attr) ||
	       dwarf_attr_integrate(variable, DW_AT_const_value, attr) ||
	       dwarf_attr_integrate(variable, DW_AT_location, attr);
}

static const char *symbol_of(Dwarf_Die *variable)
{
	Dwarf_Attribute mangled;

	if (dwarf_attr_integrate(variable, DW_AT_linkage_name, &mangled))
		return dwarf_formstring(&mangled);
	return dwarf_diename(variable);
}

bool storage__of_variable(struct scope *scope, Dwarf_Die *variable, struct storage *storage)
{
	const char *symbol = symbol_of(variable);
	bool external = symbol && dwarf_hasattr_integrate(variable, DW_AT_external);

	storage__init(storage, variable);
	/*
	 * A copy relocation moves a library's variable into the executable, and
	 * the library's debug information still points at the unused original.
	 */
	storage->in_memory = external && scope__dynamic_symbol(scope, symbol, &storage->address);
	if (storage->in_memory)
		return true;
	if (find_location(variable, &storage->attr))
		return locate(scope, variable, storage);
	storage->in_memory = true;
	return external ? scope__symbol(scope, symbol, &storage->address) :
			  scope__optimised_out(scope);
}

bool storage__follow(struct scope *scope, struct storage *storage, bool user)
{
	struct prologue_expr address;

	/* The pointer is optimised out, but the variable that it points at is known. */
	if (!storage->in_memory && is_implicit_pointer(storage)) {
		uint64_t offset = storage->ops->number2;
		Dwarf_Die target;

		if (dwarf_getlocation_die(&storage->attr, storage->ops, &target))
			return scope__optimised_out(scope);
		storage__init(storage, &target);
		storage->offset = offset;
		if (!find_location(&target, &storage->attr))
			return scope__optimised_out(scope);
		return locate(scope, &target, storage);
	}

	if (!storage__read(scope, storage, scope->target.regs->word_size, &address))
		return false;
	*storage = (struct storage){ .in_memory = true, .address = address, .user = user };
	return true;
}

bool storage__address(struct scope *scope, const struct storage *storage,
		      struct prologue_expr *address)
{
	if (!storage->in_memory)
		return scope__fail(scope, "it is not in memory there, so it has no address");
	*address = storage->address;
	prologue_expr__alu_imm(address, BPF_ADD, storage->offset);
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
			return scope__optimised_out(scope);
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

	/* A value holds the piece in its low bytes. Only a constant can be wider than a word. */
	if (regs->big_endian)
		offset = size - offset - bytes;
	if (offset + bytes > (value->len == 1 && value->ops->code == PROLOGUE_CONST ?
			      sizeof(number) : regs->word_size))
		return scope__fail(scope, "its debug information covers only a part of it");
	prologue_expr__alu_imm(value, BPF_RSH, 8 * offset);
	return true;
}

/*
 * The operators are a series of locations, each followed by a DW_OP_piece with its
 * size, in the order of the object's bytes. Take from each piece what it has of
 * the bytes from @storage->offset on, shift that to its position in the number,
 * and OR the parts together. Pieces that are not needed may be anything.
 */
static bool read_pieces(struct scope *scope, const struct storage *storage, unsigned int bytes,
			struct prologue_expr *value)
{
	uint64_t start = 0, next = storage->offset, end = storage->offset + bytes;
	bool big_endian = scope->target.regs->big_endian;
	const Dwarf_Op *first = storage->ops;

	for (const Dwarf_Op *op = first; next < end && op < storage->ops + storage->nr_ops; op++) {
		if (op->atom != DW_OP_piece)
			continue;
		if (next < start + op->number) {
			unsigned int len = MIN(end, start + op->number) - next;
			unsigned int below = big_endian ? end - next - len : next - storage->offset;
			struct location location;
			struct prologue_expr part;

			if (!evaluate(scope, storage->attr, first, op - first, &location) ||
			    !read_piece(scope, &location, op->number, next - start, len, &part))
				return false;
			if (len < bytes) {
				prologue_expr__cut(&part, 8 * len, false);
				prologue_expr__alu_imm(&part, BPF_LSH, 8 * below);
			}
			if (next == storage->offset)
				*value = part;
			else
				prologue_expr__alu(value, BPF_OR, &part);
			next += len;
		}
		start += op->number;
		first = op + 1;
	}
	return next == end || scope__optimised_out(scope);
}

/* Only little-endian targets pass an object in two registers. */
static bool read_registers(struct scope *scope, const struct storage *storage, unsigned int bytes,
			   struct prologue_expr *value)
{
	unsigned int word = scope->target.regs->word_size;
	struct location location = { .kind = LOCATION_VALUE };
	bool second = storage->offset >= word;
	struct prologue_expr high;

	if (storage->offset + bytes > (storage->regs[1] ? 2 : 1) * word)
		return scope__fail(scope, "it is not all in registers");
	prologue_expr__reg(&location.expr, storage->regs[second]);
	if (second || storage->offset + bytes <= word)
		return read_piece(scope, &location, storage->size, storage->offset % word, bytes,
				  value);

	*value = location.expr;
	prologue_expr__alu_imm(value, BPF_RSH, 8 * storage->offset);
	prologue_expr__reg(&high, storage->regs[1]);
	prologue_expr__alu_imm(&high, BPF_LSH, 8 * (word - storage->offset));
	prologue_expr__alu(value, BPF_OR, &high);
	return true;
}

bool storage__read(struct scope *scope, const struct storage *storage, unsigned int bytes,
		   struct prologue_expr *value)
{
	struct location location;
	bool ok;

	if (storage->in_memory) {
		storage__address(scope, storage, value);
		prologue_expr__load(value, bytes, storage->user);
		return true;
	}
	if (storage->offset > storage->size || bytes > storage->size - storage->offset)
		return scope__fail(scope, "that is past the end of the variable");
	if (storage->regs[0])
		return read_registers(scope, storage, bytes, value);
	if (has_pieces(storage))
		return read_pieces(scope, storage, bytes, value);

	if (storage->ops)
		ok = evaluate(scope, storage->attr, storage->ops, storage->nr_ops, &location);
	else
		ok = evaluate_constant(scope, storage->attr, &location);
	return ok && read_piece(scope, &location, storage->size, storage->offset, bytes, value);
}
