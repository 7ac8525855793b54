// SPDX-License-Identifier: GPL-2.0
/* The event terms through which a PMU does a part of the filter itself. */
#include "live-private.h"
#include "util/amd-ibs/open.h"
#include "util/bpf-gen/regs.h"
#include "util/kernel-support/features.h"
#include "util/pmu.h"
#include "util/sample-filter/common/event.h"
#include "util/sample-filter/pmu/push-down.h"

/* The PMU that takes the event's samples. NULL for a generic event that is not forwarded. */
static struct perf_pmu *sampling_pmu(const struct evsel *evsel)
{
	if (evsel->core.attr.type < PERF_TYPE_MAX)
		return evsel__forwarded_pmu(evsel);
	return evsel__find_pmu(evsel);
}

void evsel__describe_for_filter(struct evsel *evsel, struct filter_event *event)
{
	const struct perf_pmu *pmu = sampling_pmu(evsel);

	local_event__describe(&evsel->core.attr, pmu ? pmu->name : NULL, event);
	filter_event__set_evsel(event, evsel);
}

enum filter_blind_spot evsel__blind_spot(struct evsel *evsel)
{
	struct perf_event_attr attr = evsel->core.attr;
	struct filter_event event;

	/* Until the event is open, 'P' stands for a precision that is yet to be found. */
	if (evsel->precise_max && !evsel->core.fd)
		attr.precise_ip = 1;
	evsel__describe_for_filter(evsel, &event);
	return filter_blind_spot__find(&attr, event.pmu, pt_regs_host_machine());
}

static bool has_term(const struct evsel *evsel, const char *term)
{
	return evsel->core.attr.config2 & perf_pmu__config2_bit(sampling_pmu(evsel), term);
}

#define for_each_term(driver, i) \
	for ((i) = 0; (i) < FILTER_MAX_DRIVER_TERMS && (driver)->terms[i].name; (i)++)

unsigned int evsel__driver_classes(const struct evsel *evsel, const struct filter_pmu *pmu)
{
	const struct filter_driver *driver = pmu ? pmu->driver : NULL;
	unsigned int terms = 0;
	int i;

	if (!driver || !kernel_has_pmu_feature(pmu->name, driver->cap))
		return 0;
	/* A forwarded event gets the enabling term when it is opened. */
	if (!evsel__forwarded_pmu(evsel) && !has_term(evsel, driver->enable))
		return 0;

	for_each_term(driver, i)
		terms |= has_term(evsel, driver->terms[i].name) << i;
	return filter_driver__classes(driver, terms);
}

void evsel__push_down_filter(struct evsel *evsel, struct filter_constraints *constraints)
{
	const struct live_filter *live = evsel->live_filter;
	const struct filter_driver *driver;
	unsigned int classes;
	int i;

	classes = filter_driver__classes_needed(live->parts, live->nr_parts, constraints);
	if (classes == constraints->classes)
		return;

	constraints->classes = classes;
	driver = constraints->event.pmu->driver;
	for_each_term(driver, i) {
		u64 bit = perf_pmu__config2_bit(sampling_pmu(evsel), driver->terms[i].name);

		if (driver->terms[i].classes & ~classes)
			evsel->core.attr.config2 &= ~bit;
		else
			evsel->core.attr.config2 |= bit;
	}
}

void evsel__fprintf_driver_terms(const struct evsel *evsel, const struct filter_pmu *pmu, FILE *out)
{
	int i;

	for_each_term(pmu->driver, i) {
		const char *term = pmu->driver->terms[i].name;

		fprintf(out, "%s%s=%d", i ? "," : "", term, has_term(evsel, term));
	}
}

void evsel__suggest_hardware_terms(const struct evsel *evsel,
				   const struct filter_constraints *constraints, FILE *out)
{
	const struct filter_pmu *pmu = constraints->event.pmu;
	const struct live_filter *live = evsel->live_filter;

	for (int i = 0; pmu && i < FILTER_MAX_HARDWARE_TERMS && pmu->hardware[i].name; i++) {
		const struct filter_hardware_term *term = &pmu->hardware[i];
		uint64_t value = filter_hardware_term__fit(term, live->parts, live->nr_parts,
							   constraints);

		if (value && perf_pmu__has_format(sampling_pmu(evsel), term->name))
			fprintf(out,
				"  the hardware's %s/%s=%llu/ would fit, but counts no drops\n",
				pmu->name, term->name, (unsigned long long)value);
	}
}
