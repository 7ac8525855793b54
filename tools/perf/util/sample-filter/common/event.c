// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"
#include "trace-fields.h"
#include "util/bpf-gen/regs.h"
#include "util/env.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/s390-cpumcf-kernel.h"
#include "util/sample-filter/pmu/pmus.h"
#include "util/session.h"
#include "util/util.h"

/* Samples that are decoded from an s390 trace have these, whatever the event's sample_type. */
#define S390_DECODED_FIELDS	(PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* perf top asks for each sample, so the last answer is kept. */
static unsigned int local_traits(const struct filter_pmu_traits *of)
{
	static __thread const struct filter_pmu_traits *last;
	static __thread unsigned int traits;
	const struct perf_cpu any_cpu = { .cpu = -1 };
	const struct perf_pmu_caps *cap;
	struct perf_pmu *pmu;
	char cpuid[128];

	if (of == last)
		return traits;

	last = of;
	traits = get_cpuid(cpuid, sizeof(cpuid), any_cpu) ? 0 : of->of_cpuid(cpuid);
	pmu = perf_pmus__find(of->caps_pmu);
	if (pmu && perf_pmu__caps_parse(pmu) > 0) {
		list_for_each_entry(cap, &pmu->caps, list)
			traits |= of->of_cap(cap->name, strlen(cap->name));
	}
	return traits;
}

static unsigned int recorded_traits(const struct filter_pmu_traits *of, const struct perf_env *env)
{
	unsigned int traits = of->of_cpuid(env->cpuid);

	for (int i = 0; i < env->nr_pmus_with_caps; i++) {
		const struct pmu_caps *pmu = &env->pmu_caps[i];

		if (strcmp(pmu->pmu_name, of->caps_pmu))
			continue;
		/* Each is NAME=VALUE. */
		for (int j = 0; j < pmu->nr_caps; j++)
			traits |= of->of_cap(pmu->caps[j], strcspn(pmu->caps[j], "="));
	}
	return traits;
}

static void describe_attr(const struct perf_event_attr *attr, struct filter_event *event)
{
	*event = (struct filter_event) {
		.sample_type = attr->sample_type,
		.regs_mask = attr->sample_regs_intr,
		.clock = attr->type == PERF_TYPE_SOFTWARE &&
			 (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
			  attr->config == PERF_COUNT_SW_TASK_CLOCK),
		.big_endian = host_is_bigendian(),
	};

	/* A fixed period is known from the attributes, even if samples do not hold it. */
	if (!attr->freq)
		event->sample_type |= PERF_SAMPLE_PERIOD;
}

void filter_event__set_evsel(struct filter_event *event, struct evsel *evsel)
{
	event->name = evsel__name(evsel);
	event->args = evsel__trace_fields(evsel);
	/* A trace decoder can add a call chain to the samples of another event. */
	event->sample_type |= evsel->synth_sample_type & PERF_SAMPLE_CALLCHAIN;

	/* Its call chain is in its raw data, whatever its sample_type. */
	if (evsel__is_offcpu_event(evsel)) {
		event->sample_type |= PERF_SAMPLE_CALLCHAIN;
		event->clock = true;
	}
}

void local_event__describe(const struct perf_event_attr *attr, const char *pmu_name,
			   struct filter_event *event)
{
	describe_attr(attr, event);
	event->pmu = pmu_name ? filter_pmu__find(pmu_name) : NULL;
	if (event->pmu)
		event->traits = local_traits(event->pmu->traits);
}

unsigned int recorded_machine(struct perf_env *env)
{
	/* The kernel's machine. HEADER_E_MACHINE is that of the tasks, which may be 32-bit. */
	if (!env || !env->arch)
		return pt_regs_host_machine();
	return perf_env__e_machine_nocache(env, /*e_flags=*/NULL);
}

/* The PMU that took an event's samples, if it adds to the filter. */
static const struct filter_pmu *recorded_pmu(const struct perf_env *env,
					     const struct perf_event_attr *attr)
{
	bool precise_core = attr->precise_ip &&
			    (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW);
	const char *mapping = env ? env->pmu_mappings : NULL;

	if (!mapping || (attr->type < PERF_TYPE_MAX && !precise_core))
		return NULL;

	/* Each is TYPE:NAME. */
	for (int i = 0; i < env->nr_pmu_mappings; i++, mapping += strlen(mapping) + 1) {
		char *colon;
		bool own = strtoul(mapping, &colon, 10) == attr->type;
		const struct filter_pmu *pmu;

		if (*colon != ':' || (!own && !precise_core))
			continue;
		pmu = filter_pmu__find(colon + 1);
		if (pmu && (own || pmu->takes_precise))
			return pmu;
	}
	return NULL;
}

void recorded_event__describe(struct evsel *evsel, struct filter_event *event)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	const struct perf_session *session = evsel__session(evsel);
	struct perf_env *env = evsel__env(evsel);

	/* perf top's session has no file, and its events are this machine's. */
	if (session && !session->data && evsel->pmu && attr->type >= PERF_TYPE_MAX) {
		local_event__describe(attr, evsel->pmu->name, event);
	} else {
		describe_attr(attr, event);
		event->pmu = recorded_pmu(env, attr);
		if (event->pmu)
			event->traits = recorded_traits(event->pmu->traits, env);
	}
	filter_event__set_evsel(event, evsel);
	event->big_endian ^= evsel->needs_swap;

	if (!event->pmu && recorded_machine(env) == EM_S390) {
		/* perf inject converts a file's byte order, but not that of its raw records. */
		event->big_endian = true;
		if (attr->config == PERF_EVENT_CPUM_SF_DIAG)
			event->sample_type |= S390_DECODED_FIELDS;
	}
}
