// SPDX-License-Identifier: GPL-2.0
/*
 * The definition of a type that a unit only declares. That is so for an opaque
 * structure, and for a C++ class that the compiler describes in one unit only.
 */
#include <stdlib.h>

#include "definition.h"
#include "die.h"

struct search {
	Dwarf_Die *path;	/* the declaration, then the namespaces and classes around it */
	Dwarf_Die found;
	bool has_found, ambiguous;
};

/* "class" and "struct" may name the same type. */
static int tag_of(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_class_type ? DW_TAG_structure_type : dwarf_tag(die);
}

static bool look_alike(Dwarf_Die *a, Dwarf_Die *b)
{
	int line_a = 0, line_b = 0;

	dwarf_decl_line(a, &line_a);
	dwarf_decl_line(b, &line_b);
	return line_a == line_b && dwarf_bytesize(a) == dwarf_bytesize(b);
}

static void search_in(struct search *search, Dwarf_Die *parent, int level)
{
	const char *name = dwarf_diename(&search->path[level]);
	int tag = tag_of(&search->path[level]);
	Dwarf_Die child;

	die__for_each_child(parent, &child) {
		if (!name || tag_of(&child) != tag || !die__is_named(&child, name))
			continue;
		if (level) {
			search_in(search, &child, level - 1);
		} else if (!dwarf_hasattr(&child, DW_AT_declaration)) {
			search->ambiguous |= search->has_found &&
					     !look_alike(&search->found, &child);
			search->found = child;
			search->has_found = true;
		}
	}
}

bool scope__find_definition(const struct scope *scope, Dwarf_Die *declaration,
			    Dwarf_Die *definition)
{
	struct search search = {};
	int depth = dwarf_getscopes_die(declaration, &search.path);
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	/*
	 * Two source files of a C program may each have a structure of this name, so
	 * look at all of them. In vmlinux that would take many seconds.
	 */
	while (depth >= 2 && !(search.has_found && !scope->target.uprobe) &&
	       !dwarf_get_units(scope->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		search_in(&search, &unit, depth - 2);
	free(search.path);
	*definition = search.found;
	return search.has_found && !search.ambiguous;
}
