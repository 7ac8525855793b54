// SPDX-License-Identifier: GPL-2.0
/* The kernel's symbols, with the extents that perf report gives them. */
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <symbol/kallsyms.h>

#include "names.h"
#include "util/dso.h"

static int add_symbol(void *arg, const char *name, char type, u64 start)
{
	struct name_scope *scope = arg;
	struct kernel_symbol *symbols;
	char *copy, *module;

	/* Names that start with a dollar mark code and data on Arm. */
	if (!start || !strchr("TtWwDdBb", type) || *name == '$')
		return 0;

	copy = filter_arena__strndup(&scope->arena, name, strlen(name));
	symbols = filter_arena__extend(&scope->arena, scope->kernel_symbols,
				       scope->nr_kernel_symbols, sizeof(*symbols));
	if (!copy || !symbols)
		return -1;

	module = strchr(copy, '\t');
	if (module)
		*module++ = '\0';
	scope->kernel_symbols = symbols;
	symbols[scope->nr_kernel_symbols++] = (struct kernel_symbol) {
		start, copy, module ?: DSO__NAME_KALLSYMS
	};
	return 0;
}

static int by_address(const void *a, const void *b)
{
	const struct kernel_symbol *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

int name_scope__read_kallsyms(struct name_scope *scope)
{
	if (!scope->kernel_symbols) {
		kallsyms__parse("/proc/kallsyms", scope, add_symbol);
		if (scope->kernel_symbols)
			qsort(scope->kernel_symbols, scope->nr_kernel_symbols,
			      sizeof(*scope->kernel_symbols), by_address);
	}
	return scope->nr_kernel_symbols;
}

/* A symbol runs up to the next; the last of the kernel or of a module, to the end of a page. */
struct filter_range name_scope__kernel_range(const struct name_scope *scope, int index)
{
	const struct kernel_symbol *symbol = &scope->kernel_symbols[index], *next = symbol;
	const struct kernel_symbol *end = scope->kernel_symbols + scope->nr_kernel_symbols;
	u64 last = (symbol->start + page_size) | (page_size - 1);

	while (next < end && next->start == symbol->start)
		next++;
	if (next < end && (!strcmp(next->dso, symbol->dso) || next->start <= last))
		last = next->start - 1;
	return (struct filter_range) { symbol->start, last };
}
