/* SPDX-License-Identifier: GPL-2.0 */
/* Programs and libraries in which a filter's symbols are looked for. */
#ifndef __PERF_SAMPLE_FILTER_ELF_FILES_H
#define __PERF_SAMPLE_FILTER_ELF_FILES_H

#include <linux/types.h>

#include "util/sample-filter/plan/plan.h"
#include "symbol-list.h"

struct map;

struct elf_segment {
	u64 offset, address, file_size, memory_size;
	bool code;
};

struct elf_file {
	struct elf_file *next;
	const char *path;	/* without links, as its task sees it */
	const char *name;	/* its base name */
	const char *link_name;	/* the base name of the path that it was found under */
	const char *open_path;	/* for perf, which may be in another mount namespace */
	u64 id;			/* filter_file_id() */

	bool executable;	/* it runs as a task's executable, and in no other way */
	struct elf_segment *segments;
	int nr_segments;
	const char **needed;	/* libraries */
	int nr_needed;
	const char *run_path;	/* or NULL */

	/* file-search.c has looked for its libraries, and for the names that are in it. */
	bool followed, scanned;
	struct map *map;	/* with its symbols, once they are read */
	struct symbol_list symbols;
};

struct elf_files {
	struct elf_file *first, *last;
	struct filter_arena arena;
};

/*
 * The file at @path, which is added if it is new; NULL if that is no program or
 * library. @root is "", or where perf finds the root of the task that maps it.
 */
struct elf_file *elf_files__get(struct elf_files *files, const char *root, const char *path);
void elf_files__add_vdso(struct elf_files *files);
void elf_files__exit(struct elf_files *files);

/* They are read as perf report reads them, from separate debug files too. */
const struct symbol_list *elf_files__symbols(struct elf_files *files, struct elf_file *file);
struct filter_addr_range elf_file__addr_range(const struct elf_file *file,
					      const struct listed_symbol *symbol);

#endif /* __PERF_SAMPLE_FILTER_ELF_FILES_H */
