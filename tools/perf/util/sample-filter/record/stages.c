// SPDX-License-Identifier: GPL-2.0
/*
 * Divides an event's filter among the stages: the event's own attributes and the PMU's
 * driver, a back end in the kernel, and perf. Each gets what those before it cannot decide.
 */
#include <stdlib.h>

#include "judge.h"
#include "live-private.h"
#include "util/bpf-gen/regs.h"
#include "util/cgroup.h"
#include "util/kernel-support/features.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/common/probe.h"
#include "util/util.h"

#define MODE(name)	(1U << FILTER_MODE_##name)

#define FILE_SOURCES	(FILTER_SRC(EXE_FILE) | FILTER_SRC(CODE_FILE))
/* What a program gets from its context and from the oldest helpers. */
#define BASIC_SOURCES	(FILTER_SRC(IP) | FILTER_SRC(TASK) | FILTER_SRC(CPU) | FILTER_SRC(ADDR) | \
			 FILTER_SRC(PERIOD) | FILTER_SRC(CGROUP) | FILTER_SRC(CRED) | \
			 FILTER_SRC(MODE) | FILTER_SRC(REGS) | FILTER_SRC(COMM))

/* What a classic program may load of a sample that comes after its task has been switched out. */
#define LATE_SOURCES	(FILTER_SRC(IP) | FILTER_SRC(TASK) | FILTER_SRC(CPU) | FILTER_SRC(ID) | \
			 FILTER_SRC(TIME) | FILTER_SRC(PERIOD) | FILTER_SRC(MODE) | \
			 FILTER_SRC(COMM))

/* Each time the kernel refuses a program, perf asks less of it. */
static const struct filter_limits attempts[LIVE_NR_ATTEMPTS] = {
	{ 0, INT_MAX, INT_MAX, INT_MAX },
	{ 0, 128, 1000, 16 },
	{ FILE_SOURCES, 128, 1000, 16 },
	{ ~BASIC_SOURCES, 128, 1000, 0 },
	{ UINT64_MAX, 0, 0, 0 },
};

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

void evsel__filter_constraints(struct evsel *evsel, struct filter_constraints *constraints)
{
	unsigned int guest = cares_for_guests(evsel) ? MODE(GUEST) : 0;

	evsel__describe_for_filter(evsel, &constraints->event);
	constraints->e_machine = pt_regs_host_machine();
	constraints->classes = evsel__driver_classes(evsel, constraints->event.pmu);
	constraints->ahead = 0;
	constraints->split_stamps = false;

	constraints->modes = 0;
	if (filter_mode_bits__find(constraints->e_machine))
		constraints->modes = MODE(USER) | MODE(KERNEL) | guest;
	if (evsel->core.attr.exclude_kernel)
		constraints->modes = MODE(USER) | guest;
	if (evsel__blind_spot(evsel) == FILTER_SEES_NOTHING)
		constraints->modes = 0;
	if (evsel->probe)
		constraints->modes = evsel->probe->uprobe ? MODE(USER) : MODE(KERNEL);
}

static int lower(struct live_filter *live, const struct filter_constraints *constraints,
		 const struct filter_limits *limits)
{
	struct filter_error err;

	filter_plan__release(&live->plan);
	if (filter_plan__lower(&live->plan, live->parts, live->nr_parts, constraints, limits, &err))
		return sample_filter__report(&err);
	for (int i = 0; live->ftrace && i < live->nr_parts; i++)
		live->plan.exact[i] |= live->ftrace[i] == FILTER_FTRACE_ALL;
	return 0;
}

void evsel__describe_kernel(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;

	live_kernel__describe(&live->kernel);
	/* These two probes take time, so they are made only for a plan that needs them. */
	if (live->plan.sources & (FILTER_SRC(RAW) | FILTER_SRC(RAW_SIZE)))
		live->kernel.raw_helper = kernel_has(KERNEL_RAW_RECORD);
	if (live->plan.sources & FILTER_SRC(CGROUP) && cgroup_is_v2("perf_event") <= 0)
		live->kernel.prepared |= FILTER_SRC(CGROUP);
	if (cares_for_guests(evsel))
		live->kernel.prepared |= FILTER_SRC(IP) | FILTER_SRC(MODE);

	if (evsel->probe) {
		live->kernel.args = evsel->filter_args;
		live->kernel.uprobe = evsel->probe->uprobe;
		live->kernel.fetch_arg = evsel->probe->ops->fetch;
		live->kernel.priv = evsel->probe;
	}
}

