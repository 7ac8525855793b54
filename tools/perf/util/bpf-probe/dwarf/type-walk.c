// SPDX-License-Identifier: GPL-2.0
/*
 * Evaluating "var->member[3].field:cast". A cursor holds a type and the storage
 * of an object of that type. A member or an element moves the offset in that
 * storage, and a pointer leads to new storage in memory. Only pointers, and the
 * value at the end, are read.
 */
#include <sys/param.h>

#include "die.h"
#include "storage.h"
#include "type-walk.h"
#include "variable.h"

#define MAX_NESTING 32

struct cursor {
	struct scope *scope;
	const char *name;	/* of the last variable or member, for messages */
	struct storage storage;
	Dwarf_Die type;		/* without typedefs and qualifiers */
	int dimension;		/* of an array: how many indices have been given */
	bool is_element;	/* the last step was an index */
	unsigned int bits;	/* of a bitfield, else 0 */
	unsigned int first_bit;	/* within its first byte, in the target's bit order */
};

static bool unknown_type(struct cursor *c)
{
	return scope__fail(c->scope, "'%s' refers to void, or to a type that is not known",
			   c->name);
}

static bool take_type_of(struct cursor *c, Dwarf_Die *die)
{
	c->dimension = 0;
	return die__real_type(die, &c->type) || unknown_type(c);
}

static bool is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

static bool has_members(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

static bool size_of(struct cursor *c, Dwarf_Die *type, Dwarf_Word *size)
{
	return !dwarf_aggregate_size(type, size) ||
	       scope__fail(c->scope, "the size of what '%s' refers to is not known", c->name);
}

static bool follow(struct cursor *c, bool user)
{
	Dwarf_Die pointer = c->type;

	return take_type_of(c, &pointer) && storage__follow(c->scope, &c->storage, user);
}

/*
 * "int a[2][3]" is one array type with a subrange for each dimension. An index
 * steps over an element times the lengths of all later dimensions.
 */
static bool index_array(struct cursor *c, long index)
{
	Dwarf_Die element, range;
	Dwarf_Word stride, count;
	int dimensions = 0;

	if (!die__real_type(&c->type, &element))
		return unknown_type(c);
	if (!size_of(c, &element, &stride))
		return false;
	die__for_each_child(&c->type, &range) {
		if (dwarf_tag(&range) != DW_TAG_subrange_type || dimensions++ <= c->dimension)
			continue;
		if (die__number(&range, DW_AT_count, &count))
			stride *= count;
		else if (die__number(&range, DW_AT_upper_bound, &count))
			stride *= count + 1;
		else
			return scope__fail(c->scope, "the rows of '%s' vary in length", c->name);
	}
	c->storage.offset += stride * index;
	if (++c->dimension >= dimensions) {
		c->type = element;
		c->dimension = 0;
	}
	return true;
}

static bool take_element(struct cursor *c, long index, bool user)
{
	Dwarf_Word size;

	c->is_element = true;
	if (dwarf_tag(&c->type) == DW_TAG_array_type)
		return index_array(c, index);
	if (!is_pointer(&c->type))
		return scope__fail(c->scope, "'%s' is neither an array nor a pointer", c->name);
	if (!follow(c, user) || !size_of(c, &c->type, &size))
		return false;
	c->storage.offset += size * index;
	return true;
}

/* False if it is not a constant, as for a virtual base class. A union's members have none. */
static bool member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;

	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &attr) ||
	    !dwarf_formudata(&attr, offset))
		return true;
	/* DWARF 2 has an expression that adds it to the address of the structure. */
	if (dwarf_getlocation(&attr, &ops, &nr) || nr != 1 || ops->atom != DW_OP_plus_uconst)
		return false;
	*offset = ops->number;
	return true;
}

