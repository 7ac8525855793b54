/* SPDX-License-Identifier: GPL-2.0 */
/* The source of the pinned programs, compiled for the host and run on a made-up kernel. */
#ifndef PINNED_PROGRAMS_H
#define PINNED_PROGRAMS_H

#include "bpf_skel/filter_pin/abi.h"
#include "bpf_skel/filter_pin/kernel.h"
#include "filter-kernel.h"

/* A process, with its task storage. Zeros are one that has stored nothing. */
struct host_process {
	struct task_struct task;
	void *storage[4];
	bool in_map;		/* its kernel needs the map of owners */
	int references;
};

/* One overflow of an event that @owner has opened. */
struct host_overflow {
	struct host_process *owner;
	uint64_t cookie;
	struct perf_event_attr attr;
	unsigned int e_machine;
	bool prepared;		/* else what perf_prepare_sample() would fill in is rubbish */
	bool pid_namespace;
	const struct fake_sample *sample;
};

/* Run the gatekeeper, and the walker. */
int host_process__ask(struct host_process *process, struct filter_pin_request *request);
bool host_overflow__kept(const struct host_overflow *overflow);

struct filter_pin_counts host_process__counts(struct host_process *process, int filter);
/* It can no longer be found by its pid, but its task stays while it has references. */
void host_process__end(struct host_process *process);
/* The same, and then the map of owners forgets it, and it is freed. */
void host_process__exit(struct host_process *process);

#endif /* PINNED_PROGRAMS_H */
