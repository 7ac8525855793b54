/* SPDX-License-Identifier: GPL-2.0 */
/* While recording: getting hold of each file that a task maps, while that can still be done. */
#ifndef __PERF_SAMPLE_FILTER_MAPPED_FILES_H
#define __PERF_SAMPLE_FILTER_MAPPED_FILES_H

#include "elf-files.h"
#include "util/mutex.h"

struct dso;
struct hashmap;
struct perf_record_mmap2;

/* Where a JIT's process keeps the names of its code. */
struct jit_map {
	struct jit_map *next;
	pid_t pid;
	int folder;	/* its /tmp */
	pid_t own_pid;	/* in its pid namespace */
};

/* These functions may be called from several threads. */
struct mapped_files {
	struct mutex lock;		/* for all that follows */
	struct elf_files files;
	struct hashmap *by_name;	/* by path, with build id or inode */
	struct jit_map *jit_maps;	/* only those that are not in perf's own /tmp */
};

void mapped_files__init(struct mapped_files *mapped);
void mapped_files__exit(struct mapped_files *mapped);

void mapped_files__open(struct mapped_files *mapped, const struct perf_record_mmap2 *record);
/* The file for a dso that was made from such a record, or NULL. */
struct elf_file *mapped_files__find(struct mapped_files *mapped, struct dso *dso);
/* Failing that, the file at @dso's path in its process's root, if it has @dso's build id. */
struct elf_file *mapped_files__open_dso(struct mapped_files *mapped, struct dso *dso);
/* Write the path at which perf finds the map of @pid's JIT. False if it is the usual one. */
bool mapped_files__find_jit_map(struct mapped_files *mapped, pid_t pid, char *path, size_t size);

#endif /* __PERF_SAMPLE_FILTER_MAPPED_FILES_H */
