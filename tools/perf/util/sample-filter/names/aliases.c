// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "aliases.h"
#include "util/symbol.h"

static bool incomplete;

static void add_alias(struct symbol *sym, const char *name, bool ifunc)
{
	struct symbol_alias *alias;

	if (!symbol_conf.keep_aliases)
		return;

	/* An exported function is in two symbol tables. */
	if (!strcmp(sym->name, name) && ifunc == (symbol__type(sym) == STT_GNU_IFUNC))
		return;

	alias = malloc(sizeof(*alias) + strlen(name) + 1);
	if (!alias) {
		incomplete = true;
		return;
	}
	alias->next = sym->aliases;
	alias->ifunc = ifunc;
	strcpy(alias->name, name);
	sym->aliases = alias;
}

void symbol__keep_table_name(struct symbol *sym, const char *name)
{
	add_alias(sym, name, symbol__type(sym) == STT_GNU_IFUNC);
}

void symbol__keep_aliases(struct symbol *sym, struct symbol *duplicate)
{
	struct symbol_alias **end = &duplicate->aliases;

	while (*end)
		end = &(*end)->next;
	*end = sym->aliases;
	sym->aliases = duplicate->aliases;
	duplicate->aliases = NULL;

	add_alias(sym, duplicate->name, symbol__type(duplicate) == STT_GNU_IFUNC);
}

void symbol__free_aliases(struct symbol *sym)
{
	while (sym->aliases) {
		struct symbol_alias *alias = sym->aliases;

		sym->aliases = alias->next;
		free(alias);
	}
}

bool symbol_aliases__incomplete(void)
{
	return incomplete;
}
