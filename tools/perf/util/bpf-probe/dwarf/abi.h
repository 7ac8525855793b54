/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the calling convention has the arguments at a function's first instruction,
 * and the result when it returns. A position counts words: first the registers for
 * integer arguments, then the slots on the stack.
 */
#ifndef __PERF_BPF_PROBE_DWARF_ABI_H
#define __PERF_BPF_PROBE_DWARF_ABI_H

#include "c-type.h"
#include "storage.h"

/* The position of a parameter's first word; or -1 if it has none, or if that is not certain. */
int abi__position(const struct scope *scope, const struct c_function *function, int parameter);
/* Is a C structure of this type sure to be passed on the stack? */
bool abi__is_on_stack(const struct scope *scope, const struct c_type *type);
/* These describe an object of @size bytes. */
void abi__argument(const struct scope *scope, int position, uint64_t size, struct storage *storage);
void abi__result(const struct scope *scope, uint64_t size, struct storage *storage);

#endif /* __PERF_BPF_PROBE_DWARF_ABI_H */
