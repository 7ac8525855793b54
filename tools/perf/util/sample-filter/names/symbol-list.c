// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <symbol/kallsyms.h>

#include "symbol-list.h"
#include "util/dso.h"
#include "util/symbol.h"

struct reader {
	struct symbol_list *list;
	struct filter_arena *arena;
};

u32 symbol_list__hash(const char *name)
{
	u32 hash = 0;

	for (; *name && *name != '@' && *name != '('; name++)
		hash = hash * 31 + *name;
	return hash;
}

static int append(const struct reader *r, struct listed_symbol symbol)
{
	struct listed_symbol *at = filter_arena__extend(r->arena, r->list->at, r->list->nr,
							sizeof(symbol));

	if (!at)
		return -1;
	r->list->at = at;
	r->list->at[r->list->nr++] = symbol;
	return 0;
}

static void hash_all(struct symbol_list *list, struct filter_arena *arena)
{
	list->hashes = filter_arena__alloc(arena, list->nr, sizeof(*list->hashes));
	if (!list->hashes)
		list->nr = 0;
	for (int i = 0; i < list->nr; i++)
		list->hashes[i] = symbol_list__hash(list->at[i].name);
}

void symbol_list__from_dso(struct symbol_list *list, struct dso *dso, struct filter_arena *arena)
{
	const struct reader r = { list, arena };

	for (struct symbol *sym = dso__first_symbol(dso); sym; sym = dso__next_symbol(sym))
		append(&r, (struct listed_symbol) {
			.name = sym->name,
			.range = { sym->start, sym->end > sym->start ? sym->end - 1 : sym->start },
			.variable = symbol__type(sym) == STT_OBJECT,
		});
	hash_all(list, arena);
}

static int add_kernel_symbol(void *arg, const char *name, char type, u64 start)
{
	const struct reader *r = arg;
	char *copy, *module;

	/* Names that start with a dollar mark code and data on Arm. */
	if (!start || !strchr("TtWwDdBb", type) || *name == '$')
		return 0;

	copy = filter_arena__strndup(r->arena, name, strlen(name));
	if (!copy)
		return -1;
	module = strchr(copy, '\t');
	if (module)
		*module++ = '\0';

	return append(r, (struct listed_symbol) {
		.name = copy, .module = module ?: DSO__NAME_KALLSYMS, .range.low = start,
		.variable = !kallsyms__is_function(type),
	});
}

static int by_address(const void *a, const void *b)
{
	const struct listed_symbol *x = a, *y = b;

	return (x->range.low > y->range.low) - (x->range.low < y->range.low);
}

void symbol_list__from_kallsyms(struct symbol_list *list, struct filter_arena *arena)
{
	struct reader r = { list, arena };

	kallsyms__parse("/proc/kallsyms", &r, add_kernel_symbol);
	if (list->nr)
		qsort(list->at, list->nr, sizeof(*list->at), by_address);

	/* A symbol runs up to the next; the last of a module, to the end of a page. */
	for (int i = list->nr - 1; i >= 0; i--) {
		struct listed_symbol *symbol = &list->at[i], *next = symbol + 1;

		symbol->range.high = (symbol->range.low + page_size) | (page_size - 1);
		if (i + 1 == list->nr)
			continue;
		if (next->range.low == symbol->range.low)
			symbol->range.high = next->range.high;
		else if (next->range.low <= symbol->range.high ||
			 !strcmp(next->module, symbol->module))
			symbol->range.high = next->range.low - 1;
	}
	hash_all(list, arena);
}
