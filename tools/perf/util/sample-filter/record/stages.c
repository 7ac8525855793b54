// SPDX-License-Identifier: GPL-2.0
/* Shares an event's filter out among the event's own attributes, the PMU and a back end. */
#include "util/bpf-gen/regs.h"
#include "util/sample-filter/pmu/ibs.h"
#include "live-private.h"
#include "util/sample-filter/common/option.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/amd-ibs/open.h"
#include "util/kernel-support/features.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/util.h"

#define MODE(name)	(1U << FILTER_MODE_##name)
#define SOURCE(name)	FILTER_SRC_BIT(FILTER_SRC_##name)

void evsel__describe_for_filter(struct evsel *evsel, struct filter_event *event)
{
	const char *pmu = NULL;

	if (evsel__is_ibs(evsel))
		pmu = evsel__is_ibs_fetch(evsel) ? "ibs_fetch" : "ibs_op";
	sample_filter__describe_event(&evsel->core.attr, pmu, event);
	if (pmu)
		event->ibs_traits = sample_filter__host_ibs_traits();
}

/* Only the prepared sample tells a guest's from the host's, so that is done on demand. */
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

static unsigned int possible_ops(const struct evsel *evsel, const struct filter_event *event)
{
	if (event->pmu != FILTER_PMU_IBS_OP || !kernel_has(KERNEL_IBS_LDST))
		return 0;
	/* An event that the kernel forwards to IBS gets swfilt when it is opened. */
	if (evsel->core.attr.type >= PERF_TYPE_MAX && !evsel__ibs_term(evsel, "swfilt"))
		return 0;
	return ((evsel__ibs_term(evsel, "ldop") ? FILTER_OPS_LOADS : 0) |
		(evsel__ibs_term(evsel, "stop") ? FILTER_OPS_STORES : 0)) ?: FILTER_OPS_ANY;
}

static void get_facts(struct evsel *evsel, struct filter_facts *facts)
{
	unsigned int guest = cares_for_guests(evsel) ? MODE(GUEST) : 0;

	evsel__describe_for_filter(evsel, &facts->event);
	facts->e_machine = pt_regs_host_machine();
	facts->ops = possible_ops(evsel, &facts->event);

	facts->modes = 0;
	if (filter_mode_bits__find(facts->e_machine))
		facts->modes = MODE(USER) | MODE(KERNEL) | guest;
	if (evsel->core.attr.exclude_kernel)
		facts->modes = MODE(USER) | guest;
}

static void push_down(struct evsel *evsel, struct filter_facts *facts)
{
	const struct live_filter *live = evsel->live_filter;
	unsigned int ops = filter_ops__needed(live->parts, live->nr_parts, facts);

	if (ops == facts->ops)
		return;

	facts->ops = ops;
	evsel__set_ibs_term(evsel, "ldop", ops & FILTER_OPS_LOAD_ONLY);
	evsel__set_ibs_term(evsel, "stop", ops & FILTER_OPS_STORE_ONLY);
}

static int make_plan(struct evsel *evsel, const struct filter_facts *facts)
{
	struct live_filter *live = evsel->live_filter;
	struct filter_error err;

	live->backend = NULL;
	filter_plan__release(&live->plan);
	if (filter_plan__lower(&live->plan, live->parts, live->nr_parts, facts, &err))
		return sample_filter__report(&err);
	if (live->plan.start == FILTER_KEEP)
		return 0;

	live_kernel__describe(&live->kernel);
	/* These two take time to find out. */
	if (live->plan.sources & (SOURCE(RAW) | SOURCE(RAW_SIZE)))
		live->kernel.raw_helper = kernel_has(KERNEL_RAW_RECORD);
	if (live->plan.sources & SOURCE(CGROUP) && cgroup_is_v2("perf_event") <= 0)
		live->kernel.prepared |= SOURCE(CGROUP);
	if (cares_for_guests(evsel))
		live->kernel.prepared |= SOURCE(IP) | SOURCE(MODE);

	live->backend = live_kernel__may_load() ? &live_backend_compiled : &live_backend_pinned;
	return 0;
}

int evsel__foresee_filter(struct evsel *evsel, bool user_only)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_facts facts;
	int err;

	get_facts(evsel, &facts);
	facts.event.sample_type = ~(u64)PERF_SAMPLE_WEIGHT;
	if (user_only)
		facts.modes = MODE(USER) | (facts.modes & MODE(GUEST));

	push_down(evsel, &facts);
	err = make_plan(evsel, &facts);
	return err ?: live->backend ? live->backend->check(evsel) : 0;
}

int evsel__plan_filter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_facts facts;
	int err;

	get_facts(evsel, &facts);
	err = make_plan(evsel, &facts);
	if (err)
		return err;

	if (live->plan.start == FILTER_DROP)
		pr_warning("Warning: --filter: no sample of %s can pass\n", evsel__name(evsel));
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		pr_warning("Warning: --filter: with :S, a kept sample of %s also carries the counts of those that were dropped before it\n",
			   evsel__name(evsel));
	return 0;
}

static bool always_holds(const struct filter_node *part, const struct filter_facts *facts)
{
	struct filter_error err;
	struct filter_plan plan;
	bool holds = !filter_plan__lower(&plan, &part, 1, facts, &err) && plan.start == FILTER_KEEP;

	filter_plan__release(&plan);
	return holds;
}

static void explain_part(struct evsel *evsel, const struct filter_node *part, FILE *out)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_facts facts, without_pmu;

	get_facts(evsel, &facts);
	without_pmu = facts;
	without_pmu.ops = 0;

	fputs("  ", out);
	filter_node__print(part, out);
	if (always_holds(part, &without_pmu))
		fputs(": always true on this event\n", out);
	else if (always_holds(part, &facts) || !live->backend)
		fprintf(out, ": the PMU (ldop=%d,stop=%d)\n", evsel__ibs_term(evsel, "ldop"),
			evsel__ibs_term(evsel, "stop"));
	else
		fprintf(out, ": %s, %s\n", live->backend->name,
			live->early ? "early (before the sample is prepared)" : "late");
}

/* These change what a sample stands for, and hide their drops, so perf only names them. */
static void name_hardware_filters(struct evsel *evsel, FILE *out)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_ibs_term terms[FILTER_IBS_MAX_TERMS];
	struct filter_facts facts;
	struct perf_pmu *pmu;
	int nr;

	get_facts(evsel, &facts);
	if (!facts.event.pmu)
		return;

	pmu = perf_pmus__find(facts.event.pmu == FILTER_PMU_IBS_OP ? "ibs_op" : "ibs_fetch");
	nr = filter_ibs__fitting_terms(live->parts, live->nr_parts, &facts, terms);
	for (int i = 0; i < nr; i++) {
		if (perf_pmu__has_format(pmu, terms[i].name))
			fprintf(out, "  the hardware's %s/%s=%u/ would fit, but counts no drops\n",
				pmu->name, terms[i].name, terms[i].value);
	}
}

void evsel__explain_filter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;

	for (int i = 0; i < live->nr_options; i++) {
		fprintf(stderr, "filter on %s: ", evsel__name(evsel));
		filter_node__print(&live->options[i]->filter.root, stderr);
		fputc('\n', stderr);
	}
	for (int i = 0; i < live->nr_parts; i++)
		explain_part(evsel, live->parts[i], stderr);
	name_hardware_filters(evsel, stderr);
}
