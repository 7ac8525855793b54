/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up kernel and process, in which a filter's program runs on the BPF simulator. */
#ifndef FILTER_KERNEL_H
#define FILTER_KERNEL_H

#include "bpf-sim.h"
#include "sample-filter/backend/ebpf.h"
#include "sample-filter/lang/eval.h"

#define FAKE_COUNTERS_FD	3
#define FAKE_GLOBS_FD		4
#define FAKE_MARKS_FD		5
#define FAKE_CACHE_FD		6
#define FAKE_COOKIE		1
#define FAKE_MAX_RAW		132
#define FAKE_NR_REGS		40
#define FAKE_CGROUPS		6	/* their ids start at 1 */
/* What a driver may fill in before the sample is prepared. */
#define FAKE_DRIVER_FLAGS	(PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_WEIGHT_TYPE | \
				 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_RAW)

struct fake_symbol {
	const char *name;
	int mapping;		/* an index into fake_mappings, or -1 for the kernel */
	uint64_t address, size;
};

struct fake_mapping {
	const char *path;	/* NULL for the bss of the one before */
	uint64_t start, size, offset;
};

/* The first mapping is the executable's. Both lists end with a size of 0. */
extern const struct fake_mapping fake_mappings[];
extern const struct fake_symbol fake_symbols[];

/* NULL if nothing is mapped there. */
const struct fake_mapping *fake_mapping_at(uint64_t address);

/* What may have happened to every file since perf indexed it. */
enum fake_twist {
	FAKE_AS_INDEXED,
	FAKE_REWRITTEN,		/* in place, with its symbols elsewhere */
	FAKE_LINKED,		/* it is mapped through a hard link, FAKE_OTHER_PATH */
	FAKE_MOUNTED,		/* it is mounted on that path */
};

#define FAKE_OTHER_PATH		"/a/ab"

/* One sample, as a file and as the kernel hold it. */
struct fake_sample {
	struct filter_sample file;
	uint64_t regs[FAKE_NR_REGS];	/* by PERF_REG_* */
	uint64_t mode_bits;		/* the word of pt_regs that has the privilege level */
	uint8_t raw[FAKE_MAX_RAW];
	int raw_bytes;			/* without the padding; 0 for no record */
	uint64_t driver_flags;		/* the PERF_SAMPLE_* that the driver has filled in */
	char comm[FILTER_COMM_SIZE];	/* as the kernel has it */
	bool inherited;
	bool map_locked;
	bool skidded;			/* for a classic program: it has no registers */
	enum fake_twist twist;
};

/* The inode of a mapping's file, and the name in its directory entry. */
struct fake_inode {
	uint64_t number, size, ctime_sec, ctime_nsec;
	const char *name;
};

struct fake_inode fake_inode(const struct fake_mapping *map, enum fake_twist twist);

/* As bpf_get_current_ancestor_cgroup_id() */
uint64_t fake_ancestor(const struct fake_sample *sample, int level);

extern const struct filter_lookups fake_lookups;

/* Fill in ->member and ->kfunc. */
void fake_kernel__describe(struct filter_kernel *kernel);
/* Look up the names in @filter, as perf does before it lowers one. */
void fake_kernel__resolve(struct filter *filter);

struct fake_run {
	bool kept;
	uint64_t dropped;
	uint64_t marked_parts;	/* of the steps whose marks are set */
	int calls[__BPF_FUNC_MAX_ID];
	struct bpf_sim sim;
};

/* Unless the plan is late, what perf_prepare_sample() would fill in is rubbish. */
void fake_kernel__run(const struct filter_kernel *kernel, const struct filter_plan *plan,
		      const struct filter_program *program, const struct fake_sample *sample,
		      struct fake_run *run);

#endif /* FILTER_KERNEL_H */
