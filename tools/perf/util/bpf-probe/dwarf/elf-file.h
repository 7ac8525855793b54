/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segments, symbols and relocations of the file that a uprobe is in.
 */
#ifndef __PERF_BPF_PROBE_DWARF_ELF_FILE_H
#define __PERF_BPF_PROBE_DWARF_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* The link-time address of a symbol that the file defines, and that is not thread-local. */
bool elf__find_symbol(Elf *elf, const char *name, uint64_t *address);
/* The link-time address of the slot in the global offset table that points at @name. */
bool elf__find_got_slot(Elf *elf, const char *name, uint64_t *address);

/* Between link-time addresses and file offsets. One that no segment holds is returned as it is. */
uint64_t elf__file_offset(Elf *elf, uint64_t address);
uint64_t elf__address(Elf *elf, uint64_t file_offset);

#endif /* __PERF_BPF_PROBE_DWARF_ELF_FILE_H */