/* Lower as much as live->backend can run, or clear that if it has no room for anything. */
static int fit_plan(struct evsel *evsel, struct filter_constraints constraints,
		    struct filter_limits limits)
{
	struct live_filter *live = evsel->live_filter;
	int err = 0;

	if (live->backend != &live_backend_classic)
		evsel__describe_kernel(evsel);
	if (live->backend->lacks)
		limits.lacks |= live->backend->lacks(&live->kernel,
						     live->plan.sources & ~limits.lacks);
	if (evsel__blind_spot(evsel) == FILTER_SEES_WRONG_TASK)
		limits.lacks |= ~LATE_SOURCES;
	constraints.ahead = live->backend->ahead;
	constraints.split_stamps = live->backend->split_stamps;
	if (limits.lacks || constraints.ahead || constraints.split_stamps)
		err = lower(live, &constraints, &limits);

	while (!err && live->backend->fits && !live->backend->fits(evsel, &limits)) {
		if (!limits.steps) {
			live->backend = NULL;
			break;
		}
		err = lower(live, &constraints, &limits);
	}
	return err;
}

static bool leaves_nothing(const struct live_filter *live)
{
	bool exact = true;

	for (int i = 0; i < live->nr_parts; i++)
		exact &= live->plan.exact[i];
	return exact && live->plan.start == FILTER_KEEP;
}

static void choose_backend(struct evsel *evsel, int attempt)
{
	enum filter_blind_spot blind = evsel__blind_spot(evsel);
	struct live_filter *live = evsel->live_filter;

	if (evsel->probe) {
		live->backend = live_kernel__may_load() ? &live_backend_compiled : NULL;
	} else if (blind == FILTER_SEES_WRONG_TASK) {
		live->backend = attempt ? NULL : evsel__choose_late_backend(evsel);
	} else if (!evsel__is_tracepoint(evsel) && blind != FILTER_SEES_NOTHING) {
		live->backend = evsel__choose_backend(evsel, /*refused=*/attempt > 0);
		live->wants_privilege = !live->backend;
	}
}

static int make_plan(struct evsel *evsel, const struct filter_constraints *constraints, int attempt)
{
	struct live_filter *live = evsel->live_filter;
	int err = lower(live, constraints, &attempts[attempt]);

	live->backend = NULL;
	live->wants_privilege = false;
	if (err || leaves_nothing(live))
		return err;

	if (attempt + 1 < LIVE_NR_ATTEMPTS)
		choose_backend(evsel, attempt);
	if (live->backend)
		err = fit_plan(evsel, *constraints, attempts[attempt]);
	if (!err && !live->backend)
		err = lower(live, constraints, &attempts[LIVE_NR_ATTEMPTS - 1]);
	if (live->plan.start == FILTER_KEEP)
		live->backend = NULL;
	return err;
}

static const struct filter_test *find_cred_test(const struct filter_node *node)
{
	const struct filter_test *test = NULL;
	const struct filter_node *child;

	if (node->test && node->test->field->source == FILTER_SRC_CRED)
		return node->test;
	filter_node__for_each_child(node, child)
		test = test ?: find_cred_test(child);
	return test;
}

static int settle_cred(struct evsel *evsel, const struct filter_test *test)
{
	struct live_filter *live = evsel->live_filter;
	const char *doubt = evsel__settle_cred(evsel, live->target, &live->judge.cred);
	struct filter_error err;

	if (!doubt)
		return 0;

	filter_error__set(&err, &test->span,
			  "perf would have to test '%s', but samples hold no ids, and %s",
			  test->field->name, doubt);
	if (live->wants_privilege)
		filter_error__hint(&err, "the kernel can, for root or with the pinned filter");
	else if (live->backend && evsel__blind_spot(evsel) != FILTER_SEES_WRONG_TASK)
		filter_error__hint(&err,
				   "the kernel can, in a part of its own: join it to the rest with &&");
	else if (evsel__is_tracepoint(evsel))
		filter_error__hint(&err, "on a tracepoint the kernel cannot; --uid selects a user");
	else
		filter_error__hint(&err, "on this event the kernel cannot");
	return sample_filter__report(&err);
}

static int refuse_unrecorded(const struct filter_test *test)
{
	struct filter_error err;

	filter_error__set(&err, &test->span,
			  "perf would have to test '%s', but the kernel cannot record it",
			  test->field->name);
	filter_error__hint(&err, "BPF can, in a part of its own: join it to the rest with &&");
	return sample_filter__report(&err);
}

