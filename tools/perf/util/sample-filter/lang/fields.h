/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of the filter language. Each is some bits of a source: see sources.h. */
#ifndef __PERF_FILTER_FIELDS_H
#define __PERF_FILTER_FIELDS_H

#include "pmu.h"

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
	FILTER_TYPE_ELAPSED,	/* a time since the recording began; it must have a unit */
	FILTER_TYPE_PERIOD,	/* like TIME on clock events, else like NUMBER */
	FILTER_TYPE_USER,	/* a number or a name */
	FILTER_TYPE_GROUP,
	FILTER_TYPE_FLAGS,	/* a small number, or one of the field's constants */
	FILTER_TYPE_LEVEL,	/* like FLAGS, but ordered by distance from the core */
	FILTER_TYPE_REMOTE,	/* like FLAGS, but the older level bits count too */
	FILTER_TYPE_MODE,	/* constants only */
	FILTER_TYPE_ARG,	/* a number or a string, as the event says: see args.h */
	/* Strings */
	FILTER_TYPE_COMM,
	FILTER_TYPE_CGROUP,
	FILTER_TYPE_EVENT,
	FILTER_TYPE_DSO,
	FILTER_TYPE_SYM,
	FILTER_TYPE_DATA_SYM,
	FILTER_TYPE_INLINE,	/* like SYM, and its inlined copies */
	FILTER_TYPE_SRCFILE,
	FILTER_TYPE_SRCLINE,
	FILTER_TYPE_DATA_TYPE,
};

/* Are its values NAME or FILE:NAME? */
static inline bool filter_type__is_symbol(enum filter_type type)
{
	return type == FILTER_TYPE_SYM || type == FILTER_TYPE_DATA_SYM ||
	       type == FILTER_TYPE_INLINE;
}

static inline bool filter_type__is_source_code(enum filter_type type)
{
	return type == FILTER_TYPE_SRCFILE || type == FILTER_TYPE_SRCLINE;
}

static inline bool filter_type__needs_debug_info(enum filter_type type)
{
	return filter_type__is_source_code(type) || type == FILTER_TYPE_INLINE ||
	       type == FILTER_TYPE_DATA_TYPE;
}

/* Does it name what is at an address? That depends on the file that is mapped there. */
static inline bool filter_type__is_location(enum filter_type type)
{
	return type == FILTER_TYPE_DSO || filter_type__is_symbol(type) ||
	       filter_type__needs_debug_info(type);
}

static inline bool filter_type__is_string(enum filter_type type)
{
	return type == FILTER_TYPE_COMM || type == FILTER_TYPE_CGROUP ||
	       type == FILTER_TYPE_EVENT || filter_type__is_location(type);
}

/* Its values are numbers from the start: no constants, and no names to look up. */
static inline bool filter_type__is_plain_number(enum filter_type type)
{
	return type == FILTER_TYPE_NUMBER || type == FILTER_TYPE_BYTES ||
	       type == FILTER_TYPE_TIME || type == FILTER_TYPE_ELAPSED ||
	       type == FILTER_TYPE_PERIOD;
}

/* A field equals a constant if (field & mask) == value, or if it is 0 and or_zero is set. */
struct filter_constant {
	const char *name;
	uint8_t value;
	uint8_t mask;
	bool or_zero;
};

/* The CPUs whose PMU has all the traits of @with and none of @without. Zeros mean every CPU. */
struct filter_cpus {
	uint8_t with, without;
};

/* The last bit of a guard's values also stands for all larger ones. */
#define FILTER_GUARD_LAST	31

/*
 * A valid bit, or a condition like one. On @cpus, a sample has the field only if the
 * bits under @mask, in the @size bytes at @offset of its raw record, have one of @values.
 */
struct filter_guard {
	uint8_t offset;
	uint8_t size;		/* 0 for no guard */
	uint64_t mask;
	uint32_t values;	/* bit N stands for the value N */
	struct filter_cpus cpus;
};

/* The numbers that the codes in a field of two bits stand for; 0 for a reserved code. */
struct filter_codes {
	uint64_t usual[4];
	struct filter_cpus other_cpus;	/* unless this is zeros, those CPUs have @other */
	uint64_t other[4];
};

/* The mask that a field has on @cpus, and on @pmu if that is set, if it is not the usual one. */
struct filter_other_mask {
	uint64_t mask;
	const struct filter_pmu *pmu;
	struct filter_cpus cpus;
};

#define FILTER_MAX_PMUS		2
#define FILTER_MAX_ALIASES	2
#define FILTER_MAX_GUARDS	3

