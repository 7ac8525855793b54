// SPDX-License-Identifier: GPL-2.0
/* Divides an event's filter among the event's own attributes, the PMU's driver and a back end. */
#include "live-private.h"
#include "util/bpf-gen/regs.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/kernel-support/features.h"
#include "util/sample-filter/common/option.h"
#include "util/util.h"

#define MODE(name)	(1U << FILTER_MODE_##name)

/* Telling a guest's sample from the host's takes the prepared sample, so ask if it matters. */
static bool cares_for_guests(const struct evsel *evsel)
{
	const struct filter_value *value;
	const struct filter_test *test;
	int i;

	live_filter__for_each_test(evsel->live_filter, test, i) {
		filter_test__for_each_value(test, value) {
			if (test->field->type == FILTER_TYPE_MODE &&
			    value->number == FILTER_MODE_GUEST)
				return true;
		}
	}
	return perf_guest || evsel->core.attr.exclude_host ||
	       (evsel->exclude_GH && !evsel->core.attr.exclude_guest);
}

static void get_constraints(struct evsel *evsel, struct filter_constraints *constraints)
{
	unsigned int guest = cares_for_guests(evsel) ? MODE(GUEST) : 0;

	evsel__describe_for_filter(evsel, &constraints->event);
	constraints->e_machine = pt_regs_host_machine();
	constraints->classes = evsel__driver_classes(evsel, constraints->event.pmu);

	constraints->modes = 0;
	if (filter_mode_bits__find(constraints->e_machine))
		constraints->modes = MODE(USER) | MODE(KERNEL) | guest;
	if (evsel->core.attr.exclude_kernel)
		constraints->modes = MODE(USER) | guest;
}

static int make_plan(struct evsel *evsel, const struct filter_constraints *constraints)
{
	struct live_filter *live = evsel->live_filter;
	struct filter_error err;

	live->backend = NULL;
	filter_plan__release(&live->plan);
	if (filter_plan__lower(&live->plan, live->parts, live->nr_parts, constraints, &err))
		return sample_filter__report(&err);
	if (live->plan.start == FILTER_KEEP)
		return 0;

	live_kernel__describe(&live->kernel);
	/* These two probes take time, so they are made only for a plan that needs them. */
	if (live->plan.sources & (FILTER_SRC(RAW) | FILTER_SRC(RAW_SIZE)))
		live->kernel.raw_helper = kernel_has(KERNEL_RAW_RECORD);
	if (live->plan.sources & FILTER_SRC(CGROUP) && cgroup_is_v2("perf_event") <= 0)
		live->kernel.prepared |= FILTER_SRC(CGROUP);
	if (cares_for_guests(evsel))
		live->kernel.prepared |= FILTER_SRC(IP) | FILTER_SRC(MODE);

	live->backend = live_kernel__may_load() ? &live_backend_compiled : &live_backend_pinned;
	return 0;
}

int evsel__precheck_filter(struct evsel *evsel, bool user_only)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_constraints constraints;
	int err;

	get_constraints(evsel, &constraints);
	/* Whatever the filter tests is about to be turned on. */
	constraints.event.sample_type = ~(u64)PERF_SAMPLE_WEIGHT;
	if (user_only)
		constraints.modes = MODE(USER) | (constraints.modes & MODE(GUEST));

	evsel__push_down_filter(evsel, &constraints);
	err = make_plan(evsel, &constraints);
	if (err || !live->backend)
		return err;
	return live->backend->precheck(evsel);
}

int evsel__plan_filter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_constraints constraints;
	int err;

	get_constraints(evsel, &constraints);
	err = make_plan(evsel, &constraints);
	if (err)
		return err;

	if (live->plan.start == FILTER_DROP)
		pr_warning("Warning: --filter: no sample of %s can pass\n", evsel__name(evsel));
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		pr_warning("Warning: --filter: with :S, a kept sample of %s also carries the counts of those that were dropped before it\n",
			   evsel__name(evsel));
	return 0;
}

static bool always_holds(const struct filter_node *part,
			 const struct filter_constraints *constraints)
{
	struct filter_error err;
	struct filter_plan plan;
	bool holds = !filter_plan__lower(&plan, &part, 1, constraints, &err) &&
		     plan.start == FILTER_KEEP;

	filter_plan__release(&plan);
	return holds;
}

static void explain_part(struct evsel *evsel, const struct filter_node *part, FILE *out)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_constraints constraints, without_pmu;

	get_constraints(evsel, &constraints);
	without_pmu = constraints;
	without_pmu.classes = 0;

	fputs("  ", out);
	filter_node__print(part, out);
	if (always_holds(part, &without_pmu) || (!constraints.classes && !live->backend)) {
		fputs(": always true on this event\n", out);
	} else if (always_holds(part, &constraints) || !live->backend) {
		fputs(": the PMU (", out);
		evsel__fprintf_driver_terms(evsel, constraints.event.pmu, out);
		fputs(")\n", out);
	} else {
		fprintf(out, ": %s, %s\n", live->backend->name,
			live->early ? "early (before the sample is prepared)" : "late");
	}
}

void evsel__explain_filter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_constraints constraints;

	for (int i = 0; i < live->nr_options; i++) {
		fprintf(stderr, "filter on %s: ", evsel__name(evsel));
		filter_node__print(&live->options[i]->filter.root, stderr);
		fputc('\n', stderr);
	}
	for (int i = 0; i < live->nr_parts; i++)
		explain_part(evsel, live->parts[i], stderr);

	get_constraints(evsel, &constraints);
	evsel__suggest_hardware_terms(evsel, &constraints, stderr);
}
