// SPDX-License-Identifier: GPL-2.0
/* Which IBS a machine has: this one by sysfs, a recorded one by the header's copy of that. */
#include <string.h>

#include "util/sample-filter/pmu/ibs.h"
#include "option.h"
#include "util/env.h"
#include "util/header.h"
#include "util/pmu.h"
#include "util/pmus.h"

unsigned int sample_filter__host_ibs_traits(void)
{
	const struct perf_cpu any_cpu = { .cpu = -1 };
	static int traits = -1;
	const struct perf_pmu_caps *cap;
	struct perf_pmu *pmu;
	char cpuid[128];

	if (traits >= 0)
		return traits;

	traits = 0;
	if (!get_cpuid(cpuid, sizeof(cpuid), any_cpu))
		traits = filter_ibs__cpuid_traits(cpuid);

	pmu = perf_pmus__find("ibs_op");
	if (pmu && perf_pmu__caps_parse(pmu) > 0) {
		list_for_each_entry(cap, &pmu->caps, list)
			traits |= filter_ibs__cap_trait(cap->name, strlen(cap->name));
	}
	return traits;
}

unsigned int sample_filter__recorded_ibs_traits(const struct perf_env *env)
{
	unsigned int traits = filter_ibs__cpuid_traits(env->cpuid);

	for (int i = 0; i < env->nr_pmus_with_caps; i++) {
		const struct pmu_caps *pmu = &env->pmu_caps[i];

		if (strcmp(pmu->pmu_name, "ibs_op"))
			continue;
		/* Each is NAME=VALUE. */
		for (int j = 0; j < pmu->nr_caps; j++)
			traits |= filter_ibs__cap_trait(pmu->caps[j], strcspn(pmu->caps[j], "="));
	}
	return traits;
}
