/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads and mappings that samples get their names from. perf record follows those
 * only once it has ended, so the perf stage has a machine of its own.
 */
#ifndef __PERF_SAMPLE_FILTER_TASKS_H
#define __PERF_SAMPLE_FILTER_TASKS_H

#include "util/env.h"
#include "util/machine.h"
#include "util/tool.h"

struct name_resolver;
struct perf_thread_map;
struct target;

#define LIVE_TASKS_EXITED	1024
#define LIVE_TASKS_ASKED	256

/* Set the members down to @keeps_exited, and zero the rest. */
struct live_tasks {
	struct name_resolver *resolver;
	bool with_data;		/* data mappings are needed too */
	bool keeps_exited;	/* the time off the CPU is summed up after a thread has gone */

	struct perf_env env;
	struct machines machines;
	bool has_machines;
	struct perf_tool tool;	/* for what is read from /proc */

	/* A thread is still sampled for a while after its exit record. */
	struct thread *exited[LIVE_TASKS_EXITED];
	unsigned int nr_exits;
	/* By a hash of the tid: the last that /proc was asked about, and when. */
	struct {
		u32 tid;
		u64 round;
	} asked[LIVE_TASKS_ASKED];
	/* For the caller: samples that were dropped in no known mapping, and of no known thread. */
	unsigned long nr_unplaced, nr_unknown;
};

/* It is made on the first call, and gets the kernel's maps if @with_kernel. Or NULL. */
struct machine *live_tasks__machine(struct live_tasks *tasks, bool with_kernel);
void live_tasks__exit(struct live_tasks *tasks);

/* For a record just read, in any thread: get hold of the file that it maps. */
void live_tasks__open_mapped(struct live_tasks *tasks, const union perf_event *event);

/* The rest is for one thread at a time. Records must be followed in the order of time. */
bool live_tasks__need(const struct live_tasks *tasks, const union perf_event *event);
void live_tasks__follow(struct live_tasks *tasks, union perf_event *event,
			struct perf_sample *sample);
/* Both of those, for a record that perf has made from /proc; and make them for a @target. */
void live_tasks__describe(struct live_tasks *tasks, union perf_event *event);
int live_tasks__describe_target(struct live_tasks *tasks, struct target *target,
				struct perf_thread_map *threads);

struct machine *live_tasks__machine_of(struct live_tasks *tasks, const struct perf_sample *sample);
/*
 * A record may have been lost, or have gone to a thread that is not watched. If @sample's
 * thread has no name or no mapping at its ip, ask /proc, at most once in each @round.
 * Returns false if the mapping is needed and still unknown.
 */
bool live_tasks__place(struct live_tasks *tasks, const struct perf_sample *sample, u64 round);
/* The same for a sample that has only a @tid: returns its pid, or -1 if that is still unknown. */
u32 live_tasks__pid_of(struct live_tasks *tasks, u32 tid, u64 round);

#endif /* __PERF_SAMPLE_FILTER_TASKS_H */