enum filter_argument {
	FILTER_ARG_NONE,
	FILTER_ARG_REGISTER,	/* reg.NAME: the row is named "reg" */
	FILTER_ARG_OFFSET,	/* raw.u8[N]: the row is named "raw.u8" */
};

/* Which addresses a location is looked up at. */
enum filter_frames {
	FILTER_FRAMES_NONE,	/* that of the field's source */
	FILTER_FRAMES_ANY,	/* that one, and each in the call chain */
	FILTER_FRAMES_CALLER,	/* the second in the call chain */
};

struct filter_field {
	const char *name;
	const char *aliases[FILTER_MAX_ALIASES];
	enum filter_argument argument;
	enum filter_type type;
	const struct filter_constant *constants;	/* ends with a NULL name */

	enum filter_source source;
	uint64_t mask;
	uint64_t sample_bit;	/* if it needs another than its source's */
	enum filter_frames frames;

	/* For FILTER_SRC_RAW */
	uint8_t offset;
	uint8_t size;
	const struct filter_pmu *pmus[FILTER_MAX_PMUS];	/* those that have it; none means any */
	struct filter_cpus cpus;	/* those that have it */
	const char *cpus_text;		/* the same in words, if they are not all */
	struct filter_other_mask other;
	struct filter_guard guards[FILTER_MAX_GUARDS];
	const struct filter_codes *codes;

	const char *help;
};

/* A table of fields ends with a NULL name. This one has those that any event can have. */
extern const struct filter_field filter_common_fields[];

#define filter_fields__for_each_in(table, field) \
	for ((field) = (table); (field)->name; (field)++)

/* @tables ends with NULL. These are two loops, so 'break' does not leave them. */
#define filter_fields__for_each(tables, field)						\
	for (const struct filter_field * const *__table = (tables); *__table; __table++)	\
		filter_fields__for_each_in(*__table, field)

/* By name or alias, in any letter case; NULL if there is none. */
const struct filter_field *filter_field__find(const struct filter_field * const *tables,
					      const char *name, size_t len);
/* "", ".NAME" or "[N]": what follows the name where the field is listed. */
const char *filter_field__suffix(const struct filter_field *field);

/* The names of the PMUs that have @field, joined by " and "; "" if any can. */
#define FILTER_PMUS_TEXT_SIZE	64
#define FILTER_PMUS_TEXT(field)	filter_field__pmus_text(field, (char[FILTER_PMUS_TEXT_SIZE]) {})
const char *filter_field__pmus_text(const struct filter_field *field,
				    char text[FILTER_PMUS_TEXT_SIZE]);

/* The PERF_SAMPLE_* bit that an event needs for its samples to have @field, or 0. */
static inline uint64_t filter_field__sample_bit(const struct filter_field *field)
{
	const struct filter_source_row *row = &filter_sources[field->source];

	return field->sample_bit ?: row->live_only ? 0 : row->sample_bit;
}

/* Is it a location that comes down to ranges of ip or addr, for the kernel stage to test? */
static inline bool filter_field__has_ranges(const struct filter_field *field)
{
	return filter_type__is_location(field->type) && !field->frames &&
	       field->type != FILTER_TYPE_DATA_TYPE &&
	       (field->source == FILTER_SRC_IP || field->type == FILTER_TYPE_DATA_SYM);
}

struct filter_arg;

/* What the language needs to know of an event. */
struct filter_event {
	const char *name;		/* NULL while that may yet change */
	uint64_t sample_type;
	uint64_t regs_mask;		/* sample_regs_intr */
	const struct filter_pmu *pmu;	/* NULL if it adds nothing */
	unsigned int traits;		/* of that PMU, on the CPU that takes the samples */
	const struct filter_arg *args;	/* NULL unless it is a probe or a tracepoint */
	bool clock;			/* its period is in nanoseconds */
	bool big_endian;		/* the byte order of its raw records */
};

static inline bool filter_cpus__include(struct filter_cpus cpus, const struct filter_event *event)
{
	return (event->traits & (cpus.with | cpus.without)) == cpus.with;
}

static inline bool filter_guard__applies(const struct filter_guard *guard,
					 const struct filter_event *event)
{
	return guard->size && filter_cpus__include(guard->cpus, event);
}

/* What the @bits of @field stand for. Returns false for a code that is reserved. */
bool filter_field__decode(const struct filter_field *field, const struct filter_event *event,
			  uint64_t bits, uint64_t *value);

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
/* The older PERF_MEM_LVL_* bits that stand for any of @levels, shifted as in data_src. */
uint64_t filter_levels__old_bits(unsigned int levels);
/* The older bits that stand for remote memory or a remote cache. */
uint64_t filter_levels__old_remote_bits(void);

#endif /* __PERF_FILTER_FIELDS_H */
