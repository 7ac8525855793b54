// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a uprobe in a process that forks.
 *
 * To switch between two tasks whose events are clones, the kernel swaps their contexts.
 * But a uprobe stays only in the process that its event was made for. If a child exits
 * with its parent's events, the parent loses the breakpoint, and all later hits.
 *
 * From Linux 6.12, a context is not swapped while it has an inherited event with
 * PERF_SAMPLE_READ, so perf adds one that does nothing. On an older kernel, it opens the
 * trace event on a CPU too, which keeps the breakpoint in every process.
 */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/list.h>
#include <linux/zalloc.h>

#include "forks.h"
#include "perf-sys.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/rlimit.h"

struct keeper {
	struct list_head node;
	const struct evsel *evsel;
	pid_t pid;		/* -1 if it serves all tasks */
	int fd;
};

static LIST_HEAD(keepers);

/* A format does not say which kind of probe it is of. A kprobe just does not need this. */
static bool is_probe(struct evsel *evsel __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	return evsel->core.attr.type == PERF_TYPE_TRACEPOINT &&
	       (evsel__field(evsel, "__probe_ip") || evsel__field(evsel, "__probe_func"));
#else
	return false;
#endif
}

static int open_disabled(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	enum rlimit_action raised = NO_CHANGE;
	int fd;

	attr->size = sizeof(*attr);
	attr->disabled = 1;
	attr->exclude_kernel = 1;
	do {
		fd = sys_perf_event_open(attr, pid, cpu, /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&raised));
	return fd;
}

static int open_on_any_cpu(u64 trace_event)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .config = trace_event };

	return open_disabled(&attr, /*pid=*/-1, sched_getcpu());
}

void evsel__keep_probe_over_forks(struct evsel *evsel, pid_t pid)
{
	struct perf_event_attr dummy = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .inherit = 1,
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
	};
	struct keeper *keeper;
	int fd;

	if (pid < 0 || evsel->cgrp || !evsel->core.attr.inherit || !is_probe(evsel))
		return;
	list_for_each_entry(keeper, &keepers, node) {
		if (keeper->pid == pid || (keeper->pid < 0 && keeper->evsel == evsel))
			return;
	}

	fd = open_disabled(&dummy, pid, /*cpu=*/-1);
	if (fd < 0 && errno == EINVAL) {
		pid = -1;
		fd = open_on_any_cpu(evsel->core.attr.config);
	}
	keeper = fd < 0 ? NULL : zalloc(sizeof(*keeper));
	if (keeper) {
		*keeper = (struct keeper) { .evsel = evsel, .pid = pid, .fd = fd };
		list_add(&keeper->node, &keepers);
	} else if (fd >= 0) {
		close(fd);
	} else if (errno != ESRCH) {
		pr_warning_once("Warning: %s may miss the hits of a process that has forked: %m\n",
				evsel__name(evsel));
	}
}

void evsel__forget_forks(struct evsel *evsel)
{
	struct keeper *keeper, *next;

	list_for_each_entry_safe(keeper, next, &keepers, node) {
		if (keeper->evsel != evsel)
			continue;
		list_del(&keeper->node);
		close(keeper->fd);
		free(keeper);
	}
}
