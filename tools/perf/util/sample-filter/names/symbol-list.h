/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of a file or of the kernel, in a form that thousands of names can be tried on. */
#ifndef __PERF_SAMPLE_FILTER_SYMBOL_LIST_H
#define __PERF_SAMPLE_FILTER_SYMBOL_LIST_H

#include <linux/types.h>

#include "util/sample-filter/plan/ranges.h"

struct dso;

struct listed_symbol {
	const char *name;
	const char *module;		/* in the kernel: [kernel.kallsyms] or [MODULE] */
	struct filter_range range;	/* addresses in the kernel, else offsets in the file */
	bool variable;
};

struct symbol_list {
	struct listed_symbol *at;
	u32 *hashes;			/* symbol_list__hash() of each */
	int nr;
};

/* Without memory the list stays short, and arena->failed says so. It points into @dso. */
void symbol_list__from_dso(struct symbol_list *list, struct dso *dso, struct filter_arena *arena);
/* With the extents that perf report gives them; none if their addresses are hidden. */
void symbol_list__from_kallsyms(struct symbol_list *list, struct filter_arena *arena);

/* It ignores a symbol version and C++ parameters, as matching does. */
u32 symbol_list__hash(const char *name);

#endif /* __PERF_SAMPLE_FILTER_SYMBOL_LIST_H */