/* Look through unnamed members and base classes too, adding up their offsets. */
static bool find_member(Dwarf_Die *type, const char *name, Dwarf_Die *member, Dwarf_Word *offset,
			int nesting)
{
	Dwarf_Die child, inner;

	die__for_each_child(type, &child) {
		int tag = dwarf_tag(&child);
		Dwarf_Word own;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration) || !member_offset(&child, &own))
			continue;

		if (die__is_named(&child, name)) {
			*member = child;
			*offset = own;
			return true;
		}
		if (!dwarf_diename(&child) && nesting < MAX_NESTING &&
		    die__real_type(&child, &inner) &&
		    find_member(&inner, name, member, offset, nesting + 1)) {
			*offset += own;
			return true;
		}
	}
	return false;
}

static bool take_bitfield(struct cursor *c, Dwarf_Die *member, Dwarf_Word bits)
{
	Dwarf_Word from_top, unit;
	int64_t position = 0;

	if (die__number(member, DW_AT_data_bit_offset, &from_top)) {
		position = from_top;
	} else if (die__number(member, DW_AT_bit_offset, &from_top)) {
		/* The older form counts from the most significant bit of a storage unit. */
		if (!die__number(member, DW_AT_byte_size, &unit) && !size_of(c, &c->type, &unit))
			return false;
		position = from_top;
		if (!c->scope->target.regs->big_endian)
			position = 8 * unit - from_top - bits;
	}
	if (!bits || bits > 64)
		return scope__fail(c->scope, "the bitfield '%s' has more than 64 bits", c->name);
	c->bits = bits;
	c->first_bit = position & 7;
	c->storage.offset += (position - c->first_bit) / 8;
	return true;
}

static bool take_member(struct cursor *c, const struct access_step *step, bool user)
{
	bool arrow = step->kind == ACCESS_ARROW;
	Dwarf_Word offset, bits;
	Dwarf_Die member;

	if (arrow && !is_pointer(&c->type))
		return scope__fail(c->scope, "'%s' is not a pointer, so '->' cannot follow it",
				   c->name);
	if (!arrow && dwarf_tag(&c->type) == DW_TAG_pointer_type)
		return scope__fail(c->scope, "'%s' is a pointer: write '->', not '.'", c->name);
	if (is_pointer(&c->type) && !follow(c, user))
		return false;
	if (!has_members(&c->type))
		return scope__fail(c->scope, "'%s' is not a structure or a union", c->name);
	if (dwarf_hasattr(&c->type, DW_AT_declaration))
		return scope__fail(c->scope,
				   "the type of '%s' is only declared in this source file: write +OFFSET(%%REG)",
				   c->name);
	if (!find_member(&c->type, step->member, &member, &offset, 0))
		return scope__fail(c->scope, "'%s' has no member '%s'", c->name, step->member);

	c->name = step->member;
	c->is_element = false;
	c->storage.offset += offset;
	return take_type_of(c, &member) &&
	       (!die__number(&member, DW_AT_bit_size, &bits) || take_bitfield(c, &member, bits));
}

/*
 * Read only the bytes that hold some of the field, and shift out the bits @below
 * it. In a packed structure there can be nine bytes, which takes two reads.
 */
static bool read_bitfield(struct cursor *c, struct prologue_expr *value)
{
	bool big_endian = c->scope->target.regs->big_endian;
	unsigned int bytes = (c->first_bit + c->bits + 7) / 8;
	unsigned int below = big_endian ? 8 * bytes - c->first_bit - c->bits : c->first_bit;
	struct prologue_expr ninth, *low = big_endian ? &ninth : value;
	struct prologue_expr *high = big_endian ? value : &ninth;

	if (!storage__read(c->scope, &c->storage, MIN(bytes, 8), value))
		return false;
	if (bytes <= 8) {
		prologue_expr__alu_imm(value, BPF_RSH, below);
		return true;
	}

	c->storage.offset += 8;
	if (!storage__read(c->scope, &c->storage, 1, &ninth))
		return false;
	prologue_expr__cut(&ninth, 8, false);
	prologue_expr__alu_imm(low, BPF_RSH, below);
	prologue_expr__alu_imm(high, BPF_LSH, (big_endian ? 8 : 64) - below);
	prologue_expr__alu(value, BPF_OR, &ninth);
	return true;
}

