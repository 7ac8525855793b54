/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_FRAME_H
#define __PERF_BPF_PROBE_DWARF_FRAME_H

#include "scope.h"

/* The register with the DWARF number @nr, as it is at the site. */
bool scope__register(struct scope *scope, Dwarf_Word nr, struct prologue_expr *value);
/* The same as the base of an address (DW_OP_breg), which differs at a function's entry. */
bool scope__base_register(struct scope *scope, Dwarf_Word nr, struct prologue_expr *value);
/* What DW_OP_fbreg is relative to. */
bool scope__frame_base(struct scope *scope, struct prologue_expr *value);

#endif /* __PERF_BPF_PROBE_DWARF_FRAME_H */
