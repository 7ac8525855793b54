/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the name of a function to its entries: the addresses at which a probe is hit once
 * for each call. The name is spelled in any way that a filter's 'sym' takes, and is a glob
 * if it has a '*' or a '?'. It may end in @VERSION. "0xADDRESS" names the function there.
 *
 * Aliases are one entry. Each overload and clone (.isra, .constprop, .llvm) is one more. An
 * indirect function has the variant that perf itself gets, or all if perf does not use that
 * file. A PLT stub, a .cold part, a .part.N beside its head and the resolver of an indirect
 * function are none. Only symbol tables are read, so inlined copies are not found.
 */
#ifndef __PERF_BPF_PROBE_FUNCTIONS_H
#define __PERF_BPF_PROBE_FUNCTIONS_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/sample-filter/lang/arena.h"

struct function_entry {
	const char *symbol;	/* as the symbol table has it, less any @VERSION */
	const char *name;	/* for people: demangled, or else @symbol */
	const char *module;	/* of a kernel function in a module, else NULL */
	u64 address;		/* as linked; or in the running kernel, and 0 if that hides it */
	u64 size;		/* 0 if it is not known */
	u64 file_offset;	/* what a uprobe takes; 0 in the kernel */
};

struct function_entries {
	struct function_entry *at;	/* in the order of their addresses */
	int nr;
	bool indirect;		/* the name is that of an indirect function, and no glob */
	u64 offset;		/* the name is an address, this far into the entry */

	/* After an error */
	char error[512];	/* what is wrong */
	char hint[256];		/* what to do about it, or "" */
	bool imported;		/* with -ENOENT: the file calls it, but it is in another */

	struct filter_arena arena;
};

/*
 * These fill in all of @entries, which must be released whatever they return:
 *
 *	0		there is at least one entry
 *	-ENOENT		no symbol has that name, though debug info may know of inlined copies
 *	another errno	the symbols cannot be read, or the function cannot be probed
 *
 * They print no errors, but warn if the entries may miss some calls.
 */
int function_entries__find_in_file(struct function_entries *entries, const char *path,
				   const char *name);
/* @module is the name or path of a loaded module, or NULL for the kernel and all modules. */
int function_entries__find_in_kernel(struct function_entries *entries, const char *module,
				     const char *name);
void function_entries__release(struct function_entries *entries);

#endif /* __PERF_BPF_PROBE_FUNCTIONS_H */
