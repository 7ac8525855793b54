// SPDX-License-Identifier: GPL-2.0
/* Has each probe find and record the arguments that its filter tests. */
#include <stdlib.h>
#include <string.h>

#include "live-private.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/common/probe.h"
#include "util/sample-filter/lang/arg-values.h"

static bool tracepoint_has(struct evsel *evsel, const struct filter_test *test)
{
	struct filter_arg_view view;
	struct filter_event event;

	evsel__describe_for_filter(evsel, &event);
	return filter_event__view_arg(&event, test, &view);
}

/* What one event has may be missing in the others, as in an entry probe beside a return probe. */
static int find_arg(struct evlist *evlist, const struct live_option *option,
		    const struct filter_test *test)
{
	bool found = false, missed = false;
	struct filter_error err, first;
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		int ret;

		if (!evsel__has_option(evsel, option))
			continue;
		if (!evsel->probe) {
			found |= tracepoint_has(evsel, test);
			continue;
		}
		ret = evsel->probe->ops->want(evsel->probe, test, &err);
		if (ret && ret != -ENOENT)
			return sample_filter__report(&err);
		if (ret && !missed)
			first = err;
		missed |= !!ret;
		found |= !ret;
	}
	/* filter__check() has a better word for a misspelt field. */
	return found || !missed || test->nearest_field ? 0 : sample_filter__report(&first);
}

static int record_args(struct evsel *evsel)
{
	struct filter_probe *probe = evsel->probe;
	int err = probe->ops->commit(probe, evsel);

	if (err)
		return err;
	free(evsel->filter_args);
	evsel->filter_args = calloc(probe->nr_args + 1, sizeof(*probe->args));
	for (int i = 0; evsel->filter_args && i < probe->nr_args; i++)
		evsel->filter_args[i] = probe->args[i];
	return evsel->filter_args ? 0 : -ENOMEM;
}

int evlist__find_probe_args(struct evlist *evlist)
{
	const struct live_option *option;
	const struct filter_test *test;
	struct evsel *evsel;
	int err = 0;

	live_options__for_each(*evlist__sample_filters(evlist), option) {
		filter__for_each_test(&option->filter, test) {
			if (!err && test->path)
				err = find_arg(evlist, option, test);
		}
	}
	evlist__for_each_filtered(evlist, evsel) {
		if (!err && evsel->probe)
			err = record_args(evsel);
	}
	return err;
}

const struct filter_test *filter_node__find_unrecorded(const struct filter_node *node,
						       const struct filter_event *event)
{
	const struct filter_test *test = NULL;
	const struct filter_node *child;
	struct filter_arg_view view;

	if (node->test && node->test->path && filter_event__view_arg(event, node->test, &view) &&
	    view.arg->place == FILTER_ARG_NOWHERE)
		return node->test;
	filter_node__for_each_child(node, child)
		test = test ?: filter_node__find_unrecorded(child, event);
	return test;
}
