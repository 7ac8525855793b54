// SPDX-License-Identifier: GPL-2.0
/* The attributes with which AMD IBS events are opened. */
#include <string.h>

#include "util/debug.h"
#include "util/evsel.h"
#include "open.h"
#include "util/kernel-support/features.h"
#include "util/mem-events.h"
#include "util/pmu.h"
#include "util/pmus.h"

/* The core events that AMD's driver forwards to ibs_op when they are precise. */
#define AMD_EVENT_CYCLES	0x76
#define AMD_EVENT_RETIRED_OPS	0xc1

/* The tags are those of other PMUs, so that one perf mem command suits them all. */
static struct perf_mem_event ibs_mem_events[PERF_MEM_EVENTS__MAX] = {
	[PERF_MEM_EVENTS__LOAD]		= { .tag = "ldlat-loads",  .name = "%s/ldop=1/" },
	[PERF_MEM_EVENTS__STORE]	= { .tag = "ldlat-stores", .name = "%s/stop=1/" },
	[PERF_MEM_EVENTS__LOAD_STORE]	= { .tag = "mem-ldst",     .name = "%s/ldop=1,stop=1/" },
};

/* For hardware that can filter by latency. ldlat.c says when the term is not 0. */
static struct perf_mem_event ibs_mem_events_ldlat[PERF_MEM_EVENTS__MAX] = {
	[PERF_MEM_EVENTS__LOAD] = {
		.tag = "ldlat-loads", .name = "%s/ldop=1,ldlat=%u/", .ldlat = true,
	},
	[PERF_MEM_EVENTS__STORE] = {
		.tag = "ldlat-stores", .name = "%s/stop=1/",
	},
	[PERF_MEM_EVENTS__LOAD_STORE] = {
		.tag = "mem-ldst", .name = "%s/ldop=1,stop=1,ldlat=%u/", .ldlat = true,
	},
};

static bool is_ibs_pmu(const struct perf_pmu *pmu)
{
	return pmu && (!strcmp(pmu->name, "ibs_op") || !strcmp(pmu->name, "ibs_fetch"));
}

u64 perf_pmu__config2_bit(const struct perf_pmu *pmu, const char *term)
{
	/* This also reads the format, which perf_pmu__format_bits() does not. */
	if (!pmu || perf_pmu__format_type(pmu, term) != PERF_PMU_FORMAT_VALUE_CONFIG2)
		return 0;
	return perf_pmu__format_bits(pmu, term);
}

/* ibs_op has all the terms, and ibs_fetch uses the same bit for swfilt. */
bool evsel__ibs_term(const struct evsel *evsel, const char *term)
{
	return evsel->core.attr.config2 & perf_pmu__config2_bit(perf_pmus__find("ibs_op"), term);
}

static void set_swfilt(struct evsel *evsel, bool on)
{
	u64 bit = perf_pmu__config2_bit(perf_pmus__find("ibs_op"), "swfilt");

	if (on)
		evsel->core.attr.config2 |= bit;
	else
		evsel->core.attr.config2 &= ~bit;
}

/* swfilt alone excludes nothing, so it is a safe default. The user can still say swfilt=0. */
static void default_to_swfilt(const struct perf_pmu *pmu, struct perf_event_attr *attr)
{
	attr->config2 |= perf_pmu__config2_bit(pmu, "swfilt");
}

void perf_pmu__ibs_init(struct perf_pmu *pmu)
{
	if (!is_ibs_pmu(pmu) || !kernel_has(KERNEL_IBS_SWFILT))
		return;

	pmu->perf_event_attr_init_default = default_to_swfilt;
	if (!pmu->mem_events || !kernel_has(KERNEL_IBS_LDST))
		return;

	if (pmu->mem_events[PERF_MEM_EVENTS__LOAD_STORE].ldlat)
		pmu->mem_events = ibs_mem_events_ldlat;
	else
		pmu->mem_events = ibs_mem_events;
}

static bool can_be_forwarded(const struct perf_event_attr *attr)
{
	bool cycles = attr->type == PERF_TYPE_HARDWARE &&
		      (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
	bool raw = attr->type == PERF_TYPE_RAW &&
		   (attr->config == AMD_EVENT_CYCLES || attr->config == AMD_EVENT_RETIRED_OPS);

	return (cycles || raw) && kernel_has_pmu("ibs_op", "");
}

static bool is_forwarded(const struct evsel *evsel)
{
	return evsel->core.attr.precise_ip && can_be_forwarded(&evsel->core.attr);
}

struct perf_pmu *evsel__forwarded_pmu(const struct evsel *evsel)
{
	return is_forwarded(evsel) ? perf_pmus__find("ibs_op") : NULL;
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
	       evsel__ibs_term(evsel, "ldop") || evsel__ibs_term(evsel, "stop");
}

/* The modifier P leaves the choice to perf, and precision is not worth a broken call graph. */
static bool would_break_unwinding(const struct evsel *evsel)
{
	return evsel->precise_max && is_forwarded(evsel) &&
	       evsel->core.attr.sample_type & PERF_SAMPLE_STACK_USER &&
	       !kernel_has(KERNEL_IBS_INTERRUPT_REGS);
}

/* Called before every attempt, as a fallback can turn an IBS event into another kind. */
void evsel__ibs_before_open(struct evsel *evsel)
{
	bool forwarded;

	if (would_break_unwinding(evsel)) {
		pr_debug("%s: not using IBS, whose user stacks this kernel gets wrong\n",
			 evsel__name(evsel));
		evsel->core.attr.precise_ip = 0;
	}

	forwarded = is_forwarded(evsel) && kernel_has(KERNEL_IBS_SWFILT);
	if (forwarded || evsel->forwarded_to_ibs)
		set_swfilt(evsel, forwarded);
	evsel->forwarded_to_ibs = forwarded;
}
