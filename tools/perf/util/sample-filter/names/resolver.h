/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the names in tests on locations mean. For each file and test, the resolver works
 * out the offsets at which the test holds. addresses.c looks a sample's addresses up in
 * those, and index.c hands the same ones to the kernel stage.
 */
#ifndef __PERF_SAMPLE_FILTER_RESOLVER_H
#define __PERF_SAMPLE_FILTER_RESOLVER_H

#include "cgroups.h"
#include "data-types.h"
#include "frames.h"
#include "mapped-files.h"

struct machine;
struct map;
struct perf_sample;
struct thread;

/* A file that samples have been found in, under one path. */
struct known_file {
	struct known_file *next;
	struct dso *named, *mapped;	/* the key. They differ only in the kernel */
	struct machine *machine;	/* of its samples */
	struct elf_file *elf;		/* or NULL, if perf does not hold it open */
	struct file_names names;
	bool has_soname;		/* those are all its names */
	pid_t jit_pid;			/* 0 unless it is a JIT's code */
	off_t jit_map_size;		/* when that was read */

	struct dso *symbols;		/* NULL until they are needed */
	struct map *whole;		/* if those are not all: a map that can load them */
	bool passed_over;		/* they are in kallsyms, where nothing matches */
	struct symbol_matches matches;
	struct file_verdict *verdicts;	/* by test->slot */
};

/* The kernel, or a module, as it was mapped before reading its symbols could merge the two. */
struct kernel_part {
	u64 start, end;
	struct dso *dso;
	bool core;
};

/* Only one thread at a time may use it, apart from @mapped. */
struct name_resolver {
	struct mapped_files mapped;
	/* While recording: called before a JIT's map is read, to wait until that is whole. */
	void (*await_jit)(void *priv, pid_t pid);
	void *priv;

	struct wanted_symbols wanted;
	int nr_slots;
	bool tests_types;
	struct known_file *files;
	struct hashmap *by_dso;
	struct kernel_part *kernel_parts;
	int nr_kernel_parts;
	struct machine *own_machine;	/* nobody else needs the symbols of its kernel */
	bool passed_over_kallsyms;	/* and so they were not read */
	bool warned_of_ifunc;
	unsigned long nr_unmapped;	/* samples for whose data_dso there was no mapping */
	struct known_cgroups cgroups;
	struct data_types types;
	struct call_frames frames;
	struct filter_arena arena;
};

/* A sample whose names are being looked up. Set the first two members, and zero the rest. */
struct named_sample {
	struct perf_sample *sample;
	struct thread *thread;
	const struct ip_callchain *frames;	/* once a test has needed them */
	bool unmapped;				/* it is one of nr_unmapped */
};

void name_resolver__init(struct name_resolver *resolver);
void name_resolver__exit(struct name_resolver *resolver);
/* Give it every filter before any symbols are read. */
void name_resolver__add(struct name_resolver *resolver, struct filter *filter);
/* Has it run out of memory, so that an answer may have been wrong? */
bool name_resolver__failed(const struct name_resolver *resolver);

/* addresses.c: does @test hold for the sample, with '!=' taken as '=='? */
bool name_resolver__holds(struct name_resolver *resolver, const struct filter_test *test,
			  struct named_sample *named);
/* The maps of JITs that have grown are read again when they are next needed. */
void name_resolver__forget_jit(struct name_resolver *resolver);

/* The symbols in @file that any test names, whatever FILE it gives. */
const struct symbol_matches *name_resolver__search(struct name_resolver *resolver,
						   struct elf_file *file);
/* The file that samples know as @named, and whose symbols are @mapped's. Or NULL. */
struct known_file *name_resolver__file(struct name_resolver *resolver, struct dso *named,
				       struct dso *mapped);
/* Note the parts of @machine's kernel, unless those of some machine are known. */
void name_resolver__see_kernel(struct name_resolver *resolver, struct machine *machine);
/*
 * The part of the kernel that has @address, and its *@map, which the caller puts; or NULL.
 * Its symbols are read if @test needs them.
 */
struct known_file *name_resolver__in_kernel(struct name_resolver *resolver, struct machine *machine,
					    const struct filter_test *test, u64 address,
					    struct map **map);
/* The offsets in @file, which is mapped as @map, at which @test holds. */
const struct filter_ranges *name_resolver__ranges(struct name_resolver *resolver,
						  struct known_file *file, struct map *map,
						  const struct filter_test *test);

#endif /* __PERF_SAMPLE_FILTER_RESOLVER_H */
