// SPDX-License-Identifier: GPL-2.0
/* The back end for those who may load BPF: a program made for the plan. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/threadmap.h>

#include "util/sample-filter/backend/ebpf.h"
#include "live-private.h"
#include "util/sample-filter/common/option.h"
#include "util/debug.h"

/* Events with the same plan share a program, and each has an element of its counters. */
struct shared_program {
	int users;
	int prog_fd;
	int counters_fd;
	bool keyed;	/* the counters are found by cookie; only with several users */
};

struct compiled {
	struct shared_program *shared;
	u32 number;	/* among the users, from 1 */
};

static bool counts_drops(const struct evsel *evsel)
{
	return !(evsel->core.attr.read_format & PERF_FORMAT_DROPPED);
}

static bool has_children(const struct evsel *evsel)
{
	return evsel->core.attr.inherit && perf_thread_map__pid(evsel->core.threads, 0) != -1;
}

static bool can_share(const struct evsel *a, const struct evsel *b)
{
	const struct live_filter *x = a->live_filter, *y = b->live_filter;

	/* Only a kernel with BTF can find the counters of a child's event. */
	if (a != b && counts_drops(a) && (has_children(a) || has_children(b)) &&
	    access("/sys/kernel/btf/vmlinux", F_OK))
		return false;

	return y->backend == x->backend && counts_drops(a) == counts_drops(b) &&
	       x->kernel.prepared == y->kernel.prepared && filter_plan__equal(&x->plan, &y->plan);
}

static int generate(struct evsel *evsel, struct filter_program *program)
{
	const struct live_filter *live = evsel->live_filter;
	struct filter_error err;

	if (filter_program__generate(program, &live->plan, &live->kernel, &err))
		return sample_filter__report(&err);
	return 0;
}

static int compiled__precheck(struct evsel *evsel)
{
	struct filter_program program = {};
	int err = generate(evsel, &program);

	bpf_emit__release(&program.code);
	return err;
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

static int report_failure(const char *what, int err)
{
	char reason[STRERR_BUFSIZE];

	pr_err("Error: --filter: cannot %s: %s\n", what, str_error_r(-err, reason, sizeof(reason)));
	if (err == -E2BIG)
		pr_err("    the filter is too much for this kernel's verifier\n");
	else if (verbose <= 0)
		pr_err("    -v shows what the kernel says\n");
	return err;
}

static int build_program(struct evsel *evsel, struct shared_program *shared, bool inherited)
{
	const struct filter_plan *plan = &evsel->live_filter->plan;
	struct filter_program program = { .count_drops = counts_drops(evsel) };
	int err;

	if (program.count_drops || filter_plan__can_be_undecided(plan)) {
		shared->counters_fd = bpf_map_create(BPF_MAP_TYPE_PERCPU_ARRAY, "filter_counters",
						     sizeof(u32), sizeof(struct filter_counters),
						     shared->users + 1, NULL);
		if (shared->counters_fd < 0)
			return report_failure("make a BPF map", shared->counters_fd);
		program.counters_fd = shared->counters_fd;
		shared->keyed = shared->users > 1;
		if (shared->keyed)
			program.key = inherited ? FILTER_KEY_PARENT_COOKIE : FILTER_KEY_COOKIE;
	}

	program.globs_fd = make_globs(plan);
	if (program.globs_fd < 0)
		return report_failure("make a BPF map", program.globs_fd);

	err = generate(evsel, &program);
	if (!err) {
		shared->prog_fd = live_kernel__load_program("perf_filter", &program);
		if (shared->prog_fd < 0)
			err = report_failure("load the BPF program", shared->prog_fd);
		else
			live_kernel__add_metadata(shared->prog_fd);
	}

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
	*shared = (struct shared_program) { .prog_fd = -1, .counters_fd = -1 };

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
		inherited |= has_children(evsel);
	}
	return build_program(first, shared, inherited);
}

static u32 key_of(const struct compiled *compiled)
{
	return compiled->shared->keyed ? compiled->number : 0;
}

static int compiled__prepare(struct evsel *evsel)
{
	struct live_filter *live = evsel->live_filter;
	int err = live->priv ? 0 : load_for_all(evsel);
	bool late = filter_kernel__is_late(&live->kernel, live->plan.sources);
	const struct compiled *compiled = live->priv;

	return err ?: live_filter__attach(evsel, compiled->shared->prog_fd, !late,
					  key_of(compiled));
}

static void compiled__counts(struct evsel *evsel, struct live_counts *counts)
{
	const struct compiled *compiled = evsel->live_filter->priv;
	int nr_cpus = libbpf_num_possible_cpus();
	struct filter_counters *per_cpu;
	u32 key;

	if (!compiled || compiled->shared->counters_fd < 0 || nr_cpus < 0)
		return;

	key = key_of(compiled);
	per_cpu = calloc(nr_cpus, sizeof(*per_cpu));
	if (per_cpu && !bpf_map_lookup_elem(compiled->shared->counters_fd, &key, per_cpu)) {
		for (int cpu = 0; cpu < nr_cpus; cpu++) {
			counts->dropped += per_cpu[cpu].dropped;
			counts->undecided += per_cpu[cpu].undecided;
		}
	}
	free(per_cpu);
}

static void compiled__destroy(struct evsel *evsel)
{
	struct compiled *compiled = evsel->live_filter->priv;

	if (compiled && !--compiled->shared->users) {
		if (compiled->shared->prog_fd >= 0)
			close(compiled->shared->prog_fd);
		if (compiled->shared->counters_fd >= 0)
			close(compiled->shared->counters_fd);
		free(compiled->shared);
	}
	zfree(&evsel->live_filter->priv);
}

const struct live_backend live_backend_compiled = {
	.name		= "compiled BPF",
	.precheck	= compiled__precheck,
	.prepare	= compiled__prepare,
	.counts		= compiled__counts,
	.destroy	= compiled__destroy,
};