/* Can a sample that fails a part, which the plan decides exactly, still reach perf? */
static bool may_leak(struct evsel *evsel)
{
	enum filter_blind_spot blind = evsel__blind_spot(evsel);
	const struct live_filter *live = evsel->live_filter;

	if (!live->backend)
		return live->plan.start == FILTER_DROP;
	if (blind == FILTER_SEES_WRONG_TASK && (live->plan.sources & FILTER_SRC(COMM)))
		return true;
	return live->leaks || blind == FILTER_MISSES_BATCHES ||
	       (live->plan.sources & live->backend->may_withhold);
}

int evsel__plan_perf_stage(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	struct sample_judge *judge = &live->judge;
	bool leaks = may_leak(evsel), settled = false;

	free(judge->parts);
	*judge = (struct sample_judge) {
		.parts = calloc(live->nr_parts + 1, sizeof(*judge->parts)),
		.resolver = &live->names->resolver,
		.live = true,
	};
	if (!judge->parts)
		return -ENOMEM;
	evsel__describe_for_filter(evsel, &judge->event);

	/* Numbers first: they may save looking a name up. */
	for (int i = 0; i < 2 * live->nr_parts; i++) {
		const struct filter_node *part = live->parts[i % live->nr_parts];
		const struct filter_test *cred = find_cred_test(part);
		const struct filter_test *arg = filter_node__find_unrecorded(part, &judge->event);
		bool exact = live->plan.exact[i % live->nr_parts], strings = i >= live->nr_parts;

		if (part->uses_records != strings)
			continue;
		/* Only the kernel knows these. Checking again is not worth a refusal. */
		if (exact && (!leaks || ((cred || arg) && live->backend && !live->unattached)))
			continue;
		if (arg)
			return refuse_unrecorded(arg);
		if (cred && !settled && live->plan.start != FILTER_DROP && settle_cred(evsel, cred))
			return -EINVAL;
		settled |= !!cred;
		judge->parts[judge->nr_parts++] = part;
	}
	return 0;
}

static void early_constraints(struct evsel *evsel, struct filter_constraints *constraints)
{
	evsel__filter_constraints(evsel, constraints);
	/* Whatever the filter tests is about to be turned on. */
	constraints->event.sample_type = ~(u64)PERF_SAMPLE_WEIGHT;
}

int evsel__precheck_filter(struct evsel *evsel, bool user_only)
{
	struct filter_constraints constraints;
	int err;

	early_constraints(evsel, &constraints);
	if (user_only)
		constraints.modes = MODE(USER) | (constraints.modes & MODE(GUEST));

	/* It may get a ':u' as it is opened, and the terms cannot be taken back then. */
	constraints.event.name = NULL;
	evsel__push_down_filter(evsel, &constraints);
	constraints.event.name = evsel__name(evsel);

	err = evsel__push_to_tracepoint(evsel, &constraints.event);
	if (err)
		return err;
	err = make_plan(evsel, &constraints, 0);
	return err || evsel->live_filter->counting ? err : evsel__plan_perf_stage(evsel);
}

bool evsel__kernel_decides(struct evsel *evsel, const struct filter_node *node)
{
	struct live_filter *live = evsel->live_filter;
	struct filter_limits limits = attempts[evsel->probe ? 0 : LIVE_NR_ATTEMPTS - 1];
	struct filter_constraints constraints;
	struct filter_ftrace ftrace = { &constraints.event, kernel_renumbers_pids() };
	struct filter_error err;
	struct filter_plan plan;
	bool decides;

	early_constraints(evsel, &constraints);
	if (live->ftrace && filter_ftrace__share(&ftrace, node) == FILTER_FTRACE_ALL)
		return true;

	if (evsel->probe) {
		evsel__describe_kernel(evsel);
		limits.lacks = filter_kernel__lacks(&live->kernel, UINT64_MAX);
	}
	decides = !filter_plan__lower(&plan, &node, 1, &constraints, &limits, &err) &&
		  plan.exact[0];
	filter_plan__release(&plan);
	return decides;
}

int evsel__plan_filter(struct evsel *evsel, int attempt)
{
	struct filter_constraints constraints;

	evsel__filter_constraints(evsel, &constraints);
	return make_plan(evsel, &constraints, attempt);
}
