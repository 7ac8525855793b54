/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to run a lowered filter in the kernel. */
#ifndef __PERF_SAMPLE_FILTER_BACKEND_H
#define __PERF_SAMPLE_FILTER_BACKEND_H

#include <linux/types.h>

#include "util/sample-filter/backend/ebpf-fetch.h"

struct evsel;
struct filter_program;
struct live_backend;
struct live_option;

/* The sample filter of one event: evsel->live_filter. */
struct live_filter {
	struct live_option **options;	/* the --filter options that apply, ANDed */
	int nr_options;
	const struct filter_node **parts;	/* their top-level terms, also ANDed */
	int nr_parts;

	struct filter_plan plan;	/* what the PMU leaves to BPF */
	struct filter_kernel kernel;
	const struct live_backend *backend;	/* NULL if the plan keeps everything */
	void *priv;			/* the back end's */

	bool early;			/* it runs before the sample is prepared */
	int *links;
	int nr_links;
};

struct live_counts {
	u64 dropped;
	u64 undecided;
};

/* Those that can fail print why, and return a negative errno. */
struct live_backend {
	const char *name;	/* for -v */
	/* Could this plan be run? Asked before any output is touched; no event is open yet. */
	int (*precheck)(struct evsel *evsel);
	/* Start filtering @evsel. All events of its evlist are open, and have their plans. */
	int (*prepare)(struct evsel *evsel);
	/* Since prepare(). Dropped samples need counting only without PERF_FORMAT_DROPPED. */
	void (*counts)(struct evsel *evsel, struct live_counts *counts);
	/* Also called if prepare() failed or never ran. */
	void (*destroy)(struct evsel *evsel);
};

/* For a process with CAP_BPF and CAP_PERFMON. */
extern const struct live_backend live_backend_compiled;
/* For any other. */
extern const struct live_backend live_backend_pinned;

/*
 * Attach a program to every descriptor of @evsel without enabling the event:
 * early if @early and the kernel can, which live_filter->early then tells.
 */
int live_filter__attach(struct evsel *evsel, int prog_fd, bool early, u64 cookie);

/* Describe the running kernel, as it is for this process; but leave raw_helper false. */
void live_kernel__describe(struct filter_kernel *kernel);
/* Free the kernel's BTF, if the description has had to read it. */
void live_kernel__forget(void);
bool live_kernel__may_load(void);

/* Returns a descriptor or a negative errno; with -v it prints the verifier's log. */
int live_kernel__load_program(const char *name, const struct filter_program *program);
/* Let a loaded program name this version of perf, if the kernel can. */
void live_kernel__add_metadata(int prog_fd);

#endif /* __PERF_SAMPLE_FILTER_BACKEND_H */
