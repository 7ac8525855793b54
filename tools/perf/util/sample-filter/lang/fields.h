/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of the filter language, and where their values come from. */
#ifndef __PERF_FILTER_FIELDS_H
#define __PERF_FILTER_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Something that is fetched as a whole. Several fields can share one. */
enum filter_source {
	/* One 64-bit word each */
	FILTER_SRC_IP,
	FILTER_SRC_ID,
	FILTER_SRC_STREAM_ID,
	FILTER_SRC_TASK,	/* pid << 32 | tid */
	FILTER_SRC_CPU,
	FILTER_SRC_TIME,
	FILTER_SRC_ADDR,
	FILTER_SRC_PERIOD,
	FILTER_SRC_TXN,
	FILTER_SRC_WEIGHT,	/* union perf_sample_weight's 'full' */
	FILTER_SRC_DATA_SRC,
	FILTER_SRC_PHYS_ADDR,
	FILTER_SRC_CODE_PGSZ,
	FILTER_SRC_DATA_PGSZ,
	FILTER_SRC_CGROUP,
	FILTER_SRC_CRED,	/* gid << 32 | uid */
	FILTER_SRC_MODE,	/* enum filter_mode */
	FILTER_NR_WORDS,

	FILTER_SRC_REGS = FILTER_NR_WORDS,
	FILTER_SRC_RAW,		/* reads as zero past its end */
	FILTER_SRC_RAW_SIZE,
	FILTER_SRC_COMM,	/* padded with zeros */

	/* What sym, dso and data_sym come to in the kernel: see struct filter_place */
	FILTER_SRC_EXE_FILE,
	FILTER_SRC_EXE_IP,
	FILTER_SRC_EXE_ADDR,
	FILTER_SRC_CODE_FILE,
	FILTER_SRC_CODE_OFFSET,
	FILTER_SRC_CODE_NAME,	/* without its folder; empty if there is none */
	FILTER_SRC_DATA_FILE,
	FILTER_SRC_DATA_OFFSET,
	FILTER_NR_SOURCES
};

#define FILTER_SRC_BIT(source)	(1U << (source))

/* The kernel keeps this much of a thread's name, with the NUL. */
#define FILTER_COMM_SIZE	16
/* So much of a file's name is fetched. */
#define FILTER_NAME_SIZE	128

/* The size word comes first in a sample, so a raw record is padded to 4 + 8n, even an empty one. */
#define FILTER_EMPTY_RAW_SIZE	4

/* What perf_prepare_sample() puts in data_src when the driver has not: PERF_MEM_NA. */
#define FILTER_NO_DATA_SRC						\
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |	\
	 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

/*
 * The value of the FILTER_SRC_*_FILE. The device is left out, because on btrfs and
 * overlayfs stat(2) does not give the one that the mapping has. The size takes its place.
 */
static inline uint64_t filter_file_id(uint64_t inode, uint64_t size)
{
	return size << 32 | (uint32_t)inode;
}

/* The id of a mapping that the kernel provides, such as the vDSO. */
#define FILTER_FILE_SPECIAL	1

/* The same numbers as PERF_RECORD_MISC_*, but both guest modes are one. */
enum filter_mode {
	FILTER_MODE_UNKNOWN,
	FILTER_MODE_KERNEL,
	FILTER_MODE_USER,
	FILTER_MODE_HV,
	FILTER_MODE_GUEST,
};

#define FILTER_MODE_MASK	0x7

/* A PERF_SAMPLE_* bit. */
struct filter_sample_bit {
	uint64_t bit;
	const char *name;
	const char *option;	/* of perf record, or NULL if it is always on */
};

const struct filter_sample_bit *filter_sample_bit__find(uint64_t bit);

enum filter_type {
	FILTER_TYPE_NUMBER,	/* k, M and G are powers of 1000 */
	FILTER_TYPE_BYTES,	/* addresses and sizes: powers of 1024 */
	FILTER_TYPE_TIME,	/* also takes ns, us, ms and s */
	FILTER_TYPE_PERIOD,	/* the same, on clock events */
	FILTER_TYPE_USER,	/* a number or a name */
	FILTER_TYPE_GROUP,
	FILTER_TYPE_FLAGS,	/* a small number, or one of the field's constants */
	FILTER_TYPE_LEVEL,	/* the same, ordered by distance from the core */
	FILTER_TYPE_REMOTE,	/* the same, with a fall-back on the older level bits */
	FILTER_TYPE_MODE,	/* constants only */
	/* From here on, values are strings. */
	FILTER_TYPE_COMM,
	FILTER_TYPE_CGROUP,
	FILTER_TYPE_DSO,
	FILTER_TYPE_SYM,
	FILTER_TYPE_DATA_SYM,
};

static inline bool filter_type__is_string(enum filter_type type)
{
	return type >= FILTER_TYPE_COMM;
}

/* A field equals a constant if (field & mask) == value, or if it is 0 and or_zero is set. */
struct filter_constant {
	const char *name;
	uint8_t value;
	uint8_t mask;
	bool or_zero;
};

enum filter_pmu {
	FILTER_PMU_OTHER	= 0,
	FILTER_PMU_IBS_OP	= 1 << 0,
	FILTER_PMU_IBS_FETCH	= 1 << 1,
};

