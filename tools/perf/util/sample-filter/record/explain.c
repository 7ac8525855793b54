// SPDX-License-Identifier: GPL-2.0
/* What perf says about the stages of a filter when it starts, and about one that kept nothing. */
#include <errno.h>
#include <linux/string.h>

#include "judge.h"
#include "live-private.h"
#include "pin.h"
#include "util/debug.h"
#include "util/kernel-support/advice.h"
#include "util/kernel-support/features.h"

#define MAX_PARTS_SHOWN	8

void live_backend__note_refusal(const struct live_backend *backend, int err)
{
	char reason[STRERR_BUFSIZE];

	if (backend == &live_backend_pinned && err == -EINVAL)
		pr_warning("Note: --filter: the pinned filter is from an older perf, so perf does more of the work. To renew it, run '"
			   FILTER_PIN_FIX "'\n",
			   advice__perf_name());
	else
		pr_warning("Note: --filter: the kernel refuses the %s, so perf does more of the work: %s\n",
			   backend == &live_backend_pinned ? "table" : "program",
			   str_error_r(-err, reason, sizeof(reason)));
}

static void note_privilege(void)
{
	char text[256];
	enum filter_pin_state state = filter_pin__state(text, sizeof(text));

	if (state == FILTER_PIN_UNSUPPORTED || !kernel_has(KERNEL_PREPARED_SAMPLE))
		pr_warning("Note: --filter runs in perf, as BPF takes privilege. It is cheaper for root.\n");
	else
		pr_warning("Note: --filter runs in perf, as BPF takes privilege and %s. It is cheaper for root, or for all after '"
			   FILTER_PIN_FIX "'\n",
			   text, advice__perf_name());
}

static bool always_holds(const struct filter_node *part,
			 const struct filter_constraints *constraints)
{
	struct filter_error err;
	struct filter_plan plan;
	bool holds = !filter_plan__lower(&plan, &part, 1, constraints, &FILTER_NO_LIMITS, &err) &&
		     plan.start == FILTER_KEEP && plan.exact[0];

	filter_plan__release(&plan);
	return holds;
}

static u64 parts_in_kernel(const struct live_filter *live)
{
	u64 parts = live->plan.nr_steps ? 0 : UINT64_MAX;

	for (int i = 0; i < live->plan.nr_steps; i++)
		parts |= live->plan.steps[i].parts;
	if (live->backend)
		return parts;

	parts = 0;
	for (int i = 0; live->ftrace && i < live->nr_parts; i++)
		parts |= live->ftrace[i] == FILTER_FTRACE_NONE ? 0 : FILTER_PART_BIT(i);
	return parts;
}

static bool is_left_to_perf(const struct live_filter *live, const struct filter_node *part)
{
	for (int i = 0; i < live->judge.nr_parts; i++) {
		if (live->judge.parts[i] == part)
			return true;
	}
	return false;
}

static void explain_part(struct evsel *evsel, int index, u64 in_kernel, FILE *out)
{
	const struct live_filter *live = evsel->live_filter;
	const struct filter_node *part = live->parts[index];
	struct filter_constraints constraints, without_pmu;
	bool in_perf = is_left_to_perf(live, part);

	evsel__filter_constraints(evsel, &constraints);
	without_pmu = constraints;
	without_pmu.classes = 0;

	fputs("  ", out);
	filter_node__print(part, out);
	if (always_holds(part, &without_pmu)) {
		fputs(": always true on this event\n", out);
	} else if (always_holds(part, &constraints)) {
		fputs(": the PMU (", out);
		evsel__fprintf_driver_terms(evsel, constraints.event.pmu, out);
		fputs(")\n", out);
	} else if (live->ftrace && live->ftrace[index] != FILTER_FTRACE_NONE) {
		fprintf(out, ": the tracepoint's filter%s\n", in_perf ? ", then perf" : "");
	} else if (live->backend && (!in_perf || (in_kernel & FILTER_PART_BIT(index)))) {
		fprintf(out, ": %s, %s%s\n", live->backend->name,
			evsel->probe ? "on the probe" :
			live->early ? "early (before the sample is prepared)" : "late",
			in_perf ? ", then perf" : "");
	} else {
		fputs(": perf\n", out);
	}
}

static void explain_filter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;
	u64 in_kernel = parts_in_kernel(live);
	struct filter_constraints constraints;

	for (int i = 0; i < live->nr_options; i++) {
		fprintf(stderr, "filter on %s: ", evsel__name(evsel));
		filter_node__print(&live->options[i]->filter.root, stderr);
		fputc('\n', stderr);
	}
	for (int i = 0; i < live->nr_parts; i++)
		explain_part(evsel, i, in_kernel, stderr);

	evsel__filter_constraints(evsel, &constraints);
	evsel__suggest_hardware_terms(evsel, &constraints, stderr);
	if (verbose > 1)
		filter_plan__print(&live->plan, stderr);
}

void evlist__explain_stages(struct evlist *evlist)
{
	bool wants_privilege = false;
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		wants_privilege |= evsel->live_filter->wants_privilege;
		if (evsel->live_filter->plan.start == FILTER_DROP)
			pr_warning("Warning: --filter: no sample of %s can pass\n",
				   evsel__name(evsel));
		if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
			pr_warning("Warning: --filter: with :S, a kept sample of %s also carries the counts of those that were dropped before it\n",
				   evsel__name(evsel));
		if (verbose > 0)
			explain_filter(evsel);
	}
	if (wants_privilege)
		note_privilege();
}

/* No sample has reached perf. Name the parts that the kernel may have dropped the last at. */
static void blame_kernel(struct evsel *evsel, struct filter_blame *blame)
{
	const struct live_filter *live = evsel->live_filter;
	u64 parts = parts_in_kernel(live) ?: UINT64_MAX;
	int nr = 0, last = 0;

	if (live->backend && live->backend->furthest_parts)
		parts = live->backend->furthest_parts(evsel) ?: parts;
	for (int i = 0; i < live->nr_parts; i++) {
		if (parts & FILTER_PART_BIT(i)) {
			last = i;
			nr++;
		}
	}
	if (nr == 1) {
		filter_blame__part(blame, live->parts[last]);
		return;
	}

	fputs("  never held together: ", blame->out);
	for (int i = 0, shown = 0; i <= last && shown < MAX_PARTS_SHOWN; i++) {
		if (!(parts & FILTER_PART_BIT(i)))
			continue;
		fputs(shown++ ? ", " : "", blame->out);
		filter_node__print(live->parts[i], blame->out);
	}
	fputs(nr > MAX_PARTS_SHOWN ? ", ...\n" : "\n", blame->out);
}

void evsel__explain_empty_filter(struct evsel *evsel, FILE *out)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_blame blame = { .out = out };

	if (!live)
		return;
	blame.resolver = &live->names->resolver;
	blame.comms = &live->names->comms;

	if (live->dropped_by_perf) {
		filter_blame__tests(&blame, live->judge.parts, live->judge.nr_parts);
		return;
	}
	for (int i = 0; i < live->nr_parts; i++)
		filter_blame__comm(&blame, live->parts[i]);
	if (!blame.nr_lines)
		blame_kernel(evsel, &blame);
}