/* Read the object at its own size, or as little of it as a cast needs; set @bits to match. */
static bool read_number(struct cursor *c, const struct fetch_type *cast,
			struct prologue_expr *value, unsigned int *bits)
{
	bool is_array = dwarf_tag(&c->type) == DW_TAG_array_type;
	bool is_bytes = is_array || has_members(&c->type);
	unsigned int wanted = (cast->container ?: cast->bits ?: 64) / 8;
	Dwarf_Word size = wanted;

	if (c->bits) {
		*bits = c->bits;
		return read_bitfield(c, value);
	}
	if (!is_array && !size_of(c, &c->type, &size))
		return false;
	if (!size)
		return scope__fail(c->scope, "'%s' is empty", c->name);

	/* "buf[4]:u32" takes four bytes of a buffer; "count:u64" only converts a number. */
	if (cast->bits && wanted > size && (is_bytes || c->is_element) && c->storage.in_memory)
		size = wanted;
	if (size > wanted && !is_bytes && c->scope->target.regs->big_endian)
		c->storage.offset += size - wanted;
	*bits = 8 * MIN(size, wanted);
	return storage__read(c->scope, &c->storage, *bits / 8, value);
}

static bool holds_text(struct cursor *c)
{
	Dwarf_Word encoding;
	Dwarf_Die element;

	return die__real_type(&c->type, &element) &&
	       die__number(&element, DW_AT_encoding, &encoding) &&
	       (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char);
}

static bool read_value(struct cursor *c, const struct fetch_type *cast,
		       struct prologue_expr *value, enum fetch_style *style)
{
	static const struct fetch_type no_cast;
	bool is_array = dwarf_tag(&c->type) == DW_TAG_array_type;
	unsigned int word_size = c->scope->target.regs->word_size;
	bool sign = die__is_signed(&c->type);
	unsigned int bits = 0;

	if (cast)
		*style = cast->style;
	else if (is_array && holds_text(c))
		*style = FETCH_STRING;
	else
		*style = sign ? FETCH_SIGNED : FETCH_HEX;

	/* As in C, an array is passed as its address. */
	if (is_array && !(cast && cast->bits))
		return storage__address(c->scope, &c->storage, value);
	if (fetch_style__is_string(*style)) {
		if (!is_pointer(&c->type))
			return scope__fail(c->scope, "a string must be a pointer or an array");
		return storage__read(c->scope, &c->storage, word_size, value);
	}

	if (!read_number(c, cast ?: &no_cast, value, &bits))
		return false;
	/* Widen by the type's own sign first, unless the cast keeps none of those bits. */
	if (!cast || (cast->container ?: cast->bits) > bits)
		prologue_expr__cut(value, bits, sign);
	if (cast) {
		prologue_expr__alu_imm(value, BPF_RSH, cast->shift);
		prologue_expr__cut(value, cast->bits ?: bits, cast->style == FETCH_SIGNED);
	}
	return true;
}

bool scope__access(struct scope *scope, const struct access *access, struct prologue_expr *value,
		   enum fetch_style *style)
{
	struct cursor c = { .scope = scope, .name = access->variable };
	Dwarf_Die variable;
	bool ok;

	ok = scope__find_variable(scope, access->variable, &variable) &&
	     take_type_of(&c, &variable) && storage__of_variable(scope, &variable, &c.storage);
	for (int i = 0; ok && i < access->nr_steps; i++) {
		const struct access_step *step = &access->steps[i];

		if (step->kind == ACCESS_INDEX)
			ok = take_element(&c, step->index, access->user);
		else
			ok = take_member(&c, step, access->user);
	}
	return ok && read_value(&c, access->cast, value, style);
}
