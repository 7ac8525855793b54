/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_EXPRESSION_H
#define __PERF_BPF_PROBE_DWARF_EXPRESSION_H

#include "scope.h"

/* The result of a DWARF expression that has no DW_OP_piece. */
struct location {
	enum {
		LOCATION_MEMORY,	/* the object is at the address @expr */
		LOCATION_VALUE,		/* it has no address, and its value is @expr */
		LOCATION_BYTES,		/* it is the constant @bytes, in the target's byte order */
	} kind;
	struct prologue_expr expr;
	Dwarf_Block bytes;
};

/* The operators that hold at the site, from the expression or location list @attr. */
bool scope__location_ops(struct scope *scope, Dwarf_Attribute *attr, bool is_parameter,
			 Dwarf_Op **ops, size_t *nr);
/* @ops must have come from @attr, through which libdw finds what they refer to. */
bool scope__evaluate(struct scope *scope, Dwarf_Attribute *attr, const Dwarf_Op *ops, size_t nr,
		     struct location *location);

#endif /* __PERF_BPF_PROBE_DWARF_EXPRESSION_H */
