// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bpf.h>

#include "bpf-gen/regs.h"
#include "pinned-programs.h"

#define PAGE_SHIFT	12

static struct filter_pin_machine machine;
static const struct host_overflow *now;
static struct host_process *current;

/* A map is the size of its values. */
static size_t maps[] = {
	sizeof(struct filter_pin_home), sizeof(struct filter_table_bounds),
	sizeof(struct filter_table_bounds), sizeof(struct filter_table_globs),
};

#define pin_home	maps[0]
#define pin_lows	maps[1]
#define pin_highs	maps[2]
#define pin_globs	maps[3]

#define SEC(name)			static
#define __noinline			static
#define barrier_var(var)
#define bpf_core_cast(pointer, type)	((type *)(pointer))
#define bpf_core_type_size(type)	sizeof(type)
#define bpf_cast_to_kern_ctx(ctx)	((void *)(ctx))
#define bpf_rcu_read_lock()
#define bpf_rcu_read_unlock()
#define bpf_core_field_exists(field)	true
#define bpf_get_current_task_btf()	(&current->task)
#define WORD(source)			(now->sample->file.words[FILTER_SRC_##source])
#define bpf_get_current_uid_gid()	WORD(CRED)
#define bpf_get_current_cgroup_id()	WORD(CGROUP)
#define bpf_get_current_ancestor_cgroup_id(level)	fake_ancestor(now->sample, level)
#define bpf_get_smp_processor_id()	WORD(CPU)
#define bpf_get_current_pid_tgid()	(now->pid_namespace && WORD(TASK) ? 77 : WORD(TASK))
#define bpf_get_current_comm(to, size)	snprintf(to, size, "%s", now->sample->comm)

#define bpf_loop(nr, callback, context, flags) ({				\
	for (uint64_t turn = 0; turn < (nr) && !(callback)(turn, context); turn++)	\
		;								\
})

static void *bpf_task_storage_get(size_t *map, struct task_struct *task, void *value,
				  uint64_t flags)
{
	void **storage = &((struct host_process *)task)->storage[map - maps];

	if (!*storage && flags)
		*storage = calloc(1, *map);
	return *storage;
}

#define MAX_PROCESSES	4

static struct host_process *by_pid[MAX_PROCESSES + 1];
static bool in_nmi;

static void count_reference(struct task_struct *task, int change)
{
	if (in_nmi)
		abort();
	((struct host_process *)task)->references += change;
}

static struct task_struct *bpf_task_from_pid(int pid)
{
	if (!by_pid[pid])
		return NULL;
	count_reference(&by_pid[pid]->task, 1);
	return &by_pid[pid]->task;
}

#define bpf_task_release(task)	count_reference(task, -1)

/* Keys are not 0. */
static struct {
	uint64_t key;
	struct pin_owner value;
} pin_owners[MAX_PROCESSES - 1];

#define NR_OWNERS	(sizeof(pin_owners) / sizeof(*pin_owners))

static int find_owner(uint64_t key)
{
	int i = NR_OWNERS - 1;

	while (i >= 0 && pin_owners[i].key != key)
		i--;
	return i;
}

static struct pin_owner *bpf_map_lookup_elem(void *map, const uint64_t *key)
{
	return find_owner(*key) < 0 ? NULL : &pin_owners[find_owner(*key)].value;
}

static void bpf_map_update_elem(void *map, const uint64_t *key, const struct pin_owner *value,
				uint64_t flags)
{
	int spare = find_owner(0);

	if (find_owner(*key) < 0 && spare >= 0)
		pin_owners[spare] = (typeof(*pin_owners)) { *key, *value };
}

#define bpf_map_delete_elem(map, at)	(pin_owners[find_owner(*(at))].key = 0)

#define bpf_for_each_map_elem(map, callback, context, flags) ({				\
	for (size_t i = 0; i < NR_OWNERS; i++) {					\
		if (pin_owners[i].key)							\
			(callback)(map, &pin_owners[i].key, &pin_owners[i].value, context);	\
	}										\
})

static struct task_struct *bpf_kptr_xchg(const struct task_struct **slot, struct task_struct *task)
{
	struct task_struct *old = (struct task_struct *)*slot;

	*slot = task;
	return old;
}

/* The sanitizer sees a read that leaves its object. */
static long bpf_probe_read_kernel(void *to, size_t size, const void *from)
{
	memmove(to, from, size);
	return 0;
}

static long bpf_probe_read_kernel_str(void *to, size_t size, const void *from)
{
	return snprintf(to, size, "%s", (const char *)from) + 1;
}

struct host_file {
	struct file file;
	struct inode inode;
	struct dentry dentry;
	struct vfsmount mount;
};

static struct file *open_file(struct host_file *f, const struct fake_mapping *map)
{
	enum fake_twist twist = now->sample->twist;
	struct fake_inode inode;

	if (!map->path)
		return NULL;

	inode = fake_inode(map, twist);
	f->inode = (struct inode) { inode.number, inode.size, inode.ctime_sec, inode.ctime_nsec };
	f->dentry.d_name.name = (const unsigned char *)inode.name;
	f->mount.mnt_root = twist == FAKE_MOUNTED ? &f->dentry : NULL;
	f->file = (struct file) { &f->inode, { &f->mount, &f->dentry } };
	return &f->file;
}

struct pin_lookup;

static long bpf_find_vma(struct task_struct *task, uint64_t address,
			 long (*visit)(struct task_struct *, struct vm_area_struct *,
				       struct pin_lookup *),
			 struct pin_lookup *lookup, uint64_t flags)
{
	if (now->sample->map_locked)
		return -EBUSY;

