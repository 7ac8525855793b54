/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a test's path to the arguments of a probe. Each file calls only those below it:
 *
 *	values.c	the steps of a path, and the type of the value at its end
 *	value-root.c	where a path starts: argN, retval or a variable
 *	value-entry.c	a parameter at the first instruction of its function
 *	value-list.c	the list of arguments, and how the kernel records each
 *	debug-*.c, kernel-dwarf.c and btf.c: see debug-file.h
 */
#ifndef __PERF_BPF_PROBE_CALL_VALUES_H
#define __PERF_BPF_PROBE_CALL_VALUES_H

#include "util/bpf-probe/dwarf/type-walk.h"
#include "debug-file.h"

struct call_values {
	struct site_debug_file *file;	/* NULL until a path needs debug info */
	struct site_scope site;

	/* The function that holds the site, if its types are known. */
	struct c_function function;
	bool has_types, follows_abi;
	bool contradicts_abi;		/* DWARF has a parameter in another place */

	/* Those that have been wanted, to look at again if the probe moves. */
	const struct filter_test **tests;
	int nr_tests;

	struct list_head kept;		/* what filter.args point at */
	bool warned_of_convention;
};

/* value-root.c. These return as want() does. */
int call_probe__load_types(struct call_probe *probe, struct filter_error *err);
/* Put @c at the start of test->path. This may set probe->skip. */
int call_probe__find_root(struct call_probe *probe, const struct filter_test *test,
			  struct cursor *c, struct filter_error *err);
/* Turn the error of @c's scope into one about @span. Returns -EINVAL. */
int call_probe__fail(const struct call_probe *probe, const struct cursor *c,
		     const struct filter_span *span, struct filter_error *err);

/* value-entry.c */
/* Is it an optimised static function of clang's, which makes no clone to change one? */
bool call_values__may_be_rewritten(struct call_values *v);
bool call_values__contradict_abi(struct call_values *v);
/* The index of a parameter, or -1. */
int call_values__parameter(const struct call_values *v, const char *name);
/* These put @c at the parameter c->name. The second may set probe->skip. */
bool call_values__place_by_abi(const struct call_values *v, struct cursor *c);
bool call_probe__find_at_entry(struct call_probe *probe, Dwarf_Die *variable, struct cursor *c);
/* Is the site after its function's first instruction, and before the body? */
bool call_values__in_prologue(struct call_values *v);

/* value-list.c. An argument replaces any of its name. These return 0 or -ENOMEM. */
int call_probe__add_value(struct call_probe *probe, const char *name,
			  const struct prologue_expr *expr, enum fetch_style style);
int call_probe__add_pointer(struct call_probe *probe, const char *name,
			    const struct prologue_expr *expr);
/* Returns -EEXIST if @name stands for another value already. */
int call_probe__add_constant(struct call_probe *probe, const char *name, int64_t value,
			     bool is_signed);
/* Would the kernel record the number @expr with another sign than it has? */
bool call_probe__loses_sign(const struct call_probe *probe, const struct prologue_expr *expr);
void call_probe__free_list(struct call_probe *probe);

#endif /* __PERF_BPF_PROBE_CALL_VALUES_H */
