// SPDX-License-Identifier: GPL-2.0
/* Says why an AMD IBS event cannot be opened. The driver answers EINVAL to everything. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/kernel-support/advice.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "open.h"
#include "util/kernel-support/features.h"
#include "refusal.h"

static const char no_ibs[] =
	"This machine has no IBS. Only AMD processors have it, and a virtual machine is\n"
	"usually not given it. Record on an AMD host, or sample a clock:\n"
	"    perf record -e cpu-clock -- PROGRAM";

static const char no_swfilt[] =
	"This kernel's IBS driver has no swfilt, so it cannot tell user space from the\n"
	"kernel, and only root can use it. Boot a kernel that has swfilt, or filter the\n"
	"samples as root:\n"
	"    sudo perf record -e ibs_op// --filter 'mode == user' -- PROGRAM";

static const char no_ldst[] =
	"This kernel's IBS driver has no ldop and stop. Boot a kernel that has them, or\n"
	"filter the samples as root:\n"
	"    sudo perf record -e ibs_op// --filter 'mem_op == load' -- PROGRAM";

static const char fetch_has_no_ldst[] =
	"ibs_fetch samples instruction fetches, which neither load nor store. ldop and\n"
	"stop belong to ibs_op:\n"
	"    perf record -e ibs_op/ldop=1/ -- PROGRAM";

const char *ibs__explain_missing_pmu(const char *pmu)
{
	if ((strcmp(pmu, "ibs_op") && strcmp(pmu, "ibs_fetch")) || kernel_has_pmu(pmu, ""))
		return NULL;

	return advice__for_this_perf(no_ibs);
}

const char *ibs__explain_missing_term(const char *pmu, const char *term)
{
	bool ldst = !strcmp(term, "ldop") || !strcmp(term, "stop");
	bool fetch = !strcmp(pmu, "ibs_fetch");

	if (!fetch && strcmp(pmu, "ibs_op"))
		return NULL;
	if (ldst)
		return advice__for_this_perf(fetch ? fetch_has_no_ldst : no_ldst);
	return strcmp(term, "swfilt") ? NULL : advice__for_this_perf(no_swfilt);
}

static bool shares_pmu_with_its_group(struct evsel *evsel)
{
	struct evsel *other;

	for_each_group_evsel(other, evsel__leader(evsel)) {
		if (other != evsel && evsel__is_ibs(other) &&
		    evsel__is_ibs_fetch(other) == evsel__is_ibs_fetch(evsel))
			return true;
	}
	return false;
}

static const char *invalid_because(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
	bool ldst = evsel__ibs_term(evsel, "ldop") || evsel__ibs_term(evsel, "stop");

	if (excludes && !kernel_has(KERNEL_IBS_SWFILT))
		return no_swfilt;
	if (ldst && evsel__is_ibs_fetch(evsel))
		return fetch_has_no_ldst;
	if (ldst && !kernel_has(KERNEL_IBS_LDST))
		return no_ldst;
	if ((excludes || ldst) && !evsel__ibs_term(evsel, "swfilt"))
		return "ldop, stop and the modifiers u and k\n"
		       "need swfilt, which the event turns off. perf turns it on by itself:\n"
		       "    perf record -e ibs_op/ldop=1/u -- PROGRAM";
	if (evsel->exclude_GH || attr->exclude_idle)
		return "IBS cannot tell host from guest, or the idle task from others,\n"
		       "so it does not take the modifiers G, H and I:\n"
		       "    perf record -e ibs_op// -- PROGRAM";
	if (shares_pmu_with_its_group(evsel))
		return "Each IBS PMU has one counter, so a group can hold only one of its events:\n"
		       "    perf record -e ibs_op/ldop=1,stop=1/ -- PROGRAM";
	if (!attr->sample_period)
		return "IBS samples, and cannot count:\n"
		       "    perf record -e ibs_op// -- PROGRAM";
	if (!attr->freq && attr->sample_period < (evsel__is_ibs_fetch(evsel) ? 16 : 144))
		return "The hardware takes no period under 144 for ops, or 16 for fetches:\n"
		       "    perf record -e ibs_op// -c 100000 -- PROGRAM";
	return NULL;
}

int evsel__explain_ibs_refusal(struct evsel *evsel, int err, char *msg, size_t size)
{
	const char *cause = err == EINVAL && evsel__is_ibs(evsel) ? invalid_because(evsel) : NULL;

	if (!cause)
		return 0;
	return scnprintf(msg, size, "The kernel refuses %s (Invalid argument).\n%s",
			 evsel__name(evsel), advice__for_this_perf(cause));
}
