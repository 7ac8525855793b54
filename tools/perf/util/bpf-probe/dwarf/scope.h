/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a variable's name to a prologue expression for its value, at one probe site.
 *
 * perf's probe finder supplies the site. Its own description of a variable is
 * meant for display: it reads one operator of a location, and puts a magic
 * number where a site has none. A BPF program decides by the value, so here it
 * is either computed exactly or refused. Each file calls only those below it:
 *
 *	type-walk.c	members, elements, bitfields and casts
 *	abi.c		where the calling convention has an argument
 *	c-type.c	the members and constants of a type
 *	die-type.c	a DIE to a type
 *	variable.c	a name to a DIE
 *	outer.c		the same for a name that is not the function's own
 *	definition.c	a declared type to its definition in another unit
 *	storage.c	the bytes of an object, wherever its pieces are
 *	expression.c	location lists and DWARF expressions
 *	frame.c		registers and the stack frame
 *	address.c	link-time addresses and symbols to run-time addresses
 *	elf-file.c	segments, symbols and relocations of a uprobe's file
 *	die.c		attributes of a DIE
 *
 * This folder uses libdw and libelf, and nothing else of perf but ../prologue/.
 * Unless its comment says otherwise, a function that takes a scope and returns
 * false has left the reason in scope->error. In those messages, "it" is the
 * variable and "there" is the site.
 */
#ifndef __PERF_BPF_PROBE_DWARF_SCOPE_H
#define __PERF_BPF_PROBE_DWARF_SCOPE_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "../prologue/expr.h"

struct scope;

/* Where the running kernel has loaded things. These report errors with scope__fail(). */
struct kernel_addresses {
	bool (*symbol)(struct scope *scope, const char *name, uint64_t *address);
	/* A section of scope->module. */
	bool (*section)(struct scope *scope, const char *name, uint64_t *address);
};

/**
 * struct scope - a probe site, and what is visible from it
 * @target: the kind of probe
 * @pc: the link-time address of the site
 * @elf: for a uprobe, the probed file
 * @module: for a kprobe in a module, its name or path
 * @kernel: for a kprobe
 * @dwarf: the debug information. Without it, the members from here to
 *	@body_pc are zero, and only symbols can be looked up
 * @debug_file: the file that @dwarf was read from, for its symbol table
 * @bias: what libdwfl adds to the addresses of @dwarf
 * @eh_frame: the call frame information in that file's .eh_frame, or NULL
 * @debug_frame: the same for .debug_frame
 * @unit: the compilation unit of the site
 * @subprogram: the out-of-line function that contains the site, and owns the frame
 * @function: the function whose variables are meant: @subprogram, or one inlined in it
 * @at_entry: @pc is the first instruction of @subprogram
 * @at_function_start: @pc is the first instruction of @function
 * @body_pc: if @at_entry, the first address at which @subprogram has built its frame
 * @error: why the last call failed
 * @unbuilt_frame: it did so because the variable is not on the stack yet
 */
struct scope {
	struct prologue_target target;
	Dwarf_Addr pc;
	Elf *elf;
	const char *module;
	const struct kernel_addresses *kernel;

	Dwarf *dwarf;
	Dwfl_Module *debug_file;
	Dwarf_Addr bias;
	Dwarf_CFI *eh_frame, *debug_frame;
	Dwarf_Die *unit, *subprogram, *function;
	bool at_entry, at_function_start;
	Dwarf_Addr body_pc;

	char error[256];
	bool unbuilt_frame;
};

/* The advice for a variable that has no value yet. The first line may be only a brace. */
#define PROBE_A_LATER_LINE "Probe a later line, as FUNC:LINE ('perf probe -L FUNC' numbers them)"

/* These set scope->error and return false. */
__attribute__((format(printf, 2, 3)))
bool scope__fail(struct scope *scope, const char *fmt, ...);
bool scope__optimised_out(struct scope *scope);
bool scope__unbuilt_frame(struct scope *scope);
bool scope__per_cpu(struct scope *scope);

#endif /* __PERF_BPF_PROBE_DWARF_SCOPE_H */
