// SPDX-License-Identifier: GPL-2.0
/* Finding a field, and what it is on a given event. */
#include <stdio.h>

#include "bits.h"
#include "chars.h"
#include "fields.h"

const struct filter_field *filter_field__find(const struct filter_field * const *tables,
					      const char *name, size_t len)
{
	const struct filter_field *field;

	filter_fields__for_each(tables, field) {
		if (filter_is_word(name, len, field->name))
			return field;
		for (int i = 0; i < FILTER_MAX_ALIASES && field->aliases[i]; i++) {
			if (filter_is_word(name, len, field->aliases[i]))
				return field;
		}
	}
	return NULL;
}

const char *filter_field__suffix(const struct filter_field *field)
{
	if (field->argument == FILTER_ARG_REGISTER)
		return ".NAME";
	return field->argument == FILTER_ARG_OFFSET ? "[N]" : "";
}

const char *filter_field__pmus_text(const struct filter_field *field,
				    char text[FILTER_PMUS_TEXT_SIZE])
{
	*text = '\0';
	for (int i = 0; i < FILTER_MAX_PMUS && field->pmus[i]; i++) {
		size_t len = strlen(text);

		snprintf(text + len, FILTER_PMUS_TEXT_SIZE - len, "%s%s", i ? " and " : "",
			 field->pmus[i]->name);
	}
	return text;
}

bool filter_field__suits(const struct filter_field *field, const struct filter_event *event)
{
	for (int i = 0; i < FILTER_MAX_PMUS && field->pmus[i]; i++) {
		if (field->pmus[i] == event->pmu)
			return true;
	}
	return !field->pmus[0];
}

bool filter_field__sampled(const struct filter_field *field, const struct filter_event *event)
{
	uint64_t bit = filter_field__sample_bit(field);

	return filter_field__suits(field, event) &&
	       (!bit || (event->sample_type & FILTER_SAMPLE_BITS(bit)));
}

uint64_t filter_field__mask(const struct filter_field *field, const struct filter_event *event)
{
	const struct filter_other_mask *other = &field->other;

	if (other->mask && (!other->pmu || other->pmu == event->pmu) &&
	    filter_cpus__include(other->cpus, event))
		return other->mask;
	/* Where the weight comes in parts, "weight" is the first of them. */
	if (field->source == FILTER_SRC_WEIGHT && !field->sample_bit &&
	    (event->sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
		return FILTER_BITS(0, 32);
	return field->mask;
}

bool filter_field__decode(const struct filter_field *field, const struct filter_event *event,
			  uint64_t bits, uint64_t *value)
{
	const struct filter_codes *codes = field->codes;

	if (!codes)
		*value = bits;
	else if ((codes->other_cpus.with | codes->other_cpus.without) &&
		 filter_cpus__include(codes->other_cpus, event))
		*value = codes->other[bits];
	else
		*value = codes->usual[bits];
	return !codes || *value;
}

#define OLD_REMOTE_RAM		(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define OLD_REMOTE_CACHE	(PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

/*
 * data_src says where the data came from in two ways: by a number, mem_lvl_num, and by
 * the older mem_lvl bits. The bits count only in a sample that has no number.
 */
static const struct {
	int distance;
	uint64_t old_bits;
} level_table[FILTER_NR_LEVELS] = {
	[PERF_MEM_LVLNUM_L1]		= { 1, PERF_MEM_LVL_L1 },
	[PERF_MEM_LVLNUM_LFB]		= { 2, PERF_MEM_LVL_LFB },
	[PERF_MEM_LVLNUM_L2]		= { 3, PERF_MEM_LVL_L2 },
	[PERF_MEM_LVLNUM_L2_MHB]	= { 4, 0 },
	[PERF_MEM_LVLNUM_L3]		= { 5, PERF_MEM_LVL_L3 },
	[PERF_MEM_LVLNUM_L4]		= { 6, 0 },
	[PERF_MEM_LVLNUM_MSC]		= { 7, 0 },
	[PERF_MEM_LVLNUM_ANY_CACHE]	= { 8, OLD_REMOTE_CACHE },
	[PERF_MEM_LVLNUM_RAM]		= { 9, PERF_MEM_LVL_LOC_RAM | OLD_REMOTE_RAM },
	[PERF_MEM_LVLNUM_PMEM]		= { 10, 0 },
	[PERF_MEM_LVLNUM_CXL]		= { 11, 0 },
	[PERF_MEM_LVLNUM_IO]		= { 12, PERF_MEM_LVL_IO },
	[PERF_MEM_LVLNUM_UNC]		= { 0, PERF_MEM_LVL_UNC },
};

int filter_level__distance(uint64_t level)
{
	return level < FILTER_NR_LEVELS ? level_table[level].distance : 0;
}

uint64_t filter_levels__old_bits(unsigned int levels)
{
	uint64_t bits = 0;

	for (int i = 0; i < FILTER_NR_LEVELS; i++) {
		if (levels & (1U << i))
			bits |= level_table[i].old_bits;
	}
	return bits << PERF_MEM_LVL_SHIFT;
}

uint64_t filter_levels__old_remote_bits(void)
{
	return (OLD_REMOTE_RAM | OLD_REMOTE_CACHE) << PERF_MEM_LVL_SHIFT;
}
