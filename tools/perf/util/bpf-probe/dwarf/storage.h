/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_STORAGE_H
#define __PERF_BPF_PROBE_DWARF_STORAGE_H

#include "scope.h"

/**
 * struct storage - where an object is kept, and a position in it
 * @in_memory: the whole object is at one address
 * @offset: the position in bytes; callers move it to a member or an element
 * @address: if @in_memory, the address of the object
 * @user: if @in_memory, that address is in user memory even for a kprobe
 * @regs: the registers that hold it, if the calling convention has placed it
 * @attr: otherwise, its DW_AT_const_value or DW_AT_location
 * @ops: for a DW_AT_location, the operators that hold at the site
 * @nr_ops: how many
 * @size: unless @in_memory, the bytes of the whole object
 */
struct storage {
	bool in_memory;
	uint64_t offset;

	struct prologue_expr address;
	bool user;

	const struct pt_reg *regs[2];

	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr_ops;
	uint64_t size;
};

bool storage__of_variable(struct scope *scope, Dwarf_Die *variable, struct storage *storage);
/* Move from the pointer at the position to what it points at. */
bool storage__follow(struct scope *scope, struct storage *storage, bool user);
/* The 1 to 8 bytes at the position, as a number. The bits above them may be anything. */
bool storage__read(struct scope *scope, const struct storage *storage, unsigned int bytes,
		   struct prologue_expr *value);
bool storage__address(struct scope *scope, const struct storage *storage,
		      struct prologue_expr *address);

#endif /* __PERF_BPF_PROBE_DWARF_STORAGE_H */
