/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_VARIABLE_H
#define __PERF_BPF_PROBE_DWARF_VARIABLE_H

#include "scope.h"

/* In C++, @variable may be a member of the function's class. */
bool scope__find_variable(struct scope *scope, const char *name, Dwarf_Die *variable);
/* If it is one that is not static, replace it by "this", from which the caller steps to it. */
bool scope__find_object(struct scope *scope, Dwarf_Die *variable);
/* Is @variable, which that has found, a parameter or a local that is not static? */
bool scope__is_automatic(struct scope *scope, Dwarf_Die *variable);
/*
 * The names of the parameters in order, then with @locals those of the local
 * variables that have a value at the site. Returns how many, up to @max.
 */
int scope__list_variables(struct scope *scope, bool locals, const char **names, int max);

#endif /* __PERF_BPF_PROBE_DWARF_VARIABLE_H */
