/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Attributes of a debugging information entry (DIE). Each is also looked for
 * in the DIE's abstract origin or specification.
 */
#ifndef __PERF_BPF_PROBE_DWARF_DIE_H
#define __PERF_BPF_PROBE_DWARF_DIE_H

#include <dwarf.h>
#include <stdbool.h>
#include <elfutils/libdw.h>

#define die__for_each_child(parent, child) \
	for (int __end = dwarf_child(parent, child); !__end; __end = dwarf_siblingof(child, child))

/* These return false if there is no such attribute, or it has another form. */
bool die__number(Dwarf_Die *die, unsigned int attribute, Dwarf_Word *value);
bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
/* The type of @die, without typedefs and qualifiers. False for void. */
bool die__real_type(Dwarf_Die *die, Dwarf_Die *type);

/* What @die is a concrete copy of, or else @die. */
Dwarf_Die die__origin(Dwarf_Die *die);

bool die__has_storage(Dwarf_Die *variable);
bool die__is_named(Dwarf_Die *die, const char *name);
/* An enumeration is signed if its underlying type is. */
bool die__is_signed(Dwarf_Die *type);

#endif /* __PERF_BPF_PROBE_DWARF_DIE_H */