	for (const struct fake_mapping *map = fake_mappings; map->size; map++) {
		struct host_file file;
		struct vm_area_struct vma = {
			map->start, map->offset >> PAGE_SHIFT, open_file(&file, map)
		};

		if (address - map->start < map->size)
			return visit(task, &vma, lookup);
	}
	return -ENOENT;
}

#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "bpf_skel/filter_pin/gatekeeper.h"
#include "bpf_skel/filter_pin/walker.h"

int host_process__ask(struct host_process *process, struct filter_pin_request *request)
{
	for (int pid = 1; !process->task.tgid; pid++) {
		if (!by_pid[pid]) {
			by_pid[pid] = process;
			process->task.tgid = pid;
		}
	}
	process->task.group_leader = &process->task;
	machine.owners_in_map = process->in_map;
	current = process;
	return pin_gatekeeper(request);
}

struct filter_pin_counts host_process__counts(struct host_process *process, int filter)
{
	static struct filter_pin_request request = { .op = FILTER_PIN_COUNT };

	request.filter = filter;
	if (host_process__ask(process, &request))
		abort();
	return request.counts;
}

void host_process__end(struct host_process *process)
{
	if (by_pid[process->task.tgid] == process)
		by_pid[process->task.tgid] = NULL;
}

void host_process__exit(struct host_process *process)
{
	host_process__end(process);
	machine.owners_in_map = true;
	pin_forget_ended_owners();
	if (process->references)
		abort();

	for (size_t i = 0; i < sizeof(maps) / sizeof(*maps); i++)
		free(process->storage[i]);
	*process = (struct host_process) {};
}

static void fill_regs(uint64_t *regs)
{
	const struct filter_mode_bits *mode = filter_mode_bits__find(now->e_machine);
	const struct pt_regs_table *table = pt_regs_table__find(now->e_machine);
	const struct pt_reg *reg;

	machine = (struct filter_pin_machine) {
		.mode_mask = mode->mask, .mode_offset = mode->offset,
		.set_in_user = mode->set_in_user, .slot_size = sizeof(*regs),
		.pc_offset = pt_regs_table__by_name(table, table->pc)->offset,
		.page_shift = PAGE_SHIFT, .owners_in_map = now->owner->in_map,
	};
	pt_regs_table__for_each(table, reg) {
		if (reg->perf_reg < 0)
			continue;
		machine.reg_bits[reg->offset / sizeof(*regs)] = 1ULL << reg->perf_reg;
		regs[reg->offset / sizeof(*regs)] = now->sample->regs[reg->perf_reg];
	}
	regs[mode->offset / sizeof(*regs)] = now->sample->mode_bits;
}

#define SET_MEMBER(name, id, bit, member, ...) {	\
	if (flags & FILTER_SAMPLE_BITS(bit))		\
		(*data).member = WORD(name);		\
}

static void fill_data(struct perf_sample_data *data, struct perf_raw_record *raw)
{
	uint64_t flags = now->prepared ? UINT64_MAX : now->sample->driver_flags & FAKE_DRIVER_FLAGS;

	memset(data, 0x5a, sizeof(*data));
	data->sample_flags = flags | PERF_SAMPLE_PERIOD | PERF_SAMPLE_ADDR;
	data->period = WORD(PERIOD);
	data->addr = WORD(ADDR);
	FILTER_SOURCES(SET_MEMBER, FILTER_SKIP_ROW, FILTER_SKIP_ROW, FILTER_SKIP_ROW)
	if (flags & PERF_SAMPLE_RAW)
		data->raw = raw->frag.size ? raw : NULL;
	if (!now->prepared)
		return;

	data->ip = WORD(IP);
	data->tid_entry.pid = WORD(TASK) >> 32;
	data->tid_entry.tid = WORD(TASK);
	data->cgroup = WORD(CGROUP);
}

/* A task that has @number in @ns, which is of level 1. */
static struct pid *new_pid(struct pid_namespace *ns, uint32_t number)
{
	struct pid *pid = calloc(1, sizeof(*pid) + 2 * sizeof(struct upid));

	pid->level = 1;
	pid->numbers[1] = (struct upid) { number, ns };
	return pid;
}

bool host_overflow__kept(const struct host_overflow *overflow)
{
	const struct fake_sample *sample = overflow->sample;
	const uint64_t task = sample->file.words[FILTER_SRC_TASK];
	struct perf_raw_record raw = {
		{ malloc(sample->raw_bytes), sample->raw_bytes }, sample->file.raw_size
	};
	struct pid_namespace ns = { overflow->pid_namespace };
	struct perf_event event = {
		overflow->attr, NULL, &overflow->owner->task, &ns, overflow->cookie
	};
	struct perf_event child = { overflow->attr, &event };
	struct host_file exe;
	struct mm_struct mm = { fake_mappings[0].start };
	struct task_struct leader = { .thread_pid = new_pid(&ns, task >> 32) };
	struct host_process thread = {
		{ .mm = &mm, .group_leader = &leader, .thread_pid = new_pid(&ns, task) }
	};
	uint64_t regs[FAKE_NR_REGS] = {};
	struct perf_sample_data data;
	struct bpf_perf_event_data_kern ctx = { regs, &data, sample->inherited ? &child : &event };
	bool kept;

	now = overflow;
	current = &thread;
	mm.exe_file = open_file(&exe, fake_mappings);
	overflow->owner->task.group_leader = &overflow->owner->task;
	memcpy(raw.frag.data, sample->raw, sample->raw_bytes);
	fill_regs(regs);
	fill_data(&data, &raw);

	in_nmi = true;
	kept = pin_walker((void *)&ctx);
	in_nmi = false;

	free(raw.frag.data);
	free(leader.thread_pid);
	free(thread.task.thread_pid);
	return kept;
}
