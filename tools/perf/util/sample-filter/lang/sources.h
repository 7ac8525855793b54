/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of sources. A source is one value that can be fetched from a sample;
 * a field of the language is some bits of a source.
 *
 * The evaluator and each back end expand the table, and name a fetch of their own
 * for every row, so one that lacks a row does not compile. The pinned BPF program
 * includes this file, so it may use nothing of libc.
 */
#ifndef __PERF_FILTER_SOURCES_H
#define __PERF_FILTER_SOURCES_H

#include <stdbool.h>
#include <stdint.h>
#include <linux/perf_event.h>

/*
 * Every row starts with:
 *
 *   name	it becomes FILTER_SRC_name.
 *   id		its number in a pinned table. Ids are never changed or used again, and
 *		their order means nothing. 2 is retired.
 *   bit	what an event's sample_type needs for its samples to hold the value, or 0.
 *		The pinned program reads nothing that the event may not record.
 *
 * MEMBER is a 64-bit member of the kernel's struct perf_sample_data. Then come:
 *
 *   member	its name there.
 *   when	LATE if only perf_prepare_sample() fills it in. EARLY if a driver may
 *		have, which it says by setting @bit in sample_flags.
 *   otherwise	for EARLY, what the sample gets if the driver has not.
 *
 * WORD is any other 64-bit value, RECORD a part of the sample that is not one word,
 * and LOOKUP what the kernel stage has in place of a name: the evaluator never reads
 * these, as it compares the names themselves. All are known early. Then come:
 *
 *   cost	an enum filter_cost, no less than that of what it is made from.
 *   size	in bytes, or 0 if a test may ask for any offset.
 *   ...	further members of struct filter_source_row.
 */
#define FILTER_SOURCES(MEMBER, WORD, RECORD, LOOKUP)						\
	WORD(IP, 0, PERF_SAMPLE_IP, LOAD, 8)							\
	MEMBER(ID, 1, PERF_SAMPLE_ID, id, LATE, 0)						\
	/* pid << 32 | tid */									\
	WORD(TASK, 3, PERF_SAMPLE_TID, CALL, 8)							\
	WORD(CPU, 4, PERF_SAMPLE_CPU, LOAD, 8)							\
	MEMBER(TIME, 5, PERF_SAMPLE_TIME, time, LATE, 0)					\
	WORD(ADDR, 6, PERF_SAMPLE_ADDR, LOAD, 8)						\
	WORD(PERIOD, 7, PERF_SAMPLE_PERIOD, LOAD, 8)						\
	MEMBER(TXN, 8, PERF_SAMPLE_TRANSACTION, txn, EARLY, 0)					\
	MEMBER(WEIGHT, 9, PERF_SAMPLE_WEIGHT, weight.full, EARLY, 0)				\
	MEMBER(DATA_SRC, 10, PERF_SAMPLE_DATA_SRC, data_src.val, EARLY, FILTER_NO_DATA_SRC)	\
	MEMBER(PHYS_ADDR, 11, PERF_SAMPLE_PHYS_ADDR, phys_addr, LATE, 0)			\
	MEMBER(CODE_PGSZ, 12, PERF_SAMPLE_CODE_PAGE_SIZE, code_page_size, LATE, 0)		\
	MEMBER(DATA_PGSZ, 13, PERF_SAMPLE_DATA_PAGE_SIZE, data_page_size, LATE, 0)		\
	WORD(CGROUP, 14, PERF_SAMPLE_CGROUP, CALL, 8)						\
	/* gid << 32 | uid */									\
	WORD(CRED, 15, PERF_SAMPLE_TID, CALL, 8, .live_only = true)				\
	/* An enum filter_mode */								\
	WORD(MODE, 16, 0, LOAD, 8)								\
	/* By offset in pt_regs */								\
	RECORD(REGS, 17, PERF_SAMPLE_REGS_INTR, LOAD, 0)					\
	/* In the kernel it reads as zero past its end. */					\
	RECORD(RAW, 18, PERF_SAMPLE_RAW, COPY, 0)						\
	RECORD(RAW_SIZE, 19, PERF_SAMPLE_RAW, COPY, 8, .made_from = FILTER_SRC(RAW))		\
	/* Padded with zeros */									\
	LOOKUP(COMM, 20, PERF_SAMPLE_TID, COPY, FILTER_COMM_SIZE)				\
	/* The task's executable, and ip and addr less mm->start_code */			\
	LOOKUP(EXE_FILE, 21, PERF_SAMPLE_TID, COPY, 8)						\
	LOOKUP(EXE_IP, 22, PERF_SAMPLE_IP, COPY, 8,						\
	       .made_from = FILTER_SRC(EXE_FILE) | FILTER_SRC(IP))				\
	LOOKUP(EXE_ADDR, 23, PERF_SAMPLE_ADDR, COPY, 8,						\
	       .made_from = FILTER_SRC(EXE_FILE) | FILTER_SRC(ADDR))				\
	/* The file that is mapped at ip, the offset in it, and its base name or "" */		\
	LOOKUP(CODE_FILE, 24, PERF_SAMPLE_IP, LOCK, 8, .made_from = FILTER_SRC(IP))		\
	LOOKUP(CODE_OFFSET, 25, PERF_SAMPLE_IP, LOCK, 8, .made_from = FILTER_SRC(CODE_FILE))	\
	LOOKUP(CODE_NAME, 26, PERF_SAMPLE_IP, LOCK, FILTER_NAME_SIZE,				\
	       .made_from = FILTER_SRC(CODE_FILE))						\
	/* The same at addr. Only earlier versions of perf use these, in a pinned table. */	\
	LOOKUP(DATA_FILE, 27, PERF_SAMPLE_ADDR, LOCK, 8, .made_from = FILTER_SRC(ADDR))		\
	LOOKUP(DATA_OFFSET, 28, PERF_SAMPLE_ADDR, LOCK, 8, .made_from = FILTER_SRC(DATA_FILE))	\
	/* filter_file_stamp() of the executable and of the file at ip, or 0 */			\
	LOOKUP(EXE_STAMP, 29, PERF_SAMPLE_TID, COPY, 8, .made_from = FILTER_SRC(EXE_FILE))	\
	LOOKUP(CODE_STAMP, 30, PERF_SAMPLE_IP, LOCK, 8, .made_from = FILTER_SRC(CODE_FILE))	\
	/* At offset 8N, the id of the task's cgroup v2 or its ancestor at level N; or 0 */	\
	LOOKUP(ANCESTOR, 31, PERF_SAMPLE_CGROUP, CALL, 0)

