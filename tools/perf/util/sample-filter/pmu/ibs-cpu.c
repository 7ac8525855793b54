// SPDX-License-Identifier: GPL-2.0
/* From a CPU's identity and capabilities to the traits that the table of fields asks for. */
#include "../lang/bits.h"
#include "ibs.h"
#include "../lang/chars.h"

static const struct {
	const char *name;
	enum filter_ibs_trait trait;
} caps[] = {
	{ "zen4_ibs_extensions", FILTER_IBS_ZEN4 },
	{ "ldlat", FILTER_IBS_LDLAT },
	{ "dtlb_pgsize", FILTER_IBS_PAGE_SIZE },
	{ "strmst", FILTER_IBS_STRMST },
	{ "rmtsocket", FILTER_IBS_RMTSOCKET },
};

#define LAST_LISTED_FAMILY	0x1a

static const struct {
	unsigned int family, first_model, last_model;
	enum filter_ibs_trait trait;
} models[] = {
	{ 0x19, 0x00, 0x0f, FILTER_IBS_ERRATA },
	{ 0x1a, 0x50, 0x5f, FILTER_IBS_FETCH_PHYS },
	{ 0x1a, 0x80, 0xaf, FILTER_IBS_FETCH_PHYS },
	{ 0x1a, 0xc0, 0xcf, FILTER_IBS_FETCH_PHYS },
};

unsigned int filter_ibs__cap_trait(const char *name, size_t len)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(caps); i++) {
		if (filter_is_word(name, len, caps[i].name))
			return caps[i].trait;
	}
	return 0;
}

unsigned int filter_ibs__cpuid_traits(const char *cpuid)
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
	return family > LAST_LISTED_FAMILY ? FILTER_IBS_FETCH_PHYS : 0;
}
