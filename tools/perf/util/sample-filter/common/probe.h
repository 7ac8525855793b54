/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the filter needs of an event such as uprobe:FILE:FUNC. It is evsel->probe, which
 * ../../bpf-probe/ provides and owns until perf ends.
 *
 * Such an event starts as a trace event of perf's own that records nothing. If it has a
 * filter, want() is called for each test on an argument, and then commit().
 */
#ifndef __PERF_SAMPLE_FILTER_PROBE_H
#define __PERF_SAMPLE_FILTER_PROBE_H

#include <linux/types.h>

#include "util/sample-filter/lang/filter.h"

struct bpf_emit;
struct evsel;
struct filter_probe;

struct filter_probe_ops {
	/*
	 * Add to @args the value of test->path, the pointers on the way to it, and the enum
	 * constants among the test's values. Returns -ENOENT if the site has no such variable,
	 * argN or retval, which another event may have; else 0, -EINVAL or -ENOMEM. Sets @err.
	 */
	int (*want)(struct filter_probe *probe, const struct filter_test *test,
		    struct filter_error *err);
	/*
	 * Move @evsel, which is not open, to a second trace event at the same site, which
	 * records @args; and set their places. Prints its own errors.
	 */
	int (*commit)(struct filter_probe *probe, struct evsel *evsel);
	/* As filter_kernel->fetch_arg, with the probe as @priv. */
	void (*fetch)(void *priv, const struct filter_arg *arg, struct bpf_emit *e, int scratch,
		      bool may_sleep, int failed);
	/* Take over @prog_fd. It is attached now if @evsel is open, and else when it is opened. */
	int (*attach)(struct filter_probe *probe, struct evsel *evsel, int prog_fd);
};

struct filter_probe {
	const struct filter_probe_ops *ops;
	bool uprobe, retprobe;
	const char *path;	/* of a uprobe's file */
	u64 first_event;	/* the id of that first trace event; no program is ever put on it */
	struct filter_arg *args;
	int nr_args;
};

#endif /* __PERF_SAMPLE_FILTER_PROBE_H */
