/* SPDX-License-Identifier: GPL-2.0 */
/* One site of an event such as uprobe:FILE:FUNC. Each site is an event of its own. */
#ifndef __PERF_BPF_PROBE_CALL_PROBE_H
#define __PERF_BPF_PROBE_CALL_PROBE_H

#include "util/bpf-probe/prologue/fetch-arg.h"
#include "util/sample-filter/common/probe.h"

struct call_site {
	struct prologue_target target;	/* its registers are NULL if perf has no table for them */
	char *path;		/* of a uprobe: the real path of its file */
	char *module;		/* of a kprobe in a module: that module's name */
	char *symbol;		/* the function that holds the site, as the symbol table has it */
	char *label;		/* what messages call the site */
	u64 address;		/* as linked for a uprobe; in the running kernel for a kprobe */
	u64 offset;		/* from the start of @symbol */
	/* For a site that perf probe's finder gave: the DIE of the scope there. Else 0. */
	u64 scope_die;
};

struct call_probe {
	struct filter_probe filter;
	struct call_site site;

	/* From want(), for commit() */
	char (*fetch_args)[FETCH_ARG_SIZE];	/* for each of filter.args; "" if there is none */
	/* The values are valid this far past the site, after a function's prologue. */
	u64 skip;
	struct call_values *values;		/* private to values.c */
};

/* values.c */
int call_probe__want(struct filter_probe *probe, const struct filter_test *test,
		     struct filter_error *err);
/* Warn if the function also has inlined copies, where that is cheap to find out. */
void call_probe__warn_of_inlines(struct call_probe *probe);
/* After commit(): close the debug info. filter.args stay. */
void call_probe__close_values(struct call_probe *probe);
void call_probe__free_values(struct call_probe *probe);

#endif /* __PERF_BPF_PROBE_CALL_PROBE_H */
