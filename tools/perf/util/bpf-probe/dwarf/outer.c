// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a name outside a function: in its classes, then in the namespaces around
 * it. Failing that, a variable anywhere else is taken if no other has its name.
 *
 * Where a DIE stands says little. gcc defines the variables of a namespace at the
 * top of the unit, and link-time optimisation mixes the statics of many source
 * files in one unit. So each variable of that name is ranked by its declaration.
 */
#include <string.h>

#include "definition.h"
#include "die.h"
#include "outer.h"

#define MAX_DEPTH 16

/* The scopes around a declaration, from the outermost. */
struct nest {
	Dwarf_Die at[MAX_DEPTH];
	int depth;
};

enum rank { RANK_NONE, RANK_ELSEWHERE, RANK_IN_UNIT, RANK_IN_SCOPE };

struct search {
	struct scope *scope;
	const char *name;
	Dwarf_Die home;		/* the unit of the function's source file */
	struct nest from;

	Dwarf_Die best;
	struct nest best_nest;
	int rank;
	bool ambiguous;
};

static Dwarf_Die declaration_of(Dwarf_Die *die)
{
	Dwarf_Die origin = die__origin(die), declaration;

	return die__reference(&origin, DW_AT_specification, &declaration) ? declaration : origin;
}

/* What an anonymous or an inline namespace declares is visible around it. */
static bool is_transparent(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_namespace &&
	       (!dwarf_diename(die) || dwarf_hasattr(die, DW_AT_export_symbols));
}

static void find_nest(Dwarf_Die *die, struct nest *nest)
{
	Dwarf_Die declaration = declaration_of(die), parent, child;

	nest->depth = 0;
	if (!dwarf_diecu(&declaration, &parent, NULL, NULL))
		return;
	while (nest->depth < MAX_DEPTH) {
		Dwarf_Die holder = declaration;

		die__for_each_child(&parent, &child) {
			if (child.addr > declaration.addr)
				break;
			holder = child;
		}
		if (holder.addr == declaration.addr)
			return;
		parent = holder;
		if (!is_transparent(&parent))
			nest->at[nest->depth++] = parent;
	}
}

static bool encloses(struct nest *outer, struct nest *inner)
{
	for (int i = 0; i < outer->depth; i++) {
		if (i == inner->depth ||
		    !die__is_named(&inner->at[i], dwarf_diename(&outer->at[i]) ?: ""))
			return false;
	}
	return true;
}

static Dwarf_Die home_of(struct scope *scope, Dwarf_Die *die)
{
	Dwarf_Die origin = die__origin(die), unit;

	/* dwz moves what several units share to a partial one. */
	if (!dwarf_diecu(&origin, &unit, NULL, NULL) || dwarf_tag(&unit) == DW_TAG_partial_unit)
		return *scope->unit;
	return unit;
}

static bool is_external(Dwarf_Die *variable)
{
	return dwarf_hasattr_integrate(variable, DW_AT_external);
}

static bool is_the_best(struct search *s, Dwarf_Die *variable, struct nest *nest)
{
	if (declaration_of(variable).addr == declaration_of(&s->best).addr)
		return true;
	return nest->depth == s->best_nest.depth && encloses(nest, &s->best_nest) &&
	       ((is_external(variable) && is_external(&s->best)) ||
		home_of(s->scope, variable).addr == home_of(s->scope, &s->best).addr);
}

/* @entry is @variable, or a using-declaration of it. */
static void consider(struct search *s, Dwarf_Die *entry, Dwarf_Die *variable)
{
	bool at_home = home_of(s->scope, entry).addr == s->home.addr;
	struct nest nest;
	int rank;

	find_nest(entry, &nest);
	/* A static hides an external of the same scope. */
	if ((at_home || is_external(variable)) && encloses(&nest, &s->from))
		rank = RANK_IN_SCOPE + 2 * nest.depth + !is_external(variable);
	else if (at_home || entry->cu == s->scope->unit->cu)
		rank = RANK_IN_UNIT;
	else if (is_external(variable))
		rank = RANK_ELSEWHERE;
	else
		return;

	if (entry != variable)
		find_nest(variable, &nest);
	if (s->rank && is_the_best(s, variable, &nest)) {
		if (!die__has_storage(&s->best))
			s->best = *variable;
	} else if (rank > s->rank) {
		s->best = *variable;
		s->best_nest = nest;
	} else if (rank == s->rank) {
		s->ambiguous = true;
	}
	if (rank > s->rank) {
		s->rank = rank;
		s->ambiguous = false;
	}
}