/* What sets one CPU's IBS registers apart from another's. See ibs.h. */
enum filter_ibs_trait {
	/* Capabilities of ibs_op */
	FILTER_IBS_ZEN4		= 1 << 0,
	FILTER_IBS_LDLAT	= 1 << 1,
	FILTER_IBS_PAGE_SIZE	= 1 << 2,
	FILTER_IBS_STRMST	= 1 << 3,
	FILTER_IBS_RMTSOCKET	= 1 << 4,
	/* By family and model */
	FILTER_IBS_ERRATA	= 1 << 5,	/* 1238, 1293 and 1347 */
	FILTER_IBS_FETCH_PHYS	= 1 << 6,	/* a fetch's status needs its physical address */
	FILTER_IBS_ALL_TRAITS	= (1 << 7) - 1,
};

/* The CPUs that have all the traits of @with and none of @without. Zeros mean every CPU. */
struct filter_cpus {
	uint8_t with, without;
};

/* The last bit of a guard's values also stands for all larger ones. */
#define FILTER_GUARD_LAST	31

/* On @cpus, a field is there only if the raw record's bits under @mask have one of @values. */
struct filter_guard {
	uint8_t offset;
	uint8_t size;		/* 0 for no guard */
	uint64_t mask;
	uint32_t values;	/* a bit for each */
	struct filter_cpus cpus;
};

/* The numbers that the codes in a field of two bits stand for. With 0, the field is missing. */
struct filter_codes {
	uint64_t usual[4];
	uint64_t with_errata[4];
};

#define FILTER_MAX_ALIASES	2
#define FILTER_MAX_GUARDS	3

enum filter_argument {
	FILTER_ARG_NONE,
	FILTER_ARG_REGISTER,	/* reg.NAME: the row is named "reg" */
	FILTER_ARG_OFFSET,	/* raw.u8[N]: the row is named "raw.u8" */
};

struct filter_field {
	const char *name;
	const char *aliases[FILTER_MAX_ALIASES];
	enum filter_argument argument;
	enum filter_type type;
	const struct filter_constant *constants;	/* ends with a NULL name */
	uint64_t sample_bit;	/* what an event must sample, or 0 */
	bool live_only;		/* files do not hold it */
	bool late;		/* not known before the kernel has prepared the sample */

	enum filter_source source;
	uint64_t mask;

	/* For FILTER_SRC_RAW */
	uint8_t offset;
	uint8_t size;
	unsigned int pmus;	/* the enum filter_pmu that have it, or 0 for any */
	uint64_t fetch_mask;	/* if both IBS PMUs have it: its place in a fetch sample */
	uint64_t zen3_mask;	/* if it has fewer bits before Zen 4 */
	struct filter_cpus cpus;	/* those that have it */
	struct filter_guard guards[FILTER_MAX_GUARDS];
	const struct filter_codes *codes;

	const char *help;
};

/* Ends with a NULL name. */
extern const struct filter_field filter_fields[];

#define filter_fields__for_each(field) \
	for ((field) = filter_fields; (field)->name; (field)++)

/* By name or alias, in any letter case; NULL if there is none. */
const struct filter_field *filter_field__find(const char *name, size_t len);
/* "", ".NAME" or "[N]": what follows the name where the field is listed. */
const char *filter_field__suffix(const struct filter_field *field);

/* What the language needs to know of an event. */
struct filter_event {
	uint64_t sample_type;
	uint64_t regs_mask;	/* sample_regs_intr */
	enum filter_pmu pmu;
	unsigned int ibs_traits;	/* of the CPU that takes its samples */
	bool clock;		/* its period is in nanoseconds */
	bool big_endian;	/* the byte order of its raw records */
};

static inline bool filter_cpus__include(struct filter_cpus cpus, const struct filter_event *event)
{
	return (event->ibs_traits & (cpus.with | cpus.without)) == cpus.with;
}

static inline bool filter_guard__applies(const struct filter_guard *guard,
					 const struct filter_event *event)
{
	return guard->size && filter_cpus__include(guard->cpus, event);
}

/* What the @bits of @field stand for. Returns false for a code that is reserved. */
bool filter_field__decode(const struct filter_field *field, const struct filter_event *event,
			  uint64_t bits, uint64_t *value);
/* "", or on which CPUs the field exists, for the help and the manual. */
const char *filter_field__cpus_text(const struct filter_field *field);

/* Is @event of a kind that can have @field, given the right options and CPU? */
bool filter_field__suits(const struct filter_field *field, const struct filter_event *event);
/* Does it also sample what the field needs? Its CPU may still lack the field. */
bool filter_field__sampled(const struct filter_field *field, const struct filter_event *event);
/* The bits that the field has in its source's word, on this event. */
uint64_t filter_field__mask(const struct filter_field *field, const struct filter_event *event);

/* Sets of memory levels have a bit for each PERF_MEM_LVLNUM_*. */
#define FILTER_NR_LEVELS	16

/* How far from the core a level is, from 1 up; 0 for na, unc and unknown ones. */
int filter_level__distance(uint64_t level);
/* The older PERF_MEM_LVL_* bits that stand for any of @levels, at their place in data_src. */
uint64_t filter_levels__old_bits(unsigned int levels);
/* Those that stand for remote memory. */
uint64_t filter_levels__old_remote_bits(void);

#endif /* __PERF_FILTER_FIELDS_H */
