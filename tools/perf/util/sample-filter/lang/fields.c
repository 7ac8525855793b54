// SPDX-License-Identifier: GPL-2.0
/* Questions about the table of fields. */
#include <linux/perf_event.h>

#include "bits.h"
#include "fields.h"
#include "chars.h"

#define SAMPLE_BIT(name, option) { PERF_SAMPLE_##name, "PERF_SAMPLE_" #name, option }

static const struct filter_sample_bit sample_bits[] = {
	SAMPLE_BIT(IP, NULL),
	SAMPLE_BIT(TID, NULL),
	SAMPLE_BIT(TIME, "-T"),
	SAMPLE_BIT(ADDR, "-d"),
	SAMPLE_BIT(ID, "--sample-identifier"),
	SAMPLE_BIT(CPU, "--sample-cpu"),
	SAMPLE_BIT(PERIOD, "-P"),
	SAMPLE_BIT(STREAM_ID, NULL),
	SAMPLE_BIT(RAW, "-R"),
	SAMPLE_BIT(WEIGHT, "-W"),
	SAMPLE_BIT(DATA_SRC, "-d"),
	SAMPLE_BIT(TRANSACTION, "--transaction"),
	SAMPLE_BIT(REGS_INTR, "--intr-regs"),
	SAMPLE_BIT(PHYS_ADDR, "--phys-data"),
	SAMPLE_BIT(CGROUP, "--all-cgroups"),
	SAMPLE_BIT(DATA_PAGE_SIZE, "--data-page-size"),
	SAMPLE_BIT(CODE_PAGE_SIZE, "--code-page-size"),
	SAMPLE_BIT(WEIGHT_STRUCT, "-W"),
};

const struct filter_sample_bit *filter_sample_bit__find(uint64_t bit)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(sample_bits); i++) {
		if (sample_bits[i].bit == bit)
			return &sample_bits[i];
	}
	return NULL;
}

const struct filter_field *filter_field__find(const char *name, size_t len)
{
	const struct filter_field *field;

	filter_fields__for_each(field) {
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

bool filter_field__suits(const struct filter_field *field, const struct filter_event *event)
{
	return !field->pmus || (field->pmus & event->pmu);
}

bool filter_field__sampled(const struct filter_field *field, const struct filter_event *event)
{
	uint64_t any_of = field->sample_bit;

	if (any_of == PERF_SAMPLE_ID)
		any_of |= PERF_SAMPLE_IDENTIFIER;
	if (any_of == PERF_SAMPLE_WEIGHT)
		any_of |= PERF_SAMPLE_WEIGHT_STRUCT;
	return filter_field__suits(field, event) && (!any_of || (event->sample_type & any_of));
}

uint64_t filter_field__mask(const struct filter_field *field, const struct filter_event *event)
{
	if (field->fetch_mask && event->pmu == FILTER_PMU_IBS_FETCH)
		return field->fetch_mask;
	if (field->zen3_mask && !(event->ibs_traits & FILTER_IBS_ZEN4))
		return field->zen3_mask;
	/* Where the weight comes in parts, the weight is the first of them. */
	if (field->sample_bit == PERF_SAMPLE_WEIGHT &&
	    (event->sample_type & PERF_SAMPLE_WEIGHT_STRUCT))
		return FILTER_BITS(0, 32);
	return field->mask;
}

bool filter_field__decode(const struct filter_field *field, const struct filter_event *event,
			  uint64_t bits, uint64_t *value)
{
	if (!field->codes)
		*value = bits;
	else if (event->ibs_traits & FILTER_IBS_ERRATA)
		*value = field->codes->with_errata[bits];
	else
		*value = field->codes->usual[bits];
	return !field->codes || *value;
}

const char *filter_field__cpus_text(const struct filter_field *field)
{
	if (field->cpus.with & (FILTER_IBS_STRMST | FILTER_IBS_RMTSOCKET))
		return "from Zen 6";
	if (field->cpus.with & (FILTER_IBS_LDLAT | FILTER_IBS_PAGE_SIZE))
		return "from Zen 5";
	if (field->cpus.with & FILTER_IBS_ZEN4)
		return "from Zen 4";
	if (field->cpus.without & FILTER_IBS_PAGE_SIZE)
		return "up to Zen 4";
	return field->cpus.without & FILTER_IBS_ERRATA ? "not with erratum 1238" : "";
}

#define OLD_REMOTE_RAM		(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define OLD_REMOTE_CACHE	(PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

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
