// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware's ldlat term does not do what --ldlat does on other PMUs. It exists only from
 * Zen 5, takes only 128 to 2048, and discards the stores and a load of just that latency.
 * Nor can its discards be counted. A sample filter has none of these limits.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "ldlat.h"
#include "util/debug.h"
#include "util/mem-events.h"
#include "util/pmu.h"

/* IbsDcMissLat has 16 bits. */
#define MAX_LATENCY	65535

static bool uses_filter(const struct perf_pmu *pmu)
{
#ifndef HAVE_LIBBPF_SUPPORT
	/* This perf has no sample filters, so the term is better than an error. */
	if (pmu->mem_events[PERF_MEM_EVENTS__LOAD_STORE].ldlat)
		return false;
#endif
	return !strcmp(pmu->name, "ibs_op");
}

void ibs_ldlat__init(const struct perf_pmu *pmu)
{
	if (uses_filter(pmu))
		perf_mem_events__loads_ldlat = 0;
}

/* The test for the samples that are kept whatever their latency. */
static const char *exempt_samples(struct perf_pmu *pmu)
{
	/* A driver with no event for loads also passes the ops that do not touch memory. */
	if (!perf_pmu__mem_events_ptr(pmu, PERF_MEM_EVENTS__LOAD)->tag)
		return "event != ibs_op || mem_op == store";

	/* An op that loads and stores is wanted as a store, however fast its load was. */
	if (perf_mem_record[PERF_MEM_EVENTS__STORE] || perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE])
		return "mem_op != load || mem_op == store";

	/* The filter is also given to any event that the user adds. */
	return "mem_op != load";
}

int ibs_ldlat__record_args(struct perf_pmu *pmu, const char **argv, int *argc)
{
	unsigned int latency = perf_mem_events__loads_ldlat;
	static char option[80];

	if (!latency || !uses_filter(pmu))
		return 0;

	if (latency > MAX_LATENCY) {
		pr_err("Error: --ldlat %u would keep no load: IBS measures at most %d cycles\n",
		       latency, MAX_LATENCY);
		return -ERANGE;
	}

	/* This turns the hardware's term off. */
	perf_mem_events__loads_ldlat = 0;

	if (!perf_mem_record[PERF_MEM_EVENTS__LOAD] &&
	    !perf_mem_record[PERF_MEM_EVENTS__LOAD_STORE]) {
		pr_warning("Warning: --ldlat has no effect, as only stores are recorded\n");
		return 0;
	}

	scnprintf(option, sizeof(option), "--filter=%s || weight >= %u", exempt_samples(pmu),
		  latency);
	argv[(*argc)++] = option;
	return 0;
}
