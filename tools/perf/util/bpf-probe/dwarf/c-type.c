// SPDX-License-Identifier: GPL-2.0
/*
 * Looking up members and constants by C's rules.
 */
#include <string.h>

#include "c-type.h"

bool c_type__define(const struct scope *scope, struct c_type *type)
{
	if (type->is_declaration && type->ops->define)
		type->ops->define(scope, type);
	return !type->is_declaration;
}

bool c_type__holds_text(const struct c_type *type)
{
	struct c_type target;

	if (type->kind != C_POINTER && type->kind != C_ARRAY)
		return false;
	type->ops->target(type, &target);
	return target.is_char;
}

struct member_walk {
	const struct scope *scope;
	c_member_visitor visit;
	void *priv;
	uint64_t offset;
	int nesting;
};

static bool walk_members(struct member_walk *walk, const struct c_type *type);

static bool visit_named(const struct c_member *member, void *priv)
{
	const struct member_walk *walk = priv;
	struct c_member moved = *member;

	moved.offset += walk->offset;
	return member->name && walk->visit(&moved, walk->priv);
}

static bool enter_unnamed(const struct c_member *member, void *priv)
{
	struct member_walk inner = *(struct member_walk *)priv;
	struct c_type type = member->type;

	inner.offset += member->offset;
	return !member->name && type.kind == C_STRUCT && inner.nesting++ < C_MAX_NESTING &&
	       c_type__define(inner.scope, &type) && walk_members(&inner, &type);
}

static bool walk_members(struct member_walk *walk, const struct c_type *type)
{
	return type->ops->members(walk->scope, type, visit_named, walk) ||
	       type->ops->members(walk->scope, type, enter_unnamed, walk);
}

bool c_type__members(const struct scope *scope, const struct c_type *type, c_member_visitor visit,
		     void *priv)
{
	struct member_walk walk = { .scope = scope, .visit = visit, .priv = priv };

	return walk_members(&walk, type);
}

static bool take_if_named(const struct c_member *member, void *priv)
{
	struct c_member *wanted = priv;

	if (strcmp(member->name, wanted->name))
		return false;
	*wanted = *member;
	return true;
}

bool c_type__find_member(const struct scope *scope, const struct c_type *type, const char *name,
			 struct c_member *member)
{
	member->name = name;
	return c_type__members(scope, type, take_if_named, member);
}

struct constant {
	const char *name;
	uint64_t value;
};

static bool take_constant(const char *name, uint64_t value, void *priv)
{
	struct constant *wanted = priv;

	wanted->value = value;
	return !strcmp(name, wanted->name);
}

bool c_type__find_constant(const struct c_type *type, const char *name, int64_t *value)
{
	int spare = type->size && type->size < 8 ? 64 - 8 * type->size : 0;
	struct constant wanted = { .name = name };

	if (!type->ops->constants(type, take_constant, &wanted))
		return false;
	if (type->is_signed)
		*value = (int64_t)(wanted.value << spare) >> spare;
	else
		*value = wanted.value << spare >> spare;
	return true;
}
