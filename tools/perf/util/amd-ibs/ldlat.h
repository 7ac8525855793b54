/* SPDX-License-Identifier: GPL-2.0 */
/* --ldlat of perf mem record and perf c2c record, as a sample filter. */
#ifndef __PERF_AMD_IBS_LDLAT_H
#define __PERF_AMD_IBS_LDLAT_H

struct perf_pmu;

/* Before the options are parsed: if @pmu is ibs_op, there is no threshold unless one is given. */
void ibs_ldlat__init(const struct perf_pmu *pmu);

/*
 * Once the events are chosen, and before their names are made: if @pmu is ibs_op, move the
 * threshold into an option for perf record, and add that at @argv[*@argc]. Returns 0, or a
 * negative errno whose cause has been printed.
 */
int ibs_ldlat__record_args(struct perf_pmu *pmu, const char **argv, int *argc);

#endif /* __PERF_AMD_IBS_LDLAT_H */
