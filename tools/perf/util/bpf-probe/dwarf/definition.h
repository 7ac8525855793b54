/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_DEFINITION_H
#define __PERF_BPF_PROBE_DWARF_DEFINITION_H

#include "scope.h"

/* False, without an error, if no unit defines the type or if the definitions differ. */
bool scope__find_definition(const struct scope *scope, Dwarf_Die *declaration,
			    Dwarf_Die *definition);

#endif /* __PERF_BPF_PROBE_DWARF_DEFINITION_H */
