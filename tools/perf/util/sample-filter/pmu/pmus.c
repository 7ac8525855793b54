// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../lang/bits.h"
#include "ibs.h"
#include "pmus.h"

const struct filter_field * const filter_all_fields[] = {
	filter_common_fields, filter_ibs_fields, NULL
};

static const struct filter_pmu * const pmus[] = { &filter_ibs_op, &filter_ibs_fetch };

const struct filter_pmu *filter_pmu__find(const char *name)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(pmus); i++) {
		if (!strcmp(pmus[i]->name, name))
			return pmus[i];
	}
	return NULL;
}
