/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf keeps one name for each function: the demangled form of the alias that it likes
 * best. With symbol_conf.keep_aliases, that symbol also gets a list of the others.
 */
#ifndef __PERF_SAMPLE_FILTER_ALIASES_H
#define __PERF_SAMPLE_FILTER_ALIASES_H

#include <stdbool.h>

struct symbol;

struct symbol_alias {
	struct symbol_alias *next;
	bool ifunc;
	char name[];
};

/* @name is how the symbol table has @sym, whose own name is demangled. */
void symbol__keep_table_name(struct symbol *sym, const char *name);
/* @duplicate is about to be deleted: give its names to @sym. */
void symbol__keep_aliases(struct symbol *sym, struct symbol *duplicate);
void symbol__free_aliases(struct symbol *sym);

/* Has a name been lost for want of memory? */
bool symbol_aliases__incomplete(void);

#endif /* __PERF_SAMPLE_FILTER_ALIASES_H */
