/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Programs and libraries that perf holds open. Their symbols can then be read after they
 * have been replaced or their container has gone, and no other file can get their inode.
 */
#ifndef __PERF_SAMPLE_FILTER_ELF_FILES_H
#define __PERF_SAMPLE_FILTER_ELF_FILES_H

#include <sys/types.h>
#include <linux/types.h>

#include "file-names.h"
#include "symbols.h"
#include "util/build-id.h"

struct map;
struct nsinfo;

struct elf_segment {
	u64 offset, address, file_size, memory_size;
	bool code;
};

struct elf_file {
	struct elf_file *next;
	int fd;
	dev_t device;
	ino_t inode;
	u64 stamp;		/* filter_file_stamp() */
	u64 split_stamp;	/* filter_file_split_stamp() */
	struct timespec written;	/* its mtime */
	struct build_id build_id;
	const char *soname;	/* or NULL */
	struct file_names names;	/* as it was first found */
	struct nsinfo *nsinfo;	/* of the task that has it at that path, or NULL */
	struct elf_file *next_link;	/* the same file at another path, which has @is_link */
	bool is_link;
	bool rewritten;		/* for mapped-files.c: it has warned of that */

	bool executable;	/* it is a program, and no library */
	struct elf_segment *segments;
	int nr_segments;
	const char **needed;	/* libraries */
	int nr_needed;
	const char *run_path;	/* or NULL */

	/* For file-search.c: it has looked for its libraries, and for the names that are in it. */
	bool followed, scanned;
	const char *link_name;	/* the base name of a link that led to it, or NULL */

	struct map *map;	/* with the symbols that a filter may name, once they are read */
	bool partial;		/* that is not all of them */
	bool matched;		/* for resolver.c: @matches is filled in */
	struct symbol_matches matches;
};

/* Empty when zeroed. */
struct elf_files {
	struct elf_file *first, *last;
	struct filter_arena arena;
};

/*
 * The file that perf finds at @open_path, and process @pid, or if that is 0 perf too, at
 * @path. It is added if it is new. NULL if it is no program or library.
 */
struct elf_file *elf_files__get(struct elf_files *files, const char *open_path, const char *path,
				pid_t pid);
/* As that, at a @path of perf's own; but each hard link is a file by itself, with its names. */
struct elf_file *elf_files__get_link(struct elf_files *files, const char *path);
void elf_files__exit(struct elf_files *files);

/* Its symbols are read as perf report reads them, from separate debug files too. Or NULL. */
struct dso *elf_file__load(struct elf_file *file, const struct wanted_symbols *wanted);
/* Consider all its symbols, if it has been loaded. */
void elf_file__suggest(struct elf_file *file, enum filter_type type, struct nearest_name *nearest);
/* Let perf report read the files whose symbols only perf's descriptors still gave. */
void elf_files__cache_unreachable(const struct elf_files *files);

/* False once it has been replaced or removed. */
bool elf_file__is_at_its_path(const struct elf_file *file);
/* Has it been written to since it was opened? */
bool elf_file__has_changed(const struct elf_file *file);

/* Fill in the soname and the segments from file->fd. Returns false if there are none. */
bool elf_file__read_headers(struct elf_file *file, struct filter_arena *arena);
/*
 * perf knows a symbol by its offset in the file, which it makes up for one in .bss.
 * Is some of @range both such an offset and that of a later segment?
 */
bool elf_file__is_ambiguous(const struct elf_file *file, struct filter_range range);

#endif /* __PERF_SAMPLE_FILTER_ELF_FILES_H */
