// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the hits that a tracepoint's own filter rejects, which no kernel does; and on a
 * kernel without PERF_FORMAT_DROPPED, those that the program on a probe does.
 *
 * Beside each descriptor of the event, one that has no filter counts all hits. It is in
 * the same group, so it has the same tasks and CPUs, is inherited with it, and starts
 * and stops with it. The drops are the difference.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>

#include "counts.h"
#include "hits.h"
#include "perf-sys.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/rlimit.h"
#include "util/sample-filter/common/probe.h"
#include "util/sample-filter/record/live.h"

struct hit_counter {
	int nr;
	int fds[];
};

bool evsel__needs_hit_counter(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (attr->type != PERF_TYPE_TRACEPOINT || !attr->sample_period)
		return false;
	return evsel->filter ||
	       (evsel->probe && evsel->bpf_fd >= 0 && !(attr->read_format & PERF_FORMAT_DROPPED));
}

static int fd_of(struct evsel *evsel, int cpu, int thread)
{
	return *(int *)xyarray__entry(evsel->core.fd, cpu, thread);
}

static int open_beside(struct evsel *evsel, int cpu_idx, int thread)
{
	const struct perf_event_attr *own = &evsel->core.attr;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT,
		.config = evsel->probe ? evsel->probe->first_event : own->config,
		.inherit = own->inherit, .inherit_thread = own->inherit_thread,
		.exclude_user = own->exclude_user, .exclude_kernel = own->exclude_kernel,
		.use_clockid = own->use_clockid, .clockid = own->clockid,
	};
	struct perf_cpu cpu = perf_cpu_map__cpu(evsel->core.cpus, cpu_idx);
	struct evsel *leader = evsel__leader(evsel);
	int leader_idx = perf_cpu_map__idx(leader->core.cpus, cpu), fd;
	enum rlimit_action raised = NO_CHANGE;
	pid_t pid = -1;

	if (leader_idx < 0)
		return -EINVAL;
	if (evsel->cgrp)
		pid = evsel->cgrp->fd;
	else if (!evsel->core.system_wide)
		pid = perf_thread_map__pid(evsel->core.threads, thread);

	do {
		fd = sys_perf_event_open(&attr, pid, cpu.cpu, fd_of(leader, leader_idx, thread),
					 evsel->open_flags);
	} while (fd < 0 && errno == EMFILE && rlimit__increase_nofile(&raised));
	return fd < 0 ? -errno : fd;
}

static int evsel__count_hits(struct evsel *evsel)
{
	int nr_cpus = xyarray__max_x(evsel->core.fd);
	int nr_threads = evsel->core.system_wide ? 1 : perf_thread_map__nr(evsel->core.threads);
	struct hit_counter *hits = malloc(sizeof(*hits) + nr_cpus * nr_threads * sizeof(int));

	if (!hits)
		return -ENOMEM;
	hits->nr = 0;
	evsel->sample_counts.hits = hits;

	for (int i = 0; i < nr_cpus * nr_threads; i++) {
		int cpu = i / nr_threads, thread = i % nr_threads, fd;

		if (fd_of(evsel, cpu, thread) < 0)
			continue;
		fd = open_beside(evsel, cpu, thread);
		if (fd >= 0)
			hits->fds[hits->nr++] = fd;
		/* A thread that has gone has no more hits. */
		else if (fd != -ESRCH)
			return fd;
	}
	return 0;
}

/* Else a rejected hit need not have been a sample. */
static bool samples_each_hit(const struct perf_event_attr *attr)
{
	return !attr->freq &&
	       (attr->sample_period == 1 || (attr->sample_type & PERF_SAMPLE_PERIOD));
}

static bool is_per_task(const struct evsel *evsel)
{
	return !evsel->core.system_wide && perf_thread_map__pid(evsel->core.threads, 0) != -1;
}

void evlist__count_hits(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		int err;

		if (!evsel->core.fd || !evsel__needs_hit_counter(evsel) ||
		    !samples_each_hit(&evsel->core.attr) ||
		    !evsel__hits_can_be_counted(evsel, is_per_task(evsel)))
			continue;
		err = evsel__count_hits(evsel);
		if (!err)
			continue;
		errno = -err;
		pr_debug("Cannot count the hits of %s: %m\n", evsel__name(evsel));
		evsel__close_hit_counter(evsel);
	}
}

u64 evsel__count_of_hits(const struct evsel *evsel)
{
	const struct hit_counter *hits = evsel->sample_counts.hits;
	u64 total = 0, count;

	for (int i = 0; hits && i < hits->nr; i++) {
		if (read(hits->fds[i], &count, sizeof(count)) == sizeof(count))
			total += count;
	}
	return total;
}

void evsel__close_hit_counter(struct evsel *evsel)
{
	struct hit_counter *hits = evsel->sample_counts.hits;

	for (int i = 0; hits && i < hits->nr; i++)
		close(hits->fds[i]);
	free(hits);
	evsel->sample_counts.hits = NULL;
}
