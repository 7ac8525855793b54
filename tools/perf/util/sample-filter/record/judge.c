// SPDX-License-Identifier: GPL-2.0
#include "judge.h"
#include "live-private.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"

static void never_wait(void *priv __maybe_unused, pid_t pid __maybe_unused)
{
}

void live_names__init(struct live_names *names)
{
	name_resolver__init(&names->resolver);
	names->resolver.await_jit = never_wait;
	seen_comms__init(&names->comms);
	names->tasks.resolver = &names->resolver;
}

void live_names__exit(struct live_names *names)
{
	name_resolver__exit(&names->resolver);
	seen_comms__exit(&names->comms);
	live_tasks__exit(&names->tasks);
}

bool filter_node__needs_tasks(const struct filter_node *node)
{
	const struct filter_node *child;

	if (node->test)
		return node->test->field->type == FILTER_TYPE_COMM ||
		       filter_type__is_location(node->test->field->type) ||
		       filter_test__needs_cgroup_path(node->test);
	filter_node__for_each_child(node, child) {
		if (filter_node__needs_tasks(child))
			return true;
	}
	return false;
}

bool evsel__is_judged(const struct evsel *evsel)
{
	return evsel->live_filter && evsel->live_filter->judge.nr_parts;
}

bool evlist__is_judged_by_tasks(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		const struct sample_judge *judge = &evsel->live_filter->judge;

		/* Its entries do not even hold a pid. */
		if (judge->nr_parts && evsel__records_cpumsf_pages(evsel))
			return true;
		for (int i = 0; i < judge->nr_parts; i++) {
			if (filter_node__needs_tasks(judge->parts[i]))
				return true;
		}
	}
	return false;
}

bool evsel__judge_sample(struct evsel *evsel, struct perf_sample *sample, struct machine *machine)
{
	struct live_filter *own = evsel->live_filter, *live = own;

	if (!evsel__is_judged(evsel))
		return true;

	do {
		if (sample_judge__passes(&live->judge, sample, machine))
			return true;
		live = live->twin;
	} while (live && live != own);

	/* With --threads, several readers judge at once. */
	__atomic_fetch_add(&own->dropped_by_perf, 1, __ATOMIC_RELAXED);
	return false;
}

bool evsel__filter_keeps(struct evsel *evsel, struct perf_sample *sample, struct machine *machine)
{
	struct live_names *names;

	if (!evsel__is_judged(evsel))
		return true;

	names = evsel->live_filter->names;
	if (names->resolver.nr_slots && names->jit_read_at != time(NULL)) {
		names->jit_read_at = time(NULL);
		name_resolver__forget_jit(&names->resolver);
	}
	return evsel__judge_sample(evsel, sample, machine);
}
