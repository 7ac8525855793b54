// SPDX-License-Identifier: GPL-2.0
/*
 * Filters for a command that only counts. It has no samples to judge, so the kernel must
 * decide all of a filter, and before a hit is counted: only probes and tracepoints can.
 */
#include "live-private.h"
#include "util/record.h"
#include "util/sample-filter/common/option.h"

static bool only_filters_hits(struct evlist *evlist)
{
	const struct live_option *option;
	struct evsel *evsel;
	bool for_all = false;

	live_options__for_each(*evlist__sample_filters(evlist), option)
		for_all |= option->for_all;
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel->probe &&
		    (for_all || (evsel->live_filter && !evsel__is_tracepoint(evsel))))
			return false;
	}
	return !evlist__empty(evlist);
}

/* The first test below @node that the kernel would not decide by itself. */
static const struct filter_test *find_culprit(struct evsel *evsel, const struct filter_node *node)
{
	const struct filter_test *test = NULL;
	const struct filter_node *child;

	if (node->test)
		return evsel__kernel_decides(evsel, node) ? NULL : node->test;
	filter_node__for_each_child(node, child)
		test = test ?: find_culprit(evsel, child);
	return test;
}

static int refuse_part(struct evsel *evsel, const struct filter_node *part)
{
	const struct filter_test *test = find_culprit(evsel, part);
	struct filter_error err;

	filter_error__set(&err, test ? &test->span : NULL,
			  "this command only counts, and the kernel cannot decide %s on %.128s",
			  test ? "this test" : "the filter", evsel__name(evsel));
	filter_error__hint(&err, LIVE_USE_RECORD);
	return sample_filter__report(&err);
}

static int start_counter(struct evsel *evsel)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_error err;
	int ret;

	for (int i = 0; i < live->nr_parts; i++) {
		if (!live->plan.exact[i])
			return refuse_part(evsel, live->parts[i]);
	}
	if (!live->backend)
		return live->plan.start == FILTER_KEEP || live->ftrace ? 0 :
		       refuse_part(evsel, live->parts[0]);

	ret = live->backend->load(evsel);
	if (!ret)
		return live->backend->attach(evsel);
	errno = -ret;
	filter_error__set(&err, NULL, "the kernel refuses the program: %m");
	filter_error__hint(&err, LIVE_USE_RECORD);
	return sample_filter__report(&err);
}

int evlist__filter_counters(struct evlist *evlist, const struct target *target,
			    const char **workload)
{
	struct live_options *options = *evlist__sample_filters(evlist);
	struct record_opts opts = { .target = *target };
	struct evsel *evsel;
	int err;

	if (!options || !only_filters_hits(evlist))
		return evlist__refuse_sample_filters(evlist);

	options->counting = true;
	err = evlist__check_sample_filters(evlist, &opts, workload);
	evlist__for_each_filtered(evlist, evsel)
		err = err ?: start_counter(evsel);

	/* The events have all that they need, and may now be cloned, and opened many times. */
	evlist__for_each_filtered(evlist, evsel)
		evsel__exit_sample_filter(evsel);
	evlist__exit_sample_filters(evlist);
	live_kernel__forget();
	return err;
}
