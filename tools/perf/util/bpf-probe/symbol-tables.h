/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions in the symbol tables of a file, or in kallsyms, one at a time. dso__load()
 * would demangle, copy and sort them all, which takes longer than the rest of adding a probe.
 */
#ifndef __PERF_BPF_PROBE_SYMBOL_TABLES_H
#define __PERF_BPF_PROBE_SYMBOL_TABLES_H

#include <limits.h>
#include <stdbool.h>
#include <linux/types.h>

#include "util/symsrc.h"

enum table_symbol_kind {
	TABLE_SYMBOL_FUNCTION,
	TABLE_SYMBOL_LABEL,	/* it has no type, as is common in assembly */
	TABLE_SYMBOL_IFUNC,	/* its address is that of the resolver */
	TABLE_SYMBOL_IMPORT,
};

/* Its strings last only for the call that is given it. */
struct table_symbol {
	enum table_symbol_kind kind;
	const char *name;
	const char *module;	/* or NULL */
	u64 address, size;
	int dynamic_index;	/* in .dynsym, or 0 */
	bool thumb;
};

typedef void (*table_symbol_fn)(void *priv, const struct table_symbol *sym);

/* All zeros stands for the running kernel and all its modules. */
struct symbol_tables {
	char module[NAME_MAX];	/* only this one */
	struct symsrc file;
	struct symsrc debug;	/* has the .symtab that was stripped from @file */
	bool has_file, has_debug;
};

/* Returns -ENOEXEC if @path is no ELF program or library, or another negative errno. */
int symbol_tables__open(struct symbol_tables *tables, const char *path);
void symbol_tables__close(struct symbol_tables *tables);

/* A symbol that is in two tables is given twice. Returns 0 or a negative errno. */
int symbol_tables__for_each(struct symbol_tables *tables, table_symbol_fn fn, void *priv);

/* Are only the exported functions left? */
bool symbol_tables__are_stripped(const struct symbol_tables *tables);
/* Returns false if the file has no code at @address. */
bool symbol_tables__code_offset(struct symbol_tables *tables, u64 address, u64 *offset);
/* The version with which the file exports @sym, such as "GLIBC_2.34", or "". */
const char *symbol_tables__version_of(struct symbol_tables *tables, const struct table_symbol *sym);
/* The library that the version of the import @name asks for, or NULL. */
const char *symbol_tables__library_of(struct symbol_tables *tables, const char *name);

#endif /* __PERF_BPF_PROBE_SYMBOL_TABLES_H */
