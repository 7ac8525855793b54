// SPDX-License-Identifier: GPL-2.0
/* The back end for those who may load BPF: a program made for the plan. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/zalloc.h>
#include <perf/threadmap.h>

#include "util/sample-filter/backend/ebpf.h"
#include "live-private.h"
#include "util/sample-filter/common/probe.h"

/* Events with the same plan share a program, and each has an element of its counters. */
struct shared_program {
	int users;
	int prog_fd;
	int counters_fd;
	int marks_fd;
	bool keyed;	/* the counters are found by cookie; only with several users */
};

struct compiled {
	struct shared_program *shared;
	u32 number;	/* among the users, from 1 */
};

/* PERF_FORMAT_DROPPED does not tell the program's drops from those of a driver that filters. */
static bool counts_drops(struct evsel *evsel)
{
	struct filter_event event;

	/* A program on a probe also runs for tasks that are not recorded. */
	if (evsel->probe)
		return false;

	evsel__describe_for_filter(evsel, &event);
	return !(evsel->core.attr.read_format & PERF_FORMAT_DROPPED) ||
	       evsel__driver_classes(evsel, event.pmu);
}

static bool has_children(const struct evsel *evsel)
{
	return evsel->core.attr.inherit && perf_thread_map__pid(evsel->core.threads, 0) != -1;
}

static bool can_share(struct evsel *a, struct evsel *b)
{
	const struct live_filter *x = a->live_filter, *y = b->live_filter;

	if (a->probe || b->probe)
		return a == b;

	/* Only a kernel with BTF can find the counters of a child's event. */
	if (a != b && counts_drops(a) && (has_children(a) || has_children(b)) &&
	    access("/sys/kernel/btf/vmlinux", F_OK))
		return false;

	return y->backend == x->backend && counts_drops(a) == counts_drops(b) &&
	       x->kernel.prepared == y->kernel.prepared && filter_plan__equal(&x->plan, &y->plan);
}

/* Returns the map's descriptor, or 0 if the plan has no globs. */
static int make_globs(const struct filter_plan *plan)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_RDONLY_PROG);
	int nr = filter_plan__globs(plan, NULL), key = 0, fd, err;
	struct filter_glob *globs;

	if (!nr)
		return 0;
	globs = calloc(nr, sizeof(*globs));
	if (!globs)
		return -ENOMEM;

	filter_plan__globs(plan, globs);
	fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "filter_globs", sizeof(key), nr * sizeof(*globs), 1,
			    &opts);
	err = fd < 0 ? 0 : bpf_map_update_elem(fd, &key, globs, BPF_ANY);
	if (err)
		close(fd);
	free(globs);
	return err ?: fd;
}

/* Only a filter of several parts needs marks, to tell at which of them its samples fail. */
static bool needs_marks(const struct filter_plan *plan, const struct shared_program *shared)
{
	return shared->users == 1 && plan->nr_steps &&
	       plan->steps[0].parts != plan->steps[plan->nr_steps - 1].parts;
}

static int build_program(struct evsel *evsel, struct shared_program *shared, bool inherited)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_program program = {};
	int err;

	if (counts_drops(evsel)) {
		shared->counters_fd = bpf_map_create(BPF_MAP_TYPE_PERCPU_ARRAY, "filter_counters",
						     sizeof(u32), sizeof(u64), shared->users + 1,
						     NULL);
		if (shared->counters_fd < 0)
			return shared->counters_fd;
		program.counters_fd = shared->counters_fd;
		shared->keyed = shared->users > 1;
		if (shared->keyed)
			program.key = inherited ? FILTER_KEY_PARENT_COOKIE : FILTER_KEY_COOKIE;
	}

	if (needs_marks(&live->plan, shared)) {
		shared->marks_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "filter_marks", sizeof(u32),
						  live->plan.nr_steps, 1, NULL);
		if (shared->marks_fd < 0)
			return shared->marks_fd;
		program.marks_fd = shared->marks_fd;
	}

	program.globs_fd = make_globs(&live->plan);
	if (program.globs_fd < 0)
		return program.globs_fd;

	/* The program works without. */
	if (filter_kernel__can_cache(&live->kernel, live->plan.sources))
		program.cache_fd = bpf_map_create(BPF_MAP_TYPE_PERCPU_ARRAY, "filter_mappings",
						  sizeof(u32), FILTER_CACHE_ENTRY_SIZE,
						  FILTER_CACHE_ENTRIES, NULL);
	program.cache_fd = max(program.cache_fd, 0);

	err = filter_program__generate(&program, &live->plan, &live->kernel);
	if (!err) {
		shared->prog_fd = live_kernel__load_program("perf_filter", &program, &live->kernel);
		if (shared->prog_fd < 0)
			err = shared->prog_fd;
		else
			live_kernel__add_metadata(shared->prog_fd);
	}

	if (program.cache_fd)
		close(program.cache_fd);
	if (program.globs_fd)
		close(program.globs_fd);
	bpf_emit__release(&program.code);
	return err;
}

