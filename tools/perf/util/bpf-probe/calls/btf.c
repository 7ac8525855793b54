// SPDX-License-Identifier: GPL-2.0
/*
 * C types from BTF, for a kprobe where there is no DWARF.
 */
#include <string.h>
#include <bpf/btf.h>

#include "debug-file.h"

static const struct c_type_ops btf_type_ops;

/* Skip typedefs, qualifiers and tags; set @user if one of them is __user. */
static const struct btf_type *peel(const struct btf *btf, uint32_t *id, bool *user)
{
	const struct btf_type *t = btf__type_by_id(btf, *id);

	for (int i = 0; t && i < C_MAX_NESTING && (btf_is_mod(t) || btf_is_typedef(t)); i++) {
		if (btf_is_type_tag(t) && !strcmp(btf__name_by_offset(btf, t->name_off), "user"))
			*user = true;
		*id = t->type;
		t = btf__type_by_id(btf, *id);
	}
	return t;
}

static void describe(struct c_type *type, const struct btf *btf, uint32_t id)
{
	bool user = false;
	const struct btf_type *t = peel(btf, &id, &user);
	int64_t size = btf__resolve_size(btf, id);

	*type = (struct c_type){
		.ops = &btf_type_ops, .btf = btf, .id = id,
		.has_size = size >= 0, .size = size < 0 ? 0 : size,
	};
	switch (t ? btf_kind(t) : BTF_KIND_UNKN) {
	case BTF_KIND_UNKN:
		type->kind = C_VOID;
		break;
	case BTF_KIND_INT:
		type->kind = C_INTEGER;
		type->is_signed = btf_int_encoding(t) & BTF_INT_SIGNED;
		/* pahole never sets BTF_INT_CHAR. */
		type->is_char = size == 1 && !(btf_int_encoding(t) & BTF_INT_BOOL);
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		type->kind = C_ENUM;
		type->is_signed = btf_kflag(t);
		break;
	case BTF_KIND_FLOAT:
		type->kind = C_FLOAT;
		break;
	case BTF_KIND_PTR:
		type->kind = C_POINTER;
		id = t->type;
		peel(btf, &id, &type->to_user);
		break;
	case BTF_KIND_ARRAY:
		type->kind = C_ARRAY;
		break;
	case BTF_KIND_FWD:
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		type->kind = C_STRUCT;
		type->is_declaration = btf_is_fwd(t);
		break;
	default:
		type->kind = C_OTHER;
	}
}

static void target(const struct c_type *type, struct c_type *result)
{
	const struct btf_type *t = btf__type_by_id(type->btf, type->id);

	describe(result, type->btf, btf_is_array(t) ? btf_array(t)->type : t->type);
}

static const char *name_or_null(const struct btf *btf, uint32_t offset)
{
	return offset ? btf__name_by_offset(btf, offset) : NULL;
}

static bool members(const struct scope *scope __maybe_unused, const struct c_type *type,
		    c_member_visitor visit, void *priv)
{
	const struct btf_type *t = btf__type_by_id(type->btf, type->id);

	for (unsigned int i = 0; btf_is_composite(t) && i < btf_vlen(t); i++) {
		uint32_t position = btf_member_bit_offset(t, i);
		struct c_member member = {
			.name = name_or_null(type->btf, btf_members(t)[i].name_off),
			.bits = btf_member_bitfield_size(t, i),
			.offset = position / 8,
			.first_bit = position % 8,
		};

		describe(&member.type, type->btf, btf_members(t)[i].type);
		if (visit(&member, priv))
			return true;
	}
	return false;
}

static bool constants(const struct c_type *type, c_constant_visitor visit, void *priv)
{
	const struct btf_type *t = btf__type_by_id(type->btf, type->id);

	for (unsigned int i = 0; i < btf_vlen(t); i++) {
		uint32_t name = btf_is_enum(t) ? btf_enum(t)[i].name_off :
						 btf_enum64(t)[i].name_off;
		uint64_t value = btf_is_enum(t) ? (uint64_t)btf_enum(t)[i].val :
						  btf_enum64_value(btf_enum64(t) + i);

		if (visit(btf__name_by_offset(type->btf, name), value, priv))
			return true;
	}
	return false;
}

/* Deduplication has already replaced each declaration that has just one definition. */
static const struct c_type_ops btf_type_ops = {
	.target = target,
	.members = members,
	.constants = constants,
};

static const struct btf_type *find_prototype(const struct btf *btf, const char *name)
{
	const struct btf *base = btf__base_btf(btf);
	uint32_t found = 0;

	for (uint32_t id = base ? btf__type_cnt(base) : 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *t = btf__type_by_id(btf, id);

		if (!btf_is_func(t) || strcmp(btf__name_by_offset(btf, t->name_off), name))
			continue;
		if (found && found != t->type)
			return NULL;
		found = t->type;
	}
	return found ? btf__type_by_id(btf, found) : NULL;
}

bool c_function__of_btf(struct c_function *function, const struct btf *btf, const char *name)
{
	const struct btf_type *prototype = find_prototype(btf, name);

	if (!prototype || !btf_is_func_proto(prototype))
		return false;
	function->is_c = true;
	function->nr_parameters = 0;
	describe(&function->result, btf, prototype->type);
	/* "..." has no type. */
	for (unsigned int i = 0; i < btf_vlen(prototype) && i < C_MAX_PARAMETERS &&
	     btf_params(prototype)[i].type; i++) {
		struct c_parameter *parameter = &function->parameters[function->nr_parameters++];

		parameter->name = name_or_null(btf, btf_params(prototype)[i].name_off);
		describe(&parameter->type, btf, btf_params(prototype)[i].type);
	}
	return true;
}
