/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up, before recording starts, the names that a filter has. */
#ifndef __PERF_SAMPLE_FILTER_RESOLVE_H
#define __PERF_SAMPLE_FILTER_RESOLVE_H

#include <linux/types.h>

#include "util/sample-filter/plan/plan.h"
#include "elf-files.h"

struct perf_thread_map;
struct target;

/* Where symbols are looked for. Set the members down to @kernel, and zero the rest. */
struct name_scope {
	const char **workload;			/* its argv, or NULL */
	struct target *target;
	struct perf_thread_map *threads;
	bool kernel;				/* some event samples the kernel */

	/* Filled when first needed */
	struct elf_files files;
	bool has_files;
	struct symbol_list kernel_symbols;
	struct filter_arena arena;
};

/* Give each name in @filter its number or its address ranges: see struct filter_value. */
int name_scope__resolve(struct name_scope *scope, struct filter *filter, struct filter_error *err);
void name_scope__exit(struct name_scope *scope);

/* file-search.c: add the files that the workload or the target can be seen to use. */
void name_scope__find_files(struct name_scope *scope);
/* Add the files that a user may mean by @name, which is a glob if @glob. */
void name_scope__find_named(struct name_scope *scope, const char *name, bool glob);

#endif /* __PERF_SAMPLE_FILTER_RESOLVE_H */
