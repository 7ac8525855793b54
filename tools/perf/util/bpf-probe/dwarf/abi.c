// SPDX-License-Identifier: GPL-2.0
/*
 * The simple part of the calling conventions: scalars, small structures of integers,
 * and on x86-64 and arm64 large structures and long double. Any other parameter may
 * move those after it, so they are not placed.
 */
#include "abi.h"

struct inspection {
	const struct scope *scope;
	int nesting;
};

static int nr_registers(const struct pt_regs_table *regs)
{
	int nr = 0;

	while (nr < PT_REGS_MAX_ARGS && regs->args[nr])
		nr++;
	return nr;
}

static bool is_integer(const struct c_type *type)
{
	return (type->kind == C_INTEGER || type->kind == C_ENUM || c_type__is_pointer(type)) &&
	       type->size && type->size <= 8;
}

/* A float goes to other registers, and an unaligned member sends its structure to the stack. */
static bool is_not_plain(const struct c_member *member, void *priv)
{
	struct inspection inner = *(struct inspection *)priv;
	struct c_type type = member->type;

	while (type.kind == C_ARRAY && inner.nesting++ < C_MAX_NESTING)
		type.ops->target(&type, &type);
	if (type.kind != C_STRUCT)
		return !is_integer(&type) || (!member->bits && member->offset % type.size);
	return member->offset % 8 || inner.nesting++ >= C_MAX_NESTING ||
	       type.ops->members(inner.scope, &type, is_not_plain, &inner);
}

static bool is_plain(const struct scope *scope, const struct c_function *function,
		     const struct c_type *type)
{
	struct inspection inspection = { .scope = scope };

	return type->kind == C_STRUCT && function->is_c && type->size &&
	       !type->ops->members(scope, type, is_not_plain, &inspection);
}

static bool fits_registers(const struct scope *scope, const struct c_function *function,
			   const struct c_type *type)
{
	return type->size <= scope->target.regs->max_struct_arg && is_plain(scope, function, type);
}

static bool is_for(const struct scope *scope, unsigned int machine)
{
	return scope->target.regs == pt_regs_table__find(machine);
}

static bool is_smaller(const struct c_member *member, void *size)
{
	return member->type.size < *(uint64_t *)size;
}

bool abi__is_on_stack(const struct scope *scope, const struct c_type *type)
{
	uint64_t size = type->size;

	/* A structure that is only a vector may go in a register. */
	return is_for(scope, EM_X86_64) && type->kind == C_STRUCT &&
	       size > scope->target.regs->max_struct_arg &&
	       type->ops->members(scope, type, is_smaller, &size);
}

/* How many words come before the arguments, as the address for the result; or -1. */
static int first_position(const struct scope *scope, const struct c_function *function)
{
	const struct c_type *result = &function->result;

	/* arm64 has a register for that address alone. */
	if (result->kind == C_VOID || is_integer(result) || is_for(scope, EM_AARCH64) ||
	    (result->kind == C_FLOAT && (result->size <= 8 || is_for(scope, EM_X86_64))) ||
	    fits_registers(scope, function, result))
		return 0;
	return abi__is_on_stack(scope, result) ? 1 : -1;
}

/* Is it sure that a parameter is not passed in the registers for integers? */
static bool takes_no_register(const struct scope *scope, const struct c_function *function,
			      const struct c_type *type)
{
	if (type->kind == C_FLOAT)
		return is_for(scope, EM_X86_64) || is_for(scope, EM_AARCH64);
	return function->is_c && abi__is_on_stack(scope, type);
}

int abi__position(const struct scope *scope, const struct c_function *function, int parameter)
{
	const struct pt_regs_table *regs = scope->target.regs;
	int position = first_position(scope, function);
	bool stack_is_known = true;
	unsigned int floats = 0;

	for (int i = 0; position >= 0 && i <= parameter && i < function->nr_parameters; i++) {
		const struct c_type *type = &function->parameters[i].type;
		int words = (type->size + regs->word_size - 1) / regs->word_size;

		if (type->kind == C_FLOAT && type->size <= 8 && floats++ < regs->nr_float_args)
			continue;
		if (takes_no_register(scope, function, type)) {
			stack_is_known = false;
			continue;
		}
		/* arm64 passes the address of a copy. */
		if (is_for(scope, EM_AARCH64) && type->size > regs->max_struct_arg &&
		    is_plain(scope, function, type)) {
			position++;
			continue;
		}
		if (is_integer(type)) {
			/* arm aligns a pair of words. i386 has only the stack, and does not. */
			if (words > 1 && nr_registers(regs))
				return -1;
		} else if (!fits_registers(scope, function, type) ||
			   position + words > nr_registers(regs)) {
			return -1;
		}
		if (i == parameter)
			return stack_is_known || position < nr_registers(regs) ? position : -1;
		position += words;
	}
	return -1;
}

void abi__argument(const struct scope *scope, int position, uint64_t size, struct storage *storage)
{
	const struct pt_regs_table *regs = scope->target.regs;
	int64_t slot = position - nr_registers(regs);

	*storage = (struct storage){ .in_memory = slot >= 0, .size = size };
	if (slot < 0) {
		storage->regs[0] = pt_regs_table__by_name(regs, regs->args[position]);
		if (slot < -1)
			storage->regs[1] = pt_regs_table__by_name(regs, regs->args[position + 1]);
		return;
	}
	prologue_expr__reg(&storage->address, pt_regs_table__by_name(regs, regs->sp));
	storage->offset = regs->stack_args + slot * regs->word_size;
	if (regs->big_endian && size < regs->word_size)
		storage->offset += regs->word_size - size;
}

void abi__result(const struct scope *scope, uint64_t size, struct storage *storage)
{
	const struct pt_regs_table *regs = scope->target.regs;

	*storage = (struct storage){ .size = size };
	storage->regs[0] = pt_regs_table__by_name(regs, regs->retval);
	if (regs->retval_high)
		storage->regs[1] = pt_regs_table__by_name(regs, regs->retval_high);
}
