// SPDX-License-Identifier: GPL-2.0
/* Attaching a filter's program. libbpf's own function would enable the event as well. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <bpf/bpf.h>
#include <internal/xyarray.h>
#include <perf/threadmap.h>

#include "live-private.h"
#include "util/kernel-support/features.h"
#include "util/rlimit.h"

/* When a thread exits while events are opened, the array keeps a stale column at its end. */
static int nr_fds(struct evsel *evsel)
{
	return xyarray__max_x(evsel->core.fd) * perf_thread_map__nr(evsel->core.threads);
}

int evsel__next_fd(struct evsel *evsel, int *index)
{
	int nr_threads = perf_thread_map__nr(evsel->core.threads), fd = -1;

	for (; fd < 0 && *index < nr_fds(evsel); ++*index)
		fd = *(int *)xyarray__entry(evsel->core.fd, *index / nr_threads,
					    *index % nr_threads);
	return fd;
}

static int attach_one(struct live_filter *live, int event_fd, int prog_fd, u64 cookie)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts, .perf_event.bpf_cookie = cookie,
		    .flags = live->early ? BPF_F_PERF_EARLY : 0);
	enum rlimit_action raised = NO_CHANGE;
	int link;

	/* A link costs a descriptor, so use one only for the flag or the cookie. */
	if (!live->early && !cookie)
		return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, prog_fd) ? -errno : 0;

	do {
		link = bpf_link_create(prog_fd, event_fd, BPF_PERF_EVENT, &opts);
	} while (link == -EMFILE && rlimit__increase_nofile(&raised));
	if (link < 0)
		return link;

	live->links[live->nr_links++] = link;
	return 0;
}

int live_filter__attach(struct evsel *evsel, int prog_fd, bool early, u64 cookie)
{
	struct live_filter *live = evsel->live_filter;
	int index = 0, event_fd, err = 0;

	live->early = early && kernel_has(KERNEL_EARLY_DISCARD);
	live->links = calloc(nr_fds(evsel), sizeof(*live->links));
	if (!live->links)
		return -ENOMEM;

	while (!err && (event_fd = evsel__next_fd(evsel, &index)) >= 0) {
		err = attach_one(live, event_fd, prog_fd, cookie);

		/* Not every PMU supports early discard, and the same program works without. */
		if (err && live->early && !live->nr_links) {
			live->early = false;
			err = attach_one(live, event_fd, prog_fd, cookie);
		}
	}
	return err;
}
