// SPDX-License-Identifier: GPL-2.0
/*
 * A BPF program on a trace event filters it for all CPUs and tasks, and stays
 * until the perf event that it was attached through is closed. From Linux 6.10,
 * an unfixed kernel also detaches it when an inherited copy of that event is
 * freed, so the first child of the workload to exit would end the filtering.
 * Attach through a separate event, the holder, which is never enabled and never
 * inherited.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/list.h>
#include <linux/zalloc.h>

#include "perf-sys.h"
#include "attach.h"
#include "util/debug.h"
#include "util/evsel.h"

struct attachment {
	struct list_head node;
	u64 trace_event;
	int prog_fd, holder;
};

static LIST_HEAD(attachments);

int evsel__attach_bpf(struct evsel *evsel, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = evsel->core.attr.config,
		.disabled = 1,
	};
	struct attachment *a;

	list_for_each_entry(a, &attachments, node) {
		if (a->trace_event == attr.config && a->prog_fd == evsel->bpf_fd)
			return 0;
	}
	a = zalloc(sizeof(*a));
	if (!a)
		return -ENOMEM;
	a->trace_event = attr.config;
	a->prog_fd = evsel->bpf_fd;

	/* The same target, so that a uprobe is put into no further process. */
	a->holder = sys_perf_event_open(&attr, pid, cpu, -1, evsel->open_flags);
	/* That task has exited, but others of the evsel may still run. */
	if (a->holder < 0 && errno == ESRCH)
		a->holder = sys_perf_event_open(&attr, 0, -1, -1, evsel->open_flags);
	if (a->holder >= 0 && !ioctl(a->holder, PERF_EVENT_IOC_SET_BPF, a->prog_fd)) {
		list_add(&a->node, &attachments);
		return 0;
	}

	if (a->holder >= 0 && errno == EACCES)
		pr_err("The BPF program reads past the fields of %s.\n", evsel__name(evsel));
	else
		pr_err("Cannot attach the BPF program to %s: %s\n", evsel__name(evsel),
		       strerror(errno));
	if (a->holder >= 0)
		close(a->holder);
	free(a);
	return -EINVAL;
}

void evsel__detach_all_bpf(void)
{
	struct attachment *a, *next;

	list_for_each_entry_safe(a, next, &attachments, node) {
		list_del(&a->node);
		close(a->holder);
		free(a);
	}
}
