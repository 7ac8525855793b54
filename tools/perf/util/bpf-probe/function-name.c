// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "util/dwarf-aux.h"
#include "util/sample-filter/lang/glob.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "function-name.h"

/* From a copy of a function, to its definition, to its declaration, with some to spare. */
#define MAX_DIE_LINKS	8

bool function_name__has_suffix(const char *symbol, const char *suffix)
{
	const char *at = strstr(symbol, suffix);

	return at && (!at[strlen(suffix)] || at[strlen(suffix)] == '.');
}

char *function_name__demangle(const char *symbol)
{
	if (!strstarts(symbol, "_Z") && !strstarts(symbol, "_R") && !strstarts(symbol, "caml"))
		return NULL;
	return dso__demangle_sym(/*dso=*/NULL, /*kmodule=*/0, symbol);
}

/*
 * Demangling is most of the cost of a search in a C++ program. A mangled name has the "work"
 * of app::work as it is, so few need it. That is not so for operators, for the classes in
 * std that have abbreviations, or for the types in a signature.
 */
static const char *last_identifier(const char *text)
{
	const char *last = text;

	if (strstarts(text, "std::") || strstr(text, "operator"))
		return NULL;
	for (; *text; text++) {
		if (*text == ':')
			last = text + 1;
		else if (!isascii(*text) || (!isalnum(*text) && *text != '_'))
			return NULL;
	}
	return last;
}

void function_name__init(struct function_name *name, const char *text, bool glob,
			 struct filter_arena *arena)
{
	/* That is the field which is matched against names, and not against a dso's symbols. */
	static const struct filter_field field = { .type = FILTER_TYPE_INLINE };

	*name = (struct function_name) {
		.identifier = last_identifier(text),
		.value.string = text,
		.value.glob = glob ? filter_long_glob__new(text, arena) : NULL,
		.test = { .field = &field, .values = &name->value, .nr_values = 1 },
		.arena = arena,
	};
	wanted_symbols__add(&name->wanted, &name->test, arena);
}

void function_name__exit(struct function_name *name)
{
	wanted_symbols__exit(&name->wanted);
}

static bool may_match(const struct function_name *name, const char *symbol)
{
	return !name->identifier || strstr(symbol, name->identifier);
}

static bool matches(struct function_name *name, const char *symbol, const char *demangled)
{
	return wanted_symbols__find_inline(&name->wanted, symbol, demangled, name->arena).nr;
}

bool function_name__matches_symbol(struct function_name *name, const char *symbol)
{
	char *demangled;
	bool found;

	if (!may_match(name, symbol))
		return false;
	demangled = function_name__demangle(symbol);
	found = matches(name, symbol, demangled);
	free(demangled);
	return found;
}

static bool is_named_scope(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Only the declaration of a function lies inside its namespace or class. */
static int qualified_name(Dwarf_Die die, struct strbuf *text)
{
	Dwarf_Die *scopes = NULL;
	Dwarf_Attribute link;
	int err = 0;

	for (int i = 0; i < MAX_DIE_LINKS; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &link) ?:
				       dwarf_attr(&die, DW_AT_specification, &link), &die))
			break;
	}
	for (int i = dwarf_getscopes_die(&die, &scopes) - 1; !err && i > 0; i--) {
		if (is_named_scope(&scopes[i]))
			err = strbuf_addf(text, "%s::",
					  dwarf_diename(&scopes[i]) ?: "(anonymous namespace)");
	}
	free(scopes);
	return err ?: strbuf_addf(text, "%s", dwarf_diename(&die) ?: "");
}

bool function_name__matches_die(struct function_name *name, Dwarf_Die *function)
{
	const char *symbol = die_get_linkage_name(function), *plain = dwarf_diename(function);
	struct strbuf qualified = STRBUF_INIT;
	bool found = false;

	if (symbol)
		return function_name__matches_symbol(name, symbol);
	if (!plain || !may_match(name, plain))
		return false;

	/* GCC gives no linkage name to a function that is local to its file. */
	if (qualified_name(*function, &qualified))
		name->arena->failed = true;
	else
		found = matches(name, plain, qualified.buf);
	strbuf_release(&qualified);
	return found;
}
