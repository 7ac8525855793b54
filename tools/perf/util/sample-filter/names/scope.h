/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Before recording starts: the files that the target can be seen to use. They are a hint,
 * with which perf catches a misspelt name and lets the kernel drop samples. A sample in
 * any other file is passed on to the evaluator.
 */
#ifndef __PERF_SAMPLE_FILTER_SCOPE_H
#define __PERF_SAMPLE_FILTER_SCOPE_H

#include "resolver.h"

struct perf_thread_map;
struct target;

/* Set the members down to @kernel, and zero the rest. */
struct name_scope {
	struct name_resolver *resolver;		/* it holds the files */
	const char **workload;			/* its argv, or NULL */
	struct target *target;
	struct perf_thread_map *threads;
	struct machine *kernel;			/* NULL if no event samples the kernel */

	bool has_files;
	struct {
		struct dso *dso;
		struct symbol_matches matches;
	} *jit_maps;				/* of the target's processes */
	int nr_jit_maps;
};

#define name_scope__for_each_file(scope, file) \
	for ((file) = (scope)->resolver->mapped.files.first; (file); (file) = (file)->next)

/* check.c: refuse a name that does not exist, and give users, groups and cgroups their numbers. */
int name_scope__check(struct name_scope *scope, struct filter *filter, struct filter_error *err);
/* index.c: then give their areas to the tests that the kernel may decide in part. */
void name_scope__index(struct name_scope *scope, struct filter *filter);
/* index-cgroups.c: that, for a test on the path of a cgroup. */
void known_cgroups__index(struct known_cgroups *cgroups, struct filter_test *test,
			  struct filter_arena *arena);

/* file-search.c: add the files of the workload or the target, the first time. */
void name_scope__find_files(struct name_scope *scope);
/* Add the files that a user may mean by @name. */
void name_scope__find_named(struct name_scope *scope, const char *name);
void name_scope__exit(struct name_scope *scope);

#endif /* __PERF_SAMPLE_FILTER_SCOPE_H */
