/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to run a lowered filter in the kernel. */
#ifndef __PERF_SAMPLE_FILTER_BACKEND_H
#define __PERF_SAMPLE_FILTER_BACKEND_H

#include <linux/types.h>

#include "util/sample-filter/backend/ebpf-fetch.h"
#include "util/sample-filter/backend/ftrace.h"
#include "util/sample-filter/common/sample.h"

struct evsel;
struct filter_program;
struct live_backend;
struct live_names;
struct live_option;
struct target;

/* The sample filter of one event: evsel->live_filter. */
struct live_filter {
	struct live_option **options;	/* the --filter options that apply, ANDed */
	int nr_options;
	const struct filter_node **parts;	/* their top-level terms, also ANDed */
	int nr_parts;

	struct live_names *names;	/* the evlist's */
	struct target *target;
	bool counting;			/* the event has no samples */

	/* The kernel stage */
	enum filter_ftrace_share *ftrace;	/* of a tracepoint, for each part; else NULL */
	struct filter_plan plan;	/* as much of what the PMU leaves as it can run */
	struct filter_kernel kernel;
	const struct live_backend *backend;	/* NULL if there is no such stage */
	bool wants_privilege;		/* that is why there is none */
	void *priv;			/* the back end's */
	bool early;			/* it runs before the sample is prepared */
	bool counts_drops;		/* even if the event has PERF_FORMAT_DROPPED */
	int *links;
	int nr_links;
	bool unattached;		/* some descriptor has not got the program */

	/* The perf stage */
	bool leaks;			/* it must check again what the plan decides */
	struct sample_judge judge;	/* without parts if there is no such stage */
	struct live_filter *twin;	/* a ring of events whose samples cannot be told apart */
	u64 dropped_by_perf;
};

/* Those that can fail print nothing, and return a negative errno. */
struct live_backend {
	const char *name;	/* for -v */
	/* The sources for which it may keep a sample instead of reading them, locks aside. */
	u64 may_withhold;
	/* See struct filter_constraints. */
	u64 ahead;
	bool split_stamps;

	/* Optional: those of @sources that it cannot read at all. */
	u64 (*lacks)(const struct filter_kernel *kernel, u64 sources);
	/*
	 * Optional: is there room for @evsel's plan beside those of earlier events? If not,
	 * it lowers the sizes in @limits for the next try, or to 0 if none is left to make.
	 */
	bool (*fits)(struct evsel *evsel, struct filter_limits *limits);
	/* Give the plan to the kernel. All events of the evlist are open, and have their plans. */
	int (*load)(struct evsel *evsel);
	int (*attach)(struct evsel *evsel);
	/* Optional: since attach(). With PERF_FORMAT_DROPPED, only if live_filter->counts_drops. */
	u64 (*dropped)(struct evsel *evsel);
	/* Optional: the step->parts of the last step that has dropped a sample, or 0 if unknown. */
	u64 (*furthest_parts)(struct evsel *evsel);
	/* Optional. Also called if load() failed or never ran. */
	void (*destroy)(struct evsel *evsel);
};

/* For a process with CAP_BPF and CAP_PERFMON. */
extern const struct live_backend live_backend_compiled;
/* For anyone, on a kernel that has sample filters. */
extern const struct live_backend live_backend_classic;
/* For anyone, if root has pinned it. */
extern const struct live_backend live_backend_pinned;
/* Of those that this process can use, the one that reads the most sources; or NULL. */
const struct live_backend *live_backend__choose(void);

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
int live_kernel__load_program(const char *name, const struct filter_program *program,
			      const struct filter_kernel *kernel);
/* Let a loaded program name this version of perf, if the kernel can. */
void live_kernel__add_metadata(int prog_fd);

#endif /* __PERF_SAMPLE_FILTER_BACKEND_H */
