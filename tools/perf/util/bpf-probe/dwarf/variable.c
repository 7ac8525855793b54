// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a variable by C's rules of scope. One that the compiler has removed
 * still hides a global of the same name.
 */
#include "die.h"
#include "outer.h"
#include "storage.h"
#include "variable.h"

static bool is_variable(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter;
}

static bool is_block_at(Dwarf_Die *die, Dwarf_Addr pc)
{
	return dwarf_tag(die) == DW_TAG_lexical_block && dwarf_haspc(die, pc) > 0;
}

/* An inlined or cloned function may leave out what its abstract origin declares. */
static Dwarf_Die *origin_of(Dwarf_Die *die, Dwarf_Die *origin)
{
	Dwarf_Attribute attr;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attr), origin);
}

/* A definition is preferred to a declaration. */
static bool find_among_children(Dwarf_Die *parent, const char *name, Dwarf_Die *result)
{
	bool found = false;
	Dwarf_Die child;

	die__for_each_child(parent, &child) {
		if (!is_variable(&child) || !die__is_named(&child, name))
			continue;
		*result = child;
		found = true;
		if (die__has_storage(&child))
			break;
	}
	return found;
}

static bool find_in_block(Dwarf_Die *block, Dwarf_Addr pc, const char *name, Dwarf_Die *result)
{
	Dwarf_Die child, origin;

	die__for_each_child(block, &child) {
		if (is_block_at(&child, pc) && find_in_block(&child, pc, name, result))
			return true;
	}
	return find_among_children(block, name, result) ||
	       (origin_of(block, &origin) && find_among_children(&origin, name, result));
}

bool scope__find_variable(struct scope *scope, const char *name, Dwarf_Die *variable)
{
	return find_in_block(scope->function, scope->pc, name, variable) ||
	       scope__find_outer(scope, name, variable);
}

bool scope__find_object(struct scope *scope, Dwarf_Die *variable)
{
	if (dwarf_tag(variable) != DW_TAG_member || dwarf_hasattr(variable, DW_AT_declaration))
		return true;
	return find_in_block(scope->function, scope->pc, "this", variable) ||
	       scope__fail(scope, "it is a member, and the function has no 'this'");
}

bool scope__is_automatic(struct scope *scope, Dwarf_Die *variable)
{
	Dwarf_Attribute attr;
	Dwarf_Die local;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_hasattr_integrate(variable, DW_AT_external) ||
	    !find_in_block(scope->function, scope->pc, dwarf_diename(variable), &local))
		return false;
	if (dwarf_tag(variable) == DW_TAG_formal_parameter ||
	    !dwarf_attr_integrate(variable, DW_AT_location, &attr) ||
	    dwarf_getlocation(&attr, &ops, &nr) || nr != 1)
		return true;
	return ops->atom != DW_OP_addr && ops->atom != DW_OP_addrx &&
	       ops->atom != DW_OP_GNU_addr_index;
}

struct listing {
	const char **names;
	int count, max;
};

static void list(struct listing *listing, Dwarf_Die *variable)
{
	if (dwarf_diename(variable) && listing->count < listing->max)
		listing->names[listing->count++] = dwarf_diename(variable);
}

static void list_locals(struct scope *scope, Dwarf_Die *block, struct listing *listing)
{
	struct storage storage;
	Dwarf_Die child;

	die__for_each_child(block, &child) {
		if (is_block_at(&child, scope->pc))
			list_locals(scope, &child, listing);
		else if (dwarf_tag(&child) == DW_TAG_variable && die__has_storage(&child) &&
			 storage__of_variable(scope, &child, &storage))
			list(listing, &child);
	}
}

int scope__list_variables(struct scope *scope, bool locals, const char **names, int max)
{
	struct listing listing = { .names = names, .max = max };
	Dwarf_Die declared = die__origin(scope->function), child;

	/* Only the origin has all of the parameters, and in their order. */
	die__for_each_child(&declared, &child) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			list(&listing, &child);
	}
	if (locals)
		list_locals(scope, scope->function, &listing);
	return listing.count;
}
