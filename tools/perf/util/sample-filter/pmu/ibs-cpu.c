// SPDX-License-Identifier: GPL-2.0
/* The traits of a CPU's IBS, from its family and model and from the driver's capabilities. */
#include <stdio.h>

#include "../lang/bits.h"
#include "../lang/chars.h"
#include "ibs.h"

static const struct {
	const char *name;
	enum ibs_trait trait;
} caps[] = {
	{ "zen4_ibs_extensions", IBS_ZEN4 },
	{ "ldlat", IBS_LDLAT },
	{ "dtlb_pgsize", IBS_PAGE_SIZE },
	{ "strmst", IBS_STRMST },
	{ "rmtsocket", IBS_RMTSOCKET },
};

#define LAST_LISTED_FAMILY	0x1a

static const struct {
	unsigned int family, first_model, last_model;
	enum ibs_trait trait;
} models[] = {
	{ 0x19, 0x00, 0x0f, IBS_ERRATA },
	{ 0x1a, 0x50, 0x5f, IBS_FETCH_PHYS },
	{ 0x1a, 0x80, 0xaf, IBS_FETCH_PHYS },
	{ 0x1a, 0xc0, 0xcf, IBS_FETCH_PHYS },
};

static unsigned int of_cap(const char *name, size_t len)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(caps); i++) {
		if (filter_is_word(name, len, caps[i].name))
			return caps[i].trait;
	}
	return 0;
}

static unsigned int of_cpuid(const char *cpuid)
{
	const char *numbers = cpuid ? strchr(cpuid, ',') : NULL;
	unsigned int family, model;

	if (!numbers || sscanf(numbers, ",%9u,%9u", &family, &model) != 2)
		return 0;

	for (int i = 0; i < FILTER_ARRAY_SIZE(models); i++) {
		if (family == models[i].family && model >= models[i].first_model &&
		    model <= models[i].last_model)
			return models[i].trait;
	}
	return family > LAST_LISTED_FAMILY ? IBS_FETCH_PHYS : 0;
}

const struct filter_pmu_traits filter_ibs_traits = {
	.of_cpuid	= of_cpuid,
	.of_cap		= of_cap,
	.caps_pmu	= "ibs_op",
};
