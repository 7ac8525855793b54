/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a variable's name to an expression, at one site.
 *
 * perf's probe finder supplies the site and its scope. Its own account of a
 * variable is made for display: it reads one operator of a location, and fills
 * gaps with a magic number. A program decides by the value, so that is worked
 * out here, exactly or not at all:
 *
 *	variable.c	a name to a DIE
 *	access.c	members, elements, bitfields and casts
 *	place.c		the bytes of an object, wherever its pieces are
 *	location.c	DWARF expressions
 *	frame.c		registers and the stack frame
 *	address.c	link-time addresses to run-time ones
 *	loaded.c	where the kernel and its modules are
 *
 * A function that returns false has left the reason in scope->error.
 */
#ifndef __PERF_BPF_PROBE_SCOPE_H
#define __PERF_BPF_PROBE_SCOPE_H

#include <gelf.h>
#include <linux/compiler.h>

#include "util/bpf-probe/prologue/fetch-arg.h"
#include "util/probe-finder.h"

struct scope {
	struct prologue_target target;
	Elf *elf;			/* the file of a uprobe */
	const char *module;		/* the name or path of a kprobe's module */
	Dwarf_Addr pc;			/* the link-time address of the site */
	struct probe_finder *finder;	/* NULL if there is no need for debug information */
	Dwarf_Die *function;		/* the function of the site, perhaps an inlined one */
	char error[256];
};

/* Where an object, or a part of one, is. */
struct place {
	bool in_memory;
	uint64_t offset;		/* of the part, in bytes */

	/* in_memory */
	struct prologue_expr address;
	bool user;

	/* otherwise: DW_AT_const_value, or DW_AT_location and its entry for the site */
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr_ops;
	uint64_t size;			/* of the whole object */
};

/* What a DWARF expression without DW_OP_piece comes to. */
struct location {
	enum { LOCATION_MEMORY, LOCATION_VALUE, LOCATION_BYTES } kind;
	struct prologue_expr expr;	/* the address, or the value */
	Dwarf_Block bytes;
};

#define for_each_child(parent, child) \
	for (int __end = dwarf_child(parent, child); !__end; __end = dwarf_siblingof(child, child))

#define OPTIMISED_OUT "it is optimised out there. Probe another line ('perf probe -V' lists what each has), or build with less optimisation"
#define PER_CPU "perf cannot find a per-CPU variable"

/* values.c */
bool __printf(2, 3) scope__fail(struct scope *scope, const char *fmt, ...);

/* variable.c */
bool scope__find_variable(struct scope *scope, const char *name, Dwarf_Die *variable);
/* The parameters in order, then any locals that have a value. Returns how many, up to @max. */
int scope__list_variables(struct scope *scope, bool locals, const char **names, int max);

/* access.c */
bool scope__access(struct scope *scope, const struct perf_probe_arg *arg,
		   const struct fetch_type *cast, struct prologue_expr *value,
		   enum fetch_style *style);

/* place.c */
bool place__of_variable(struct scope *scope, Dwarf_Die *variable, struct place *place);
/* Move from a pointer to what it points at. */
bool place__follow(struct scope *scope, struct place *place, bool user);
/* 1 to 8 bytes as a number. Bits above them may be anything. */
bool place__read(struct scope *scope, const struct place *place, unsigned int bytes,
		 struct prologue_expr *value);
bool place__address(struct scope *scope, const struct place *place, struct prologue_expr *address);

/* location.c */
/* The entry of the location or location list @attr that holds at the site. */
bool scope__location_ops(struct scope *scope, Dwarf_Attribute *attr, bool is_parameter,
			 Dwarf_Op **ops, size_t *nr);
bool scope__evaluate(struct scope *scope, Dwarf_Attribute *attr, const Dwarf_Op *ops, size_t nr,
		     struct location *location);
/* Whether no instruction of the real function has run yet. */
bool scope__at_entry(struct scope *scope);

/* frame.c */
bool scope__frame_base(struct scope *scope, struct prologue_expr *value);
/* A register as debug information means it when it is the base of an address. */
bool scope__base_register(struct scope *scope, unsigned int nr, struct prologue_expr *value);
bool scope__register(struct scope *scope, unsigned int nr, struct prologue_expr *value);

/* address.c */
bool scope__address(struct scope *scope, Dwarf_Addr address, struct prologue_expr *result);
bool scope__symbol(struct scope *scope, const char *name, struct prologue_expr *result);
/* Set @result, and return true, only if the dynamic linker decides where @name is. */
bool scope__dynamic_symbol(struct scope *scope, const char *name, struct prologue_expr *result);
/* Convert between the two ways to name a place in a uprobe's file. */
uint64_t elf__file_offset(Elf *elf, uint64_t address);
uint64_t elf__address(Elf *elf, uint64_t file_offset);

/* loaded.c */
bool scope__loaded_symbol(struct scope *scope, const char *name, u64 *address);
/* A section of scope->module. */
bool scope__loaded_section(struct scope *scope, const char *section, u64 *address);

#endif /* __PERF_BPF_PROBE_SCOPE_H */
