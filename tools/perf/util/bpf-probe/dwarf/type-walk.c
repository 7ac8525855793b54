// SPDX-License-Identifier: GPL-2.0
/*
 * Evaluating "var->member[3].field:cast". A cursor holds a type and the storage
 * of an object of that type. A member or an element moves the offset in that
 * storage, and a pointer leads to new storage in memory. Only pointers, and the
 * value at the end, are read.
 */
#include <sys/param.h>

#include "type-walk.h"
#include "variable.h"

static bool is_known(struct cursor *c)
{
	return c->type.kind != C_VOID ||
	       scope__fail(c->scope, "'%s' refers to void, or to a type that is not known",
			   c->name);
}

static bool has_size(struct cursor *c)
{
	c_type__define(c->scope, &c->type);
	return c->type.has_size ||
	       scope__fail(c->scope, "the size of what '%s' refers to is not known", c->name);
}

bool cursor__at_variable(struct cursor *c, struct scope *scope, const char *name,
			 Dwarf_Die *variable)
{
	*c = (struct cursor){ .scope = scope, .name = name };
	c_type__of_die(&c->type, variable);
	return is_known(c) && storage__of_variable(scope, variable, &c->storage);
}

bool cursor__follow(struct cursor *c, bool user)
{
	user |= c->type.to_user;
	c->type.ops->target(&c->type, &c->type);
	return is_known(c) && storage__follow(c->scope, &c->storage, user);
}

static bool take_element(struct cursor *c, long index, bool user)
{
	c->is_element = true;
	if (c->type.kind == C_ARRAY) {
		c->type.ops->target(&c->type, &c->type);
		if (c->type.kind == C_ARRAY && !c->type.has_size)
			return scope__fail(c->scope, "the rows of '%s' vary in length", c->name);
	} else if (!c_type__is_pointer(&c->type)) {
		return scope__fail(c->scope, "'%s' is neither an array nor a pointer", c->name);
	} else if (!cursor__follow(c, user)) {
		return false;
	}
	if (!is_known(c) || !has_size(c))
		return false;
	c->storage.offset += c->type.size * index;
	return true;
}

static bool take_member(struct cursor *c, const struct access_step *step, bool user)
{
	bool arrow = step->kind == ACCESS_ARROW;
	struct c_member member;

	if (arrow && !c_type__is_pointer(&c->type))
		return scope__fail(c->scope, "'%s' is not a pointer, so '->' cannot follow it",
				   c->name);
	if (!arrow && c->type.kind == C_POINTER)
		return scope__fail(c->scope, "'%s' is a pointer: write '->', not '.'", c->name);
	if (c_type__is_pointer(&c->type) && !cursor__follow(c, user))
		return false;
	if (c->type.kind != C_STRUCT)
		return scope__fail(c->scope, "'%s' is not a structure or a union", c->name);
	if (!c_type__define(c->scope, &c->type))
		return scope__fail(c->scope,
				   "the type of '%s' is only declared in this source file: write +OFFSET(%%REG)",
				   c->name);
	if (!c_type__find_member(c->scope, &c->type, step->member, &member))
		return scope__fail(c->scope, "'%s' has no member '%s'", c->name, step->member);

	c->name = step->member;
	c->is_element = false;
	c->type = member.type;
	c->storage.offset += member.offset;
	c->bits = member.bits;
	c->first_bit = member.first_bit;
	if (member.bits > 64)
		return scope__fail(c->scope, "the bitfield '%s' has more than 64 bits", c->name);
	return is_known(c);
}

bool cursor__step(struct cursor *c, const struct access_step *step, bool user)
{
	if (step->kind == ACCESS_INDEX)
		return take_element(c, step->index, user);
	return take_member(c, step, user);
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
	bool is_array = c->type.kind == C_ARRAY;
	bool is_bytes = is_array || c->type.kind == C_STRUCT;
	unsigned int wanted = (cast->container ?: cast->bits ?: 64) / 8;
	uint64_t size;

	if (c->bits) {
		*bits = c->bits;
		return read_bitfield(c, value);
	}
	if (!is_array && !has_size(c))
		return false;
	size = is_array ? wanted : c->type.size;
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

bool cursor__read(struct cursor *c, const struct fetch_type *cast, struct prologue_expr *value,
		  enum fetch_style *style)
{
	static const struct fetch_type no_cast;
	bool is_array = c->type.kind == C_ARRAY;
	unsigned int word_size = c->scope->target.regs->word_size;
	bool sign = c->type.is_signed;
	unsigned int bits = 0;

	if (cast)
		*style = cast->style;
	else if (is_array && c_type__holds_text(&c->type))
		*style = FETCH_STRING;
	else
		*style = sign ? FETCH_SIGNED : FETCH_HEX;

	/* As in C, an array is passed as its address. */
	if (is_array && !(cast && cast->bits))
		return storage__address(c->scope, &c->storage, value);
	if (fetch_style__is_string(*style)) {
		if (!c_type__is_pointer(&c->type))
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
	struct access_step member = { .kind = ACCESS_ARROW, .member = access->variable };
	Dwarf_Die named, variable;
	struct cursor c;
	bool ok;

	if (!scope__find_variable(scope, access->variable, &named))
		return false;
	variable = named;
	ok = scope__find_object(scope, &variable) &&
	     cursor__at_variable(&c, scope, dwarf_diename(&variable), &variable) &&
	     (variable.addr == named.addr || cursor__step(&c, &member, access->user));
	for (int i = 0; ok && i < access->nr_steps; i++)
		ok = cursor__step(&c, &access->steps[i], access->user);
	return ok && cursor__read(&c, access->cast, value, style);
}
