// SPDX-License-Identifier: GPL-2.0
/*
 * C types from DWARF.
 */
#include <string.h>

#include "c-type.h"
#include "definition.h"
#include "die.h"

/* Not in every dwarf.h */
#define TAG_LLVM_ANNOTATION	0x6000
#define LANG_C_PLUS_PLUS_17	0x2a
#define LANG_C_PLUS_PLUS_20	0x2b
#define LANG_C17		0x2c

static const struct c_type_ops die_type_ops;

static enum c_kind kind_of(Dwarf_Die *die, Dwarf_Word encoding)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		if (encoding == DW_ATE_float)
			return C_FLOAT;
		if (encoding == DW_ATE_boolean || encoding == DW_ATE_UTF ||
		    (encoding >= DW_ATE_signed && encoding <= DW_ATE_unsigned_char))
			return C_INTEGER;
		return C_OTHER;
	case DW_TAG_enumeration_type:
		return C_ENUM;
	case DW_TAG_pointer_type:
		return C_POINTER;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return C_REFERENCE;
	case DW_TAG_array_type:
		return C_ARRAY;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_class_type:
		return C_STRUCT;
	default:
		return C_OTHER;
	}
}

/* clang hangs the kernel's __user on the pointer, as btf_type_tag("user"). */
static bool is_tagged_user(Dwarf_Die *pointer)
{
	Dwarf_Attribute attr;
	Dwarf_Die child;

	die__for_each_child(pointer, &child) {
		const char *tag = dwarf_formstring(dwarf_attr(&child, DW_AT_const_value, &attr));

		if (dwarf_tag(&child) == TAG_LLVM_ANNOTATION && tag && !strcmp(tag, "user"))
			return true;
	}
	return false;
}

static void describe(struct c_type *type, Dwarf_Die die)
{
	Dwarf_Word encoding = 0, size = 0;
	Dwarf_Die in_type_unit;

	if (die__reference(&die, DW_AT_signature, &in_type_unit))
		die = in_type_unit;
	die__number(&die, DW_AT_encoding, &encoding);
	*type = (struct c_type){
		.ops = &die_type_ops,
		.kind = kind_of(&die, encoding),
		.has_size = !dwarf_aggregate_size(&die, &size),
		.is_signed = die__is_signed(&die),
		.is_declaration = dwarf_hasattr(&die, DW_AT_declaration),
		.die = die,
	};
	type->size = size;
	type->is_char = type->kind == C_INTEGER &&
			(encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char);
	type->to_user = type->kind == C_POINTER && is_tagged_user(&die);
}

void c_type__of_die(struct c_type *type, Dwarf_Die *die)
{
	Dwarf_Die real;

	if (die__real_type(die, &real))
		describe(type, real);
	else
		*type = (struct c_type){ .kind = C_VOID };
}

/*
 * "int a[2][3]" is one array type with a subrange for each dimension. Its target
 * is a row, as large as an element times the lengths of all later dimensions.
 */
static void target(const struct c_type *type, struct c_type *result)
{
	struct c_type row = *type;
	int dimensions = 0;
	Dwarf_Word count;
	Dwarf_Die range;

	c_type__of_die(result, &row.die);
	if (row.kind != C_ARRAY || !result->has_size)
		return;

	row.dimension++;
	row.size = result->size;
	row.has_size = true;
	die__for_each_child(&row.die, &range) {
		if (dwarf_tag(&range) != DW_TAG_subrange_type || dimensions++ < row.dimension)
			continue;
		if (die__number(&range, DW_AT_count, &count))
			row.size *= count;
		else if (die__number(&range, DW_AT_upper_bound, &count))
			row.size *= count + 1;
		else
			row.has_size = false;
	}
	if (row.dimension < dimensions)
		*result = row;
}

static void define(const struct scope *scope, struct c_type *type)
{
	Dwarf_Die definition;

	if (scope__find_definition(scope, &type->die, &definition))
		describe(type, definition);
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

static void place_bitfield(const struct scope *scope, Dwarf_Die *die, struct c_member *member)
{
	Dwarf_Word from_top, unit;
	int64_t position = 0;

	if (die__number(die, DW_AT_data_bit_offset, &from_top)) {
		position = from_top;
	} else if (die__number(die, DW_AT_bit_offset, &from_top)) {
		/* The older form counts from the most significant bit of a storage unit. */
		if (!die__number(die, DW_AT_byte_size, &unit))
			unit = member->type.size;
		position = from_top;
		if (!scope->target.regs->big_endian)
			position = 8 * unit - from_top - member->bits;
	}
	member->first_bit = position & 7;
	member->offset += (position - member->first_bit) / 8;
}

static bool members(const struct scope *scope, const struct c_type *type, c_member_visitor visit,
		    void *priv)
{
	Dwarf_Die parent = type->die, child;

	die__for_each_child(&parent, &child) {
		struct c_member member = { .name = dwarf_diename(&child) };
		int tag = dwarf_tag(&child);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration) ||
		    !member_offset(&child, &member.offset))
			continue;
		c_type__of_die(&member.type, &child);
		if (die__number(&child, DW_AT_bit_size, &member.bits))
			place_bitfield(scope, &child, &member);
		if (visit(&member, priv))
			return true;
	}
	return false;
}

static bool constants(const struct c_type *type, c_constant_visitor visit, void *priv)
{
	Dwarf_Die parent = type->die, child;
	Dwarf_Word value;

	die__for_each_child(&parent, &child) {
		if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child) &&
		    die__number(&child, DW_AT_const_value, &value) &&
		    visit(dwarf_diename(&child), value, priv))
			return true;
	}
	return false;
}

static const struct c_type_ops die_type_ops = {
	.target = target,
	.define = define,
	.members = members,
	.constants = constants,
};

bool c_function__of_die(struct c_function *function, Dwarf_Die *subprogram)
{
	Dwarf_Word convention;
	Dwarf_Die unit, child;

	function->nr_parameters = 0;
	c_type__of_die(&function->result, subprogram);
	die__for_each_child(subprogram, &child) {
		struct c_parameter *parameter = &function->parameters[function->nr_parameters];

		/* Leaving out the last parameters does not move the others. */
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack ||
		    function->nr_parameters == C_MAX_PARAMETERS)
			break;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		parameter->name = dwarf_diename(&child);
		c_type__of_die(&parameter->type, &child);
		function->nr_parameters++;
	}

	function->is_c = false;
	if (die__number(subprogram, DW_AT_calling_convention, &convention) &&
	    convention != DW_CC_normal)
		return false;
	switch (dwarf_srclang(dwarf_diecu(subprogram, &unit, NULL, NULL))) {
	case DW_LANG_C:
	case DW_LANG_C89:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case LANG_C17:
		function->is_c = true;
		return true;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case LANG_C_PLUS_PLUS_17:
	case LANG_C_PLUS_PLUS_20:
		return true;
	default:
		return false;
	}
}
