// SPDX-License-Identifier: GPL-2.0
/* Has each probe find and record the arguments that its filter tests. */
#include <stdlib.h>
#include <string.h>

#include "live-private.h"
#include "util/debug.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/common/probe.h"
#include "util/sample-filter/lang/arg-values.h"

static bool tracepoint_has(struct evsel *evsel, const struct filter_test *test)
{
	struct filter_arg_view view;
	struct filter_event event;

	evsel__describe_for_filter(evsel, &event);
	return filter_event__view_any_arg(&event, test, &view);
}

/* What the probes of one kind, entry or return, have made of a test. */
struct search {
	bool found;
	struct evsel *lacking;		/* the first that has no such value, */
	struct filter_error reason;	/* and why */
};

static int search_probe(struct search *search, struct evsel *evsel, const struct filter_test *test)
{
	struct filter_error err;
	int ret = evsel->probe->ops->want(evsel->probe, test, &err);

	if (ret && ret != -ENOENT)
		return sample_filter__report(&err);
	search->found |= !ret;
	if (ret && !search->lacking) {
		search->lacking = evsel;
		search->reason = err;
	}
	return 0;
}

/* It is plain that a return probe lacks what an entry probe has, but not that another site does. */
static void warn_of_lack(struct search *search)
{
	if (!search->found || !search->lacking || verbose < 0)
		return;
	*search->reason.hint = '\0';
	filter_error__hint(&search->reason, "so it is missing in %.200s",
			   evsel__name(search->lacking));
	filter_error__warn(&search->reason, stderr);
}

static int find_arg(struct evlist *evlist, const struct live_option *option,
		    const struct filter_test *test)
{
	struct search entries = {}, returns = {};
	bool in_tracepoint = false;
	struct evsel *evsel;

	evlist__for_each_filtered(evlist, evsel) {
		if (!evsel__has_option(evsel, option))
			continue;
		if (!evsel->probe)
			in_tracepoint |= tracepoint_has(evsel, test);
		else if (search_probe(evsel->probe->retprobe ? &returns : &entries, evsel, test))
			return -EINVAL;
	}
	warn_of_lack(&entries);
	warn_of_lack(&returns);

	/* filter__check() has a better word for a misspelt field. */
	if (entries.found || returns.found || in_tracepoint || test->nearest_field)
		return 0;
	if (entries.lacking)
		return sample_filter__report(&entries.reason);
	return returns.lacking ? sample_filter__report(&returns.reason) : 0;
}

static int record_args(struct evsel *evsel)
{
	struct filter_probe *probe = evsel->probe;
	int err = probe->ops->commit(probe, evsel);

	if (err)
		return err;
	free(evsel->filter_args);
	evsel->filter_args = calloc(probe->nr_args + 1, sizeof(*probe->args));
	for (int i = 0; evsel->filter_args && i < probe->nr_args; i++) {
		evsel->filter_args[i] = probe->args[i];
		evsel->filter_args[i].cutter = FILTER_ARG_CUT_BY_PROBE;
	}
	return evsel->filter_args ? 0 : -ENOMEM;
}

int evlist__find_probe_args(struct evlist *evlist, const struct live_options *options)
{
	const struct live_option *option;
	const struct filter_test *test;
	struct evsel *evsel;
	int err = 0;

	live_options__for_each(options, option) {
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
