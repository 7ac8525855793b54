/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_ADDRESS_H
#define __PERF_BPF_PROBE_DWARF_ADDRESS_H

#include "scope.h"

/* These set @result to a run-time address: of a link-time @address, or of a symbol. */
bool scope__address(struct scope *scope, Dwarf_Addr address, struct prologue_expr *result);
bool scope__symbol(struct scope *scope, const char *name, struct prologue_expr *result);
/* Set @result, and return true, only if the dynamic linker decides where @name is. */
bool scope__dynamic_symbol(struct scope *scope, const char *name, struct prologue_expr *result);

#endif /* __PERF_BPF_PROBE_DWARF_ADDRESS_H */
