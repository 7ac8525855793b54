/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that add to the filter. ../lang/pmu.h says what each can add. */
#ifndef __PERF_FILTER_PMUS_H
#define __PERF_FILTER_PMUS_H

#include "../lang/fields.h"

/* The tables of fields: that of any event, then those of the PMUs, then NULL. */
extern const struct filter_field * const filter_all_fields[];

/* By its name in sysfs; NULL for a PMU that adds nothing. */
const struct filter_pmu *filter_pmu__find(const char *name);

#endif /* __PERF_FILTER_PMUS_H */