/* Load a program for @first and for all later events that can use it. */
static int load_for_all(struct evsel *first)
{
	struct shared_program *shared = malloc(sizeof(*shared));
	struct evsel *evsel = first;
	bool inherited = false;

	if (!shared)
		return -ENOMEM;
	*shared = (struct shared_program) { .prog_fd = -1, .counters_fd = -1, .marks_fd = -1 };

	evlist__for_each_entry_from(first->evlist, evsel) {
		struct compiled *compiled;

		if (!evsel->live_filter || !can_share(first, evsel))
			continue;
		compiled = malloc(sizeof(*compiled));
		if (!compiled) {
			if (!shared->users)
				free(shared);
			return -ENOMEM;
		}
		*compiled = (struct compiled) { shared, ++shared->users };
		evsel->live_filter->priv = compiled;
		evsel->live_filter->counts_drops = counts_drops(evsel);
		inherited |= has_children(evsel);
	}
	return build_program(first, shared, inherited);
}

static u32 key_of(const struct compiled *compiled)
{
	return compiled->shared->keyed ? compiled->number : 0;
}

static int compiled__load(struct evsel *evsel)
{
	return evsel->live_filter->priv ? 0 : load_for_all(evsel);
}

static int compiled__attach(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	bool late = filter_kernel__is_late(&live->kernel, live->plan.sources);
	const struct compiled *compiled = live->priv;
	int prog_fd = compiled->shared->prog_fd;

	if (!evsel->probe)
		return live_filter__attach(evsel, prog_fd, !late, key_of(compiled));

	compiled->shared->prog_fd = -1;
	return evsel->probe->ops->attach(evsel->probe, evsel, prog_fd);
}

static u64 compiled__dropped(struct evsel *evsel)
{
	const struct compiled *compiled = evsel->live_filter->priv;
	int nr_cpus = libbpf_num_possible_cpus();
	u64 *per_cpu, dropped = 0;
	u32 key;

	if (!compiled || compiled->shared->counters_fd < 0 || nr_cpus < 0)
		return 0;

	key = key_of(compiled);
	per_cpu = calloc(nr_cpus, sizeof(*per_cpu));
	if (per_cpu && !bpf_map_lookup_elem(compiled->shared->counters_fd, &key, per_cpu)) {
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			dropped += per_cpu[cpu];
	}
	free(per_cpu);
	return dropped;
}

static u64 compiled__furthest_parts(struct evsel *evsel)
{
	const struct compiled *compiled = evsel->live_filter->priv;
	const struct filter_plan *plan = &evsel->live_filter->plan;
	int step = plan->nr_steps - 1, key = 0;
	u64 parts = 0;
	u8 *marks;

	if (!compiled || compiled->shared->marks_fd < 0)
		return 0;

	marks = malloc(plan->nr_steps);
	if (marks && !bpf_map_lookup_elem(compiled->shared->marks_fd, &key, marks)) {
		while (step && !marks[step])
			step--;
		parts = plan->steps[step].parts;
	}
	free(marks);
	return parts;
}

static void compiled__destroy(struct evsel *evsel)
{
	struct compiled *compiled = evsel->live_filter->priv;

	if (compiled && !--compiled->shared->users) {
		if (compiled->shared->prog_fd >= 0)
			close(compiled->shared->prog_fd);
		if (compiled->shared->counters_fd >= 0)
			close(compiled->shared->counters_fd);
		if (compiled->shared->marks_fd >= 0)
			close(compiled->shared->marks_fd);
		free(compiled->shared);
	}
	zfree(&evsel->live_filter->priv);
}

const struct live_backend live_backend_compiled = {
	.name		= "compiled BPF",
	.lacks		= filter_kernel__lacks,
	.load		= compiled__load,
	.attach		= compiled__attach,
	.dropped	= compiled__dropped,
	.furthest_parts	= compiled__furthest_parts,
	.destroy	= compiled__destroy,
};