/* For the kinds of row that an expansion of the table has no use for. */
#define FILTER_SKIP_ROW(...)

#define FILTER_SOURCE_ID(name, id, ...)	FILTER_SRC_##name = (id),

enum filter_source {
	FILTER_SOURCES(FILTER_SOURCE_ID, FILTER_SOURCE_ID, FILTER_SOURCE_ID, FILTER_SOURCE_ID)
	/* These have no rows. They stand for a probe's arguments, in the order of its list. */
	FILTER_SRC_FIRST_ARG = 40,
	FILTER_SRC_LAST_ARG = 63,
};

/* The offsets in the source of an argument. All of it is zeros if a read has failed. */
enum {
	FILTER_ARG_VALUE = 0,		/* the number, or the address of the string */
	FILTER_ARG_PRESENT = 8,		/* else this is 1 */
	FILTER_ARG_TEXT = 16,		/* as much of the string as is compared */
};

/* Ids are below this, so that a set of sources fits in a uint64_t. */
#define FILTER_MAX_SOURCES	64
#define FILTER_SRC_BIT(source)	(1ULL << (source))
#define FILTER_SRC(name)	FILTER_SRC_BIT(FILTER_SRC_##name)

#define FILTER_ARG_SOURCES	(~0ULL << FILTER_SRC_FIRST_ARG)

#define filter_sources__for_each(set, source)				\
	for (uint64_t __left = (set);					\
	     __left && ((source) = __builtin_ctzll(__left), true); __left &= __left - 1)

/* The values of a MEMBER's "when". */
#define FILTER_SOURCE_EARLY	false
#define FILTER_SOURCE_LATE	true

