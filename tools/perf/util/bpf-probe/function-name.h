/* SPDX-License-Identifier: GPL-2.0 */
/* The name of a function, or a glob, matched as a filter's 'sym' is, but without a dso. */
#ifndef __PERF_BPF_PROBE_FUNCTION_NAME_H
#define __PERF_BPF_PROBE_FUNCTION_NAME_H

#include <elfutils/libdw.h>

#include "util/sample-filter/names/symbols.h"

/* It points into itself, so it cannot be copied. */
struct function_name {
	const char *identifier;		/* is in the mangled name of any match; or NULL */
	struct filter_value value;
	struct filter_test test;
	struct wanted_symbols wanted;
	struct filter_arena *arena;
};

/* @text has at most FILTER_MAX_TEXT bytes. Without memory, arena->failed says so. */
void function_name__init(struct function_name *name, const char *text, bool glob,
			 struct filter_arena *arena);
void function_name__exit(struct function_name *name);

bool function_name__matches_symbol(struct function_name *name, const char *symbol);
bool function_name__matches_die(struct function_name *name, Dwarf_Die *function);

/* Has a compiler added @suffix to @symbol, as ".cold" in f.cold and f.cold.1? */
bool function_name__has_suffix(const char *symbol, const char *suffix);
/* Returns NULL if @symbol is not mangled. The caller frees the name. */
char *function_name__demangle(const char *symbol);

#endif /* __PERF_BPF_PROBE_FUNCTION_NAME_H */