static void search_in(struct search *s, Dwarf_Die *parent, int depth)
{
	Dwarf_Die child, imported;

	die__for_each_child(parent, &child) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_namespace && depth < MAX_DEPTH)
			search_in(s, &child, depth + 1);
		else if (tag == DW_TAG_variable && die__is_named(&child, s->name))
			consider(s, &child, &child);
		else if (tag == DW_TAG_imported_declaration &&
			 die__reference(&child, DW_AT_import, &imported) &&
			 dwarf_tag(&imported) == DW_TAG_variable &&
			 die__is_named(&imported, s->name))
			consider(s, &child, &imported);
	}
}

/* Could no other unit have a nearer variable than @depth, nor the place of this one? */
static bool is_settled(struct search *s, int depth)
{
	if (s->rank < RANK_IN_SCOPE + 2 * depth)
		return false;
	return die__has_storage(&s->best) || is_external(&s->best) ||
	       s->home.addr == s->scope->unit->addr;
}

static void search_units(struct search *s, int depth)
{
	Dwarf_Die unit, split;
	Dwarf_CU *cu = NULL;
	uint8_t type;

	search_in(s, s->scope->unit, 0);
	if (s->home.addr != s->scope->unit->addr)
		search_in(s, &s->home, 0);
	while (!is_settled(s, depth) &&
	       !dwarf_get_units(s->scope->dwarf, cu, &cu, NULL, &type, &unit, &split))
		search_in(s, type == DW_UT_skeleton && split.cu ? &split : &unit, 0);
}

/* Returns how many members of @class or of its bases the name could mean. */
static int find_member(struct search *s, Dwarf_Die class, Dwarf_Die *member, int depth)
{
	Dwarf_Die child, type;
	int count = 0;

	if (die__reference(&class, DW_AT_signature, &type) ||
	    (dwarf_hasattr(&class, DW_AT_declaration) &&
	     scope__find_definition(s->scope, &class, &type)))
		class = type;
	die__for_each_child(&class, &child) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_member || tag == DW_TAG_variable) &&
		    die__is_named(&child, s->name)) {
			*member = child;
			return 1;
		}
		if (tag != DW_TAG_inheritance && (tag != DW_TAG_member || dwarf_diename(&child)))
			continue;
		if (depth < MAX_DEPTH && count < 2 && die__real_type(&child, &type))
			count += find_member(s, type, member, depth + 1);
	}
	return count;
}

static bool is_class(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_class_type || dwarf_tag(die) == DW_TAG_structure_type ||
	       dwarf_tag(die) == DW_TAG_union_type;
}

/* Its declaration need not give its symbol, so look for the definition. */
static bool define_static_member(struct search *s, Dwarf_Die *member)
{
	find_nest(member, &s->from);
	search_units(s, s->from.depth);
	if (s->rank < RANK_IN_SCOPE + 2 * s->from.depth)
		return dwarf_hasattr(member, DW_AT_linkage_name) || scope__optimised_out(s->scope);
	*member = s->best;
	return true;
}

bool scope__find_outer(struct scope *scope, const char *name, Dwarf_Die *variable)
{
	struct search s = { .scope = scope, .name = name, .home = home_of(scope, scope->function) };
	int members = 0, namespaces = 0;

	find_nest(scope->function, &s.from);
	for (int i = s.from.depth - 1; i >= 0 && !members; i--) {
		if (is_class(&s.from.at[i]))
			members = find_member(&s, s.from.at[i], variable, 0);
		namespaces += dwarf_tag(&s.from.at[i]) == DW_TAG_namespace;
	}
	if (members == 1)
		return !dwarf_hasattr(variable, DW_AT_declaration) || die__has_storage(variable) ||
		       define_static_member(&s, variable);
	if (members)
		return scope__fail(scope, "it is ambiguous, as several base classes have one");

	search_units(&s, namespaces);
	if (s.ambiguous)
		return scope__fail(scope,
				   "it is ambiguous, as several namespaces, classes or source files have one. Probe a function that is in the scope of the one that you mean");
	*variable = s.best;
	return s.rank ||
	       scope__fail(scope, "there is no variable '%s' there; 'perf probe -V' lists them",
			   name);
}
