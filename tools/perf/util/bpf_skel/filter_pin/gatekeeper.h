/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gatekeeper is a user's only way to the maps. It serves the calling process, and a
 * request cannot name another. The kernel has copied the request, so it cannot change
 * between the check and the store, and nothing here waits for user space.
 */
#ifndef __PERF_FILTER_PIN_GATEKEEPER_H
#define __PERF_FILTER_PIN_GATEKEEPER_H

#include "owners.h"

struct pin_check {
	const struct filter_table_code *code;	/* in the context: read it through a helper */
	struct filter_table_sizes nr;
	bool failed;
};

static __always_inline bool is_target(uint32_t target, uint32_t first, uint32_t nr_steps)
{
	return target >= FILTER_TABLE_DROP || (target >= first && target < nr_steps);
}

#define MEMBER_SIZE(name, ...)				case FILTER_SRC_##name: return 8;
#define SOURCE_SIZE(name, id, bit, cost, size, ...)	case FILTER_SRC_##name: return size;

/* As in the table of sources, or -1 for an id that it does not have. */
static __always_inline int source_size(uint32_t source)
{
	switch (source) {
	FILTER_SOURCES(MEMBER_SIZE, SOURCE_SIZE, SOURCE_SIZE, SOURCE_SIZE)
	}
	return -1;
}

static __always_inline bool is_operand(const struct filter_table_step *step)
{
	int room = source_size(step->source);
	uint32_t size = step->size;

	if (room < 0 || !size || size > 8 || size & (size - 1))
		return false;
	return !room || (step->offset < (uint32_t)room && step->offset % sizeof(uint64_t) == 0);
}

__noinline int pin_is_step(const struct filter_table_step *step, uint32_t index,
			   const struct filter_table_sizes *nr)
{
	if (!step || !nr || !is_operand(step) || !is_target(step->if_true, index + 1, nr->steps) ||
	    !is_target(step->if_false, index + 1, nr->steps))
		return false;

	if (step->nr_ranges)
		return step->first + step->nr_ranges <= nr->ranges;
	/* The sources that are longer than a word are the strings. */
	return step->first < nr->globs && source_size(step->source) > 8;
}

static long check_step(uint64_t index, struct pin_check *check)
{
	struct filter_table_step step;

	index %= FILTER_TABLE_STEPS;
	if (bpf_probe_read_kernel(&step, sizeof(step), &check->code->steps[index]) ||
	    !pin_is_step(&step, index, &check->nr))
		check->failed = true;
	return check->failed;
}

static long check_start(uint64_t index, struct pin_check *check)
{
	uint16_t start;

	index %= FILTER_TABLE_FILTERS;
	if (bpf_probe_read_kernel(&start, sizeof(start), &check->code->starts[index]) ||
	    !is_target(start, 0, check->nr.steps))
		check->failed = true;
	return check->failed;
}

static __always_inline bool is_table(const struct filter_table *table)
{
	struct pin_check check = { .code = &table->code };

	if (bpf_probe_read_kernel(&check.nr, sizeof(check.nr), &table->code.nr) ||
	    check.nr.filters > FILTER_TABLE_FILTERS || check.nr.steps > FILTER_TABLE_STEPS ||
	    check.nr.ranges > FILTER_TABLE_RANGES || check.nr.globs > FILTER_TABLE_GLOBS)
		return false;

	bpf_loop(check.nr.filters, check_start, &check, 0);
	bpf_loop(check.nr.steps, check_step, &check, 0);
	return !check.failed;
}

/* The pointer outlives the RCU section: only the exit of the caller's process frees it. */
static __always_inline void *own_storage(void *map, uint64_t flags)
{
	void *storage;

	bpf_rcu_read_lock();
	storage = bpf_task_storage_get(map, bpf_get_current_task_btf()->group_leader, NULL, flags);
	bpf_rcu_read_unlock();
	return storage;
}

/*
 * A new table overwrites the old. There is no request to delete one, as a loop of
 * stores and deletions could pile up memory that waits for an RCU grace period.
 */
static __always_inline int store(const struct filter_table *table)
{
	struct filter_table_bounds *lows, *highs;
	struct filter_table_globs *globs;
	struct filter_pin_home *home;

	if (!is_table(table))
		return -EINVAL;

	home = own_storage(&pin_home, BPF_LOCAL_STORAGE_GET_F_CREATE);
	lows = own_storage(&pin_lows, BPF_LOCAL_STORAGE_GET_F_CREATE);
	highs = own_storage(&pin_highs, BPF_LOCAL_STORAGE_GET_F_CREATE);
	globs = own_storage(&pin_globs, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!home || !lows || !highs || !globs)
		return -ENOMEM;
	if (!remember_caller())
		return -ENOSPC;

	__builtin_memset(home->counts, 0, sizeof(home->counts));
	return bpf_probe_read_kernel(lows, sizeof(*lows), &table->lows) ?:
	       bpf_probe_read_kernel(highs, sizeof(*highs), &table->highs) ?:
	       bpf_probe_read_kernel(globs, sizeof(*globs), &table->globs) ?:
	       bpf_probe_read_kernel(&home->code, sizeof(home->code), &table->code);
}

SEC("syscall")
int pin_gatekeeper(struct filter_pin_request *request)
{
	const struct filter_pin_home *home;
	uint64_t filter = request->filter;

	pin_forget_ended_owners();
	if (request->op == FILTER_PIN_STORE)
		return store(&request->table);
	if (request->op != FILTER_PIN_COUNT)
		return -EINVAL;

	home = own_storage(&pin_home, 0);
	if (!home)
		return -ENOENT;
	if (filter >= home->code.nr.filters)
		return -EINVAL;

	request->counts = home->counts[filter % FILTER_TABLE_FILTERS];
	return 0;
}

#endif /* __PERF_FILTER_PIN_GATEKEEPER_H */
