// SPDX-License-Identifier: GPL-2.0
/*
 * The two programs that 'perf record --setup-filter pin' leaves for ordinary
 * users. No map is pinned.
 *
 * A table lives in the task storage of the process that stored it. So there is
 * no key to guess, and nothing for a process to clean up, which it could not if it
 * were killed. The walker finds the table through the event's owner.
 */
#include <stdbool.h>
#include <stddef.h>
#include <linux/bpf.h>
#include <linux/errno.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#include "filter_pin/abi.h"
#include "filter_pin/kernel.h"

#define TASK_STORAGE(name, value_type)				\
	struct {						\
		__uint(type, BPF_MAP_TYPE_TASK_STORAGE);	\
		__uint(map_flags, BPF_F_NO_PREALLOC);		\
		__type(key, int);				\
		__type(value, value_type);			\
	} name SEC(".maps")

TASK_STORAGE(pin_home, struct filter_pin_home);
TASK_STORAGE(pin_lows, struct filter_table_bounds);
TASK_STORAGE(pin_highs, struct filter_table_bounds);
TASK_STORAGE(pin_globs, struct filter_table_globs);

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, FILTER_PIN_MAX_OWNERS);
	__type(key, uint64_t);
	__type(value, struct pin_owner);
} pin_owners SEC(".maps");

const volatile struct filter_pin_machine machine;

__ksym void *bpf_cast_to_kern_ctx(void *ctx);
__ksym void bpf_rcu_read_lock(void);
__ksym void bpf_rcu_read_unlock(void);
__ksym struct task_struct *bpf_task_from_pid(int pid);
__ksym void bpf_task_release(struct task_struct *task);

#include "filter_pin/gatekeeper.h"
#include "filter_pin/walker.h"

char LICENSE[] SEC("license") = "GPL";
