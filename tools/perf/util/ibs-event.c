// SPDX-License-Identifier: GPL-2.0
/* The attributes with which AMD IBS events are opened. */
#include <string.h>

#include "evsel.h"
#include "ibs-event.h"
#include "kernel-features.h"
#include "mem-events.h"
#include "pmu.h"
#include "util.h"

/* The core events that AMD's driver forwards to ibs_op when they are precise. */
#define AMD_EVENT_CYCLES	0x76
#define AMD_EVENT_RETIRED_OPS	0xc1

/* The tags are those of other PMUs, so that one perf mem command suits them all. */
static struct perf_mem_event ibs_mem_events[PERF_MEM_EVENTS__MAX] = {
	[PERF_MEM_EVENTS__LOAD]		= { .tag = "ldlat-loads",  .name = "%s/ldop=1/" },
	[PERF_MEM_EVENTS__STORE]	= { .tag = "ldlat-stores", .name = "%s/stop=1/" },
	[PERF_MEM_EVENTS__LOAD_STORE]	= { .tag = "mem-ldst",     .name = "%s/ldop=1,stop=1/" },
};

static bool is_ibs_pmu(const struct perf_pmu *pmu)
{
	return pmu && (!strcmp(pmu->name, "ibs_op") || !strcmp(pmu->name, "ibs_fetch"));
}

/* swfilt excludes nothing by itself, and as a default it yields to the user's swfilt=0. */
static void default_to_swfilt(const struct perf_pmu *pmu __maybe_unused,
			      struct perf_event_attr *attr)
{
	attr->config2 |= IBS_CONFIG2_SWFILT;
}

void perf_pmu__ibs_init(struct perf_pmu *pmu)
{
	if (!is_ibs_pmu(pmu) || !kernel_has(KERNEL_IBS_SWFILT))
		return;

	pmu->perf_event_attr_init_default = default_to_swfilt;
	if (pmu->mem_events && kernel_has(KERNEL_IBS_LDST))
		pmu->mem_events = ibs_mem_events;
}

static bool can_be_forwarded(const struct perf_event_attr *attr)
{
	bool cycles = attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES;
	bool raw = attr->type == PERF_TYPE_RAW &&
		   (attr->config == AMD_EVENT_CYCLES || attr->config == AMD_EVENT_RETIRED_OPS);

	return (cycles || raw) && kernel_has_pmu("ibs_op", "");
}

static bool is_forwarded(const struct evsel *evsel)
{
	return evsel->core.attr.precise_ip && can_be_forwarded(&evsel->core.attr);
}

bool evsel__is_ibs(struct evsel *evsel)
{
	if (evsel->core.attr.type < PERF_TYPE_MAX)
		return is_forwarded(evsel);
	return is_ibs_pmu(evsel__find_pmu(evsel));
}

bool evsel__is_ibs_fetch(struct evsel *evsel)
{
	return evsel__is_ibs(evsel) && !is_forwarded(evsel) &&
	       !strcmp(evsel__find_pmu(evsel)->name, "ibs_fetch");
}

bool evsel__ibs_may_drop(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return attr->exclude_user || attr->exclude_kernel ||
	       attr->config2 & (IBS_CONFIG2_LDOP | IBS_CONFIG2_STOP);
}

/* Called before every attempt, as a fallback can turn an IBS event into another kind. */
void evsel__ibs_before_open(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	bool forwarded = is_forwarded(evsel);

	if (evsel->forwarded_to_ibs && !forwarded) {
		attr->config2 &= ~IBS_CONFIG2_SWFILT;
		if (!evsel->exclude_GH)
			attr->exclude_guest = !perf_guest;
		evsel->forwarded_to_ibs = false;
	}
	if (!evsel__is_ibs(evsel))
		return;

	if (forwarded) {
		/* The default event has always been the core's counter on such a kernel. */
		if (evsel->precise_max && !kernel_has(KERNEL_IBS_SWFILT))
			return;
		if (kernel_has(KERNEL_IBS_SWFILT))
			attr->config2 |= IBS_CONFIG2_SWFILT;
		evsel->forwarded_to_ibs = true;
	}

	/*
	 * perf sets exclude_guest unasked, and IBS refuses it. The fallback for
	 * EINVAL would strip every newer attribute before it came to this one.
	 */
	if (!evsel->exclude_GH)
		attr->exclude_guest = 0;
}
