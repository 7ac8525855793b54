/* SPDX-License-Identifier: GPL-2.0 */
/* Which files a dso test, or the FILE of FILE:SYMBOL, names. */
#ifndef __PERF_SAMPLE_FILTER_FILE_NAMES_H
#define __PERF_SAMPLE_FILTER_FILE_NAMES_H

#include "util/sample-filter/lang/filter.h"

#define FILE_MAX_NAMES	4

/* What one file is called. Any of these may be NULL. */
struct file_names {
	const char *path;			/* as the task that maps it sees it */
	const char *names[FILE_MAX_NAMES];	/* its base name, soname and so on */
};

/* Start with a file's @path, which may end in " (deleted)", and with its base name. */
void file_names__init(struct file_names *names, const char *path, struct filter_arena *arena);
/* @name may be NULL, and must outlast @names. */
void file_names__add(struct file_names *names, const char *name);

/* Fill in value->paths: perf knows a file by its real path, and people by any. */
void filter_value__find_paths(struct filter_value *value, struct filter_arena *arena);
void filter_value__add_path(struct filter_value *value, const char *path, bool glob,
			    struct filter_arena *arena);
bool filter_value__names_file(const struct filter_value *value, const struct file_names *names);

#endif /* __PERF_SAMPLE_FILTER_FILE_NAMES_H */