/* Any of these bits in sample_type gives a sample the value that @bit stands for. */
#define FILTER_SAMPLE_BITS(bit)						\
	((bit) == PERF_SAMPLE_ID ? PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER :	\
	 (bit) == PERF_SAMPLE_WEIGHT ? PERF_SAMPLE_WEIGHT_TYPE : (bit))

/* A driver may run a classic program's first tests on these before it has made the sample. */
#define FILTER_AHEAD_SOURCES	(FILTER_SRC(RAW) | FILTER_SRC(RAW_SIZE) | FILTER_SRC(WEIGHT))

/* What a fetch costs in the kernel. Tests on cheaper sources run first. */
enum filter_cost {
	FILTER_COST_AHEAD = -1,	/* it can spare the driver work */
	FILTER_COST_LOAD = 0,	/* a load from memory */
	FILTER_COST_CALL = 2,	/* a helper call */
	FILTER_COST_COPY = 4,	/* a copy, or a chain of pointers */
	FILTER_COST_LOCK = 6,	/* it needs the mmap lock, so it can also fail */
};

/* Matching a glob adds this to the cost of its string. */
#define FILTER_GLOB_COST	1

struct filter_source_row {
	uint64_t sample_bit;
	enum filter_cost cost;
	int size;
	bool word;		/* a MEMBER or a WORD */
	bool late;
	const char *member;	/* NULL unless it is a MEMBER */
	uint64_t otherwise;
	bool live_only;		/* samples do not hold it, whatever their sample_type */
	uint64_t made_from;	/* the sources that the kernel stage must fetch before it */
};

/* By id. */
extern const struct filter_source_row filter_sources[FILTER_MAX_SOURCES];

/* @sources, and all that they are made from. */
uint64_t filter_sources__closure(uint64_t sources);

/* The kernel keeps this much of a thread's name, with the NUL. */
#define FILTER_COMM_SIZE	16
/* The kernel stage fetches this much of a file's name. */
#define FILTER_NAME_SIZE	128

/* A sample's 32-bit size word comes first, so a raw record is padded to 4 + 8n bytes. */
#define FILTER_EMPTY_RAW_SIZE	4

/* The kernel's PERF_MEM_NA, which is not in its UAPI. */
#define FILTER_NO_DATA_SRC						\
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |	\
	 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

/*
 * The value of the FILTER_SRC_*_FILE. The device is left out, because on btrfs and
 * overlayfs stat(2) does not give the one that the mapping has. The size replaces it.
 */
static inline uint64_t filter_file_id(uint64_t inode, uint64_t size)
{
	return size << 32 | (uint32_t)inode;
}

/* The kernel keeps a flag above the nanoseconds of a time. */
#define FILTER_NSEC_MASK	0x3fffffff
/* Any odd number would do, to spread a time over all bits. */
#define FILTER_STAMP_FACTOR	0x5bd1e995

/*
 * What tells a file that perf has indexed from any other. With the time of its last
 * change, this differs once the file has been rewritten or renamed, for a new file
 * that gets the same inode, and for a file like it in another file system.
 */
static inline uint64_t filter_file_stamp(uint64_t id, uint64_t ctime_sec, uint64_t ctime_nsec)
{
	return id ^ (ctime_sec << 30 | (ctime_nsec & FILTER_NSEC_MASK)) * FILTER_STAMP_FACTOR;
}

/* The same for classic BPF, in which a 64-bit product is costly: each half is made by itself. */
static inline uint64_t filter_file_split_stamp(uint64_t id, uint32_t ctime_sec, uint32_t ctime_nsec)
{
	return id ^ (uint64_t)(ctime_sec * FILTER_STAMP_FACTOR) << 32 ^
	       ctime_nsec * FILTER_STAMP_FACTOR;
}

/* The file id of a mapping that the kernel provides, such as the vDSO. */
#define FILTER_FILE_SPECIAL	1

/* The same numbers as PERF_RECORD_MISC_*, but both guest modes are one. */
enum filter_mode {
	FILTER_MODE_UNKNOWN	= 0,
	FILTER_MODE_KERNEL	= 1,
	FILTER_MODE_USER	= 2,
	FILTER_MODE_HV		= 3,
	FILTER_MODE_GUEST	= 4,
};

#define FILTER_MODE_MASK	0x7

#endif /* __PERF_FILTER_SOURCES_H */
