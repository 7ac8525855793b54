/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_TYPE_WALK_H
#define __PERF_BPF_PROBE_DWARF_TYPE_WALK_H

#include "../prologue/fetch-arg.h"
#include "scope.h"

/* ".member", "->member" or "[index]" */
struct access_step {
	enum { ACCESS_DOT, ACCESS_ARROW, ACCESS_INDEX } kind;
	const char *member;
	long index;
};

/* An argument such as "var->member[3].field:u8@user", parsed. */
struct access {
	const char *variable;
	const struct access_step *steps;
	int nr_steps;
	const struct fetch_type *cast;	/* or NULL */
	bool user;			/* its pointers lead to user memory */
};

/* Set @value to what the program is passed, and @style to how a sample should show it. */
bool scope__access(struct scope *scope, const struct access *access, struct prologue_expr *value,
		   enum fetch_style *style);

#endif /* __PERF_BPF_PROBE_DWARF_TYPE_WALK_H */
