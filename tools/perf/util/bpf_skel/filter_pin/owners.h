/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the walker gets from an event to the task whose storage holds its table.
 *
 * Some verifiers do not let it follow event->owner there. Nor may it look the task up by
 * pid: the reference that this takes could be the last, and must not be dropped in an NMI.
 * So on those kernels the gatekeeper keeps a reference in a map, which the walker only
 * reads, under RCU. Each request drops those of the processes that have ended.
 */
#ifndef __PERF_FILTER_PIN_OWNERS_H
#define __PERF_FILTER_PIN_OWNERS_H

/* A key is the task's address, which no other task can get while the map holds it. */
static __always_inline uint64_t owner_key(const struct task_struct *process)
{
	uint64_t key = (uintptr_t)process;

	/* Arithmetic would not do, as the verifier would still take the result for a pointer. */
	bpf_probe_read_kernel(&key, sizeof(key), &key);
	return key;
}

/* NULL if @owner's process has stored no table. */
static __always_inline struct task_struct *find_process(struct task_struct *owner)
{
	struct task_struct *process = owner->group_leader;
	struct pin_owner *entry;
	uint64_t key;

	if (!machine.owners_in_map)
		return process;

	key = owner_key(process);
	entry = bpf_map_lookup_elem(&pin_owners, &key);
	process = entry ? (struct task_struct *)entry->process : NULL;
	/* The element of a deleted key is used again at once. */
	return process == owner->group_leader ? process : NULL;
}

static long forget_if_ended(void *map, uint64_t *key_in_map, struct pin_owner *entry, void *unused)
{
	struct task_struct *process = bpf_task_from_pid(entry->pid);
	uint64_t key = *key_in_map;

	if (process) {
		bool same = owner_key(process) == key;

		bpf_task_release(process);
		if (same)
			return 0;
	}

	/* Another request may have got here first, and a third have reused the element. */
	process = bpf_kptr_xchg(&entry->process, NULL);
	if (process && owner_key(process) == key)
		bpf_map_delete_elem(map, &key);
	else if (process)
		process = bpf_kptr_xchg(&entry->process, process);
	if (process)
		bpf_task_release(process);
	return 0;
}

/* Not inlined: perf takes the first map in the gatekeeper's code for one of task storage. */
__noinline int pin_forget_ended_owners(void)
{
	if (machine.owners_in_map)
		bpf_for_each_map_elem(&pin_owners, forget_if_ended, NULL, 0);
	return 0;
}

/* Returns false if the map is full. */
static __always_inline bool remember_caller(void)
{
	struct pin_owner fresh = { .pid = bpf_get_current_task_btf()->tgid }, *entry;
	struct task_struct *process;
	uint64_t key;

	if (!machine.owners_in_map)
		return true;

	process = bpf_task_from_pid(fresh.pid);
	if (!process)
		return false;

	key = owner_key(process);
	bpf_map_update_elem(&pin_owners, &key, &fresh, BPF_NOEXIST);
	entry = bpf_map_lookup_elem(&pin_owners, &key);
	if (entry)
		process = bpf_kptr_xchg(&entry->process, process);
	if (process)
		bpf_task_release(process);
	return entry;
}

#endif /* __PERF_FILTER_PIN_OWNERS_H */
