// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "arch/common.h"
#include "tasks.h"
#include "util/event.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"
#include "util/sample-filter/names/resolver.h"
#include "util/synthetic-events.h"
#include "util/thread.h"
#include "util/util.h"

struct machine *live_tasks__machine(struct live_tasks *tasks, bool with_kernel)
{
	struct machine *host = &tasks->machines.host;

	if (tasks->has_machines)
		return host;
	if (machines__init(&tasks->machines, /*session=*/NULL))
		return NULL;

	tasks->has_machines = true;
	perf_env__init(&tasks->env);
	host->env = &tasks->env;
	host->single_address_space = perf_env__single_address_space(host->env);
	thread__put(machine__idle_thread(host));
	/* 'type' disassembles the function that a sample is in. */
	tasks->resolver->own_machine = tasks->resolver->tests_types ? NULL : host;
	if (with_kernel && !machine__create_kernel_maps(host))
		name_resolver__see_kernel(tasks->resolver, host);
	return host;
}

void live_tasks__exit(struct live_tasks *tasks)
{
	if (!tasks->has_machines)
		return;

	for (int i = 0; i < LIVE_TASKS_EXITED; i++)
		thread__put(tasks->exited[i]);
	machines__destroy_kernel_maps(&tasks->machines);
	machines__exit(&tasks->machines);
	perf_env__exit(&tasks->env);
}

void live_tasks__open_mapped(struct live_tasks *tasks, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_MMAP2 && tasks->resolver->nr_slots)
		mapped_files__open(&tasks->resolver->mapped, &event->mmap2);
}

bool live_tasks__need(const struct live_tasks *tasks, const union perf_event *event)
{
	u8 mode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		/* The machine has made its own maps of the kernel. */
		return mode == PERF_RECORD_MISC_USER && tasks->resolver->nr_slots;
	case PERF_RECORD_EXIT:
		return !tasks->keeps_exited;
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
		return true;
	default:
		return false;
	}
}

/* Forget the thread that exited longest ago, unless its tid has gone to another since. */
static void follow_exit(struct live_tasks *tasks, const struct perf_record_fork *record)
{
	struct thread **slot = &tasks->exited[tasks->nr_exits++ % LIVE_TASKS_EXITED];
	struct machine *host = &tasks->machines.host;
	struct thread *old = *slot;

	if (old) {
		struct thread *now = machine__find_thread(host, thread__pid(old), thread__tid(old));

		if (RC_CHK_EQUAL(now, old))
			machine__remove_thread(host, now);
		thread__put(now);
		thread__put(old);
	}
	*slot = machine__find_thread(host, record->pid, record->tid);
}

void live_tasks__follow(struct live_tasks *tasks, union perf_event *event,
			struct perf_sample *sample)
{
	if (event->header.type == PERF_RECORD_EXIT)
		follow_exit(tasks, &event->fork);
	else
		machine__process_event(&tasks->machines.host, event, sample);
}

void live_tasks__describe(struct live_tasks *tasks, union perf_event *event)
{
	struct perf_sample sample;

	if (!live_tasks__need(tasks, event))
		return;

	perf_sample__init(&sample, /*all=*/true);
	sample.cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	live_tasks__open_mapped(tasks, event);
	live_tasks__follow(tasks, event, &sample);
	perf_sample__exit(&sample);
}

static int describe(const struct perf_tool *tool, union perf_event *event,
		    struct perf_sample *sample __maybe_unused,
		    struct machine *machine __maybe_unused)
{
	live_tasks__describe(container_of(tool, struct live_tasks, tool), event);
	return 0;
}

int live_tasks__describe_target(struct live_tasks *tasks, struct target *target,
				struct perf_thread_map *threads)
{
	return __machine__synthesize_threads(&tasks->machines.host, &tasks->tool, target, threads,
					     describe, /*needs_mmap=*/true, tasks->with_data,
					     /*nr_threads_synthesize=*/1);
}

struct machine *live_tasks__machine_of(struct live_tasks *tasks, const struct perf_sample *sample)
{
	if (perf_guest && (sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
			   sample->cpumode == PERF_RECORD_MISC_GUEST_USER))
		return machines__find_guest(&tasks->machines, sample->pid) ?: &tasks->machines.host;
	return &tasks->machines.host;
}

static bool has_mapping(struct live_tasks *tasks, struct thread *thread,
			const struct perf_sample *sample)
{
	struct map *map;

	if (!tasks->resolver->nr_slots || sample->cpumode != PERF_RECORD_MISC_USER || !sample->ip)
		return true;
	map = maps__find(thread__maps(thread), sample->ip);
	map__put(map);
	return map;
}

/* Returns false if it has been asked about @tid in this @round already. @pid may be -1. */
static bool ask_proc(struct live_tasks *tasks, pid_t pid, u32 tid, u64 round)
{
	typeof(*tasks->asked) *asked = &tasks->asked[tid % LIVE_TASKS_ASKED];
	struct machine *host = &tasks->machines.host;
	union perf_event *event;
	pid_t found;

	if (asked->tid == tid && asked->round == round)
		return false;
	asked->tid = tid;
	asked->round = round;

	event = malloc(sizeof(*event) + host->id_hdr_size);
	found = event ? perf_event__synthesize_comm(&tasks->tool, event, tid, describe, host) : -1;
	if (found > 0 && (pid == -1 || found == pid) && tasks->resolver->nr_slots)
		perf_event__synthesize_mmap_events(&tasks->tool, event, tid, found, describe, host,
						   tasks->with_data);
	free(event);
	return true;
}

bool live_tasks__place(struct live_tasks *tasks, const struct perf_sample *sample, u64 round)
{
	struct thread *thread;
	bool placed;

	/* The idle task, and one that has been reaped */
	if ((int)sample->tid <= 0 || (int)sample->pid <= 0)
		return true;
	thread = machine__findnew_thread(&tasks->machines.host, sample->pid, sample->tid);
	if (!thread)
		return false;

	placed = has_mapping(tasks, thread, sample);
	if ((!placed || !thread__comm_set(thread)) &&
	    ask_proc(tasks, sample->pid, sample->tid, round))
		placed = has_mapping(tasks, thread, sample);
	thread__put(thread);
	return placed;
}

u32 live_tasks__pid_of(struct live_tasks *tasks, u32 tid, u64 round)
{
	u32 pid = cpumsf_find_pid(&tasks->machines.host, tid);

	if (pid == (u32)-1 && ask_proc(tasks, -1, tid, round))
		pid = cpumsf_find_pid(&tasks->machines.host, tid);
	return pid;
}
