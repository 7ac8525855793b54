/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_OUTER_H
#define __PERF_BPF_PROBE_DWARF_OUTER_H

#include "scope.h"

/* The part of scope__find_variable() that looks outside the function. */
bool scope__find_outer(struct scope *scope, const char *name, Dwarf_Die *variable);

#endif /* __PERF_BPF_PROBE_DWARF_OUTER_H */
