/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_DWARF_TYPE_WALK_H
#define __PERF_BPF_PROBE_DWARF_TYPE_WALK_H

#include "../prologue/fetch-arg.h"
#include "c-type.h"
#include "storage.h"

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

/* An object on the way to a value, for a caller that takes the steps one by one. */
struct cursor {
	struct scope *scope;
	const char *name;	/* of the last variable or member, for messages */
	struct storage storage;
	struct c_type type;
	bool is_element;	/* the last step was an index */
	unsigned int bits;	/* of a bitfield, else 0 */
	unsigned int first_bit;	/* within its first byte, in the target's bit order */
};

/* The type is set even if the variable's storage is not found. */
bool cursor__at_variable(struct cursor *c, struct scope *scope, const char *name,
			 Dwarf_Die *variable);
/* If a member is not found, @c is left at the structure. */
bool cursor__step(struct cursor *c, const struct access_step *step, bool user);
/* Move from a pointer or a reference to its target. */
bool cursor__follow(struct cursor *c, bool user);
/* The end of scope__access(). @c cannot be used afterwards. */
bool cursor__read(struct cursor *c, const struct fetch_type *cast, struct prologue_expr *value,
		  enum fetch_style *style);

#endif /* __PERF_BPF_PROBE_DWARF_TYPE_WALK_H */
