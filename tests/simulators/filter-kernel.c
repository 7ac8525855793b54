// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/perf_event.h>

#include "bpf-gen/regs.h"
#include "sample-filter/lang/bits.h"
#include "sample-filter/lang/match.h"
#include "sample-filter/lang/source-code.h"
#include "filter-kernel.h"

const struct fake_mapping fake_mappings[] = {
	{ "/bin/app", 0x555500001000, 0x4000, 0x1000 },
	{ "/lib/libab.so", 0x7f0000003000, 0x2000, 0x1000 },
	{ NULL, 0x7f0000005000, 0x3000, 0 },
	{ "/lib/libab-a-long-name.so.1", 0x7f0000010000, 0x2000, 0 },
	{}
};

const struct fake_symbol fake_symbols[] = {
	{ "main", 0, 0x555500001100, 0x40 },
	{ "ab", 0, 0x555500001ff0, 0x30 },
	{ "table", 0, 0x555500003010, 0x1800 },
	{ "ab", 1, 0x7f0000003100, 0x80 },
	{ "buffer", 1, 0x7f0000004f00, 0x1200 },
	{ "b", 3, 0x7f0000010ff0, 0x20 },
	{ "abba", -1, 0xffffffff81000100, 0x100 },
	{}
};

/* All structures are at one address, and each member has a word of its own there. */
#define CTX		0xffff888000001000
#define STRUCTS		0xffff888000002000
#define PARENT		0xffff888000003000
#define RAW_DATA	0xffff888000004000
#define NAME		0xffff888000005000
#define COUNTERS	0xffff888000006000
#define CACHE		0xffff888000010000
#define CAST_KFUNC	77

#define KERNEL_START	0xffffffff81000000
#define KERNEL_SIZE	0x1000
#define KERNEL_NAME	"[kernel.kallsyms]"

#define MEMBER_NAME(name, id, bit, member, ...)	{ "perf_sample_data." #member, 8 },

static const struct {
	const char *name;
	int size;
} members[] = {
	{ "bpf_perf_event_data_kern.data", 8 }, { "bpf_perf_event_data_kern.event", 8 },
	{ "perf_event.parent", 8 }, { "perf_event.bpf_cookie", 8 },
	{ "perf_sample_data.sample_flags", 8 }, { "perf_sample_data.ip", 8 },
	{ "perf_sample_data.tid_entry.pid", 4 }, { "perf_sample_data.tid_entry.tid", 4 },
	{ "perf_sample_data.cgroup", 8 },
	FILTER_SOURCES(MEMBER_NAME, FILTER_SKIP_ROW, FILTER_SKIP_ROW, FILTER_SKIP_ROW)
	{ "perf_sample_data.raw", 8 }, { "perf_raw_record.size", 4 },
	{ "perf_raw_record.frag.size", 4 }, { "perf_raw_record.frag.data", 8 },
	{ "task_struct.mm", 8 }, { "mm_struct.exe_file", 8 }, { "mm_struct.start_code", 8 },
	{ "task_struct.start_time", 8 }, { "task_struct.self_exec_id", 8 },
	{ "mm_struct.mm_lock_seq.sequence", 4 }, { "vm_area_struct.vm_end", 8 },
	{ "vm_area_struct.vm_start", 8 }, { "vm_area_struct.vm_pgoff", 8 },
	{ "vm_area_struct.vm_file", 8 }, { "file.f_path.mnt", 8 }, { "vfsmount.mnt_root", 8 },
	{ "file.f_inode", 8 }, { "file.f_path.dentry", 8 }, { "dentry.d_name.name", 8 },
	{ "inode.i_ino", 8 }, { "inode.i_size", 8 }, { "inode.i_ctime_sec", 8 },
	{ "inode.i_ctime_nsec", 4 },
};

struct machine {
	const struct filter_kernel *kernel;
	const struct fake_sample *sample;
	struct fake_run *run;
	uint32_t key;		/* of the event's counters */
	bool by_parent;		/* the program expects inherited events */
	uint8_t ctx[8 * (FAKE_NR_REGS + 2)];
	uint8_t structs[sizeof(members) / sizeof(*members)][8];
	uint8_t parent[sizeof(members) / sizeof(*members)][8];
	uint8_t counters[8];
	char name[64];
};

static int find_member(const char *name)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(members); i++) {
		if (!strcmp(members[i].name, name))
			return i;
	}
	abort();
}

static int member(void *priv, const char *type, const char *path, struct filter_member *found)
{
	char name[80];

	snprintf(name, sizeof(name), "%s.%s", type, path);
	*found = (struct filter_member) { 8 * find_member(name), members[find_member(name)].size };
	return 0;
}

static int kfunc(void *priv, const char *name)
{
	return CAST_KFUNC;
}

/* It lasts from one sample to the next. */
static uint8_t cache[FILTER_CACHE_ENTRIES][FILTER_CACHE_ENTRY_SIZE];

void fake_kernel__describe(struct filter_kernel *kernel)
{
	memset(cache, 0, sizeof(cache));
	kernel->regs_size = 8 * FAKE_NR_REGS;
	kernel->page_shift = 12;
	kernel->member = member;
	kernel->kfunc = kfunc;
}

static void set_member(struct machine *m, int i, uint64_t value)
{
	bpf_sim__put(&m->run->sim, m->structs[i], members[i].size, value);
}

/* Each use looks its name up only once, or that would be most of the time of a run. */
#define set(m, name, value) ({				\
	static int index = -1;				\
							\
	if (index < 0)					\
		index = find_member(name);		\
	set_member(m, index, value);			\
})

const struct fake_mapping *fake_mapping_at(uint64_t address)
{
	for (const struct fake_mapping *map = fake_mappings; map->size; map++) {
		if (address - map->start < map->size)
			return map;
	}
	return NULL;
}

static const char *base_name(const char *path)
{
	return *path == '/' ? strrchr(path, '/') + 1 : path;
}

static bool names_file(const struct filter_value *value, const char *path)
{
	return filter_pattern__match(&value->file,
				     strchr(value->file.text, '/') ? path : base_name(path));
}

/* Without a @path, FILE:SYMBOL is taken to name @unknown_file. */
static bool names_symbol(const struct filter_test *test, const struct fake_symbol *symbol,
			 const char *path, bool unknown_file)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		/* Each function is line 1 of a source file of its name. */
		if (value->source_file.text && value->first_line <= 1 &&
		    filter_source__match(&value->source_file, symbol->name))
			return true;
		if (filter_text__match(value->string, value->glob, symbol->name,
				       strlen(symbol->name)))
			return true;
		if (value->symbol.text && filter_pattern__match(&value->symbol, symbol->name) &&
		    (path ? names_file(value, path) : unknown_file))
			return true;
	}
	return false;
}

static bool names_dso(const struct filter_test *test, const char *path)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		if (names_file(value, path))
			return true;
	}
	return false;
}

static bool is_at(const struct fake_sample *fake, const struct filter_test *test, uint64_t address)
{
	const struct fake_mapping *map = fake_mapping_at(address);
	const char *path = address >= KERNEL_START ? KERNEL_NAME : NULL;

	/* A bss has variables, and no code. */
	if (map && !map->path && test->field->type == FILTER_TYPE_DATA_SYM)
		map--;
	if (map && map->path)
		path = fake->twist >= FAKE_LINKED ? FAKE_OTHER_PATH : map->path;
	if (!path || test->field->type == FILTER_TYPE_DSO)
		return path && names_dso(test, path);

	if (map && fake->twist == FAKE_REWRITTEN)
		address -= 2;
	for (const struct fake_symbol *symbol = fake_symbols; symbol->size; symbol++) {
		if (address - symbol->address < symbol->size &&
		    names_symbol(test, symbol, path, false))
			return true;
	}
	return false;
}

/* A call chain has two frames: ip, and addr for its caller. */
static bool is_in(const struct filter_sample *sample, const struct filter_test *test)
{
	enum filter_frames frames = test->field->frames;

	return (frames != FILTER_FRAMES_CALLER &&
		is_at(sample->priv, test, sample->words[test->field->source])) ||
	       (frames && is_at(sample->priv, test, sample->words[FILTER_SRC_ADDR]));
}

static const char *comm(const struct filter_sample *sample)
{
	const struct fake_sample *fake = sample->priv;

	return sample->words[FILTER_SRC_TASK] ? fake->comm : "swapper";
}

/* By id. Those after OLD_CGROUPS were made while recording, one in a new /a, whose id is 7. */
static const struct {
	const char *path;
	uint64_t ancestors[3];
} cgroups[FAKE_CGROUPS + 1] = {
	[1] = { "/", { 1 } }, [2] = { "/a", { 1, 2 } }, [3] = { "/a/b", { 1, 2, 3 } },
	[4] = { "/ab", { 1, 4 } }, [5] = { "/ab/new", { 1, 4, 5 } },
	[6] = { "/a/new", { 1, 7, 6 } },
};

#define OLD_CGROUPS	4

static const char *cgroup(const struct filter_sample *sample)
{
	return cgroups[sample->words[FILTER_SRC_CGROUP]].path;
}

uint64_t fake_ancestor(const struct fake_sample *sample, int level)
{
	return (unsigned int)level < 3 ?
	       cgroups[sample->file.words[FILTER_SRC_CGROUP]].ancestors[level] : 0;
}

static void index_cgroups(struct filter_test *test, struct filter_arena *arena)
{
	bool by_ancestors = test->op == FILTER_OP_UNDER && random() % 4;

	test->nr_areas = by_ancestors ? test->nr_values : 1;
	test->areas = filter_arena__alloc(arena, test->nr_areas, sizeof(*test->areas));
	for (int i = 0; i < test->nr_areas; i++) {
		struct filter_area *area = &test->areas[i];
		const char *path = test->values[i].string;

		area->base = by_ancestors ? FILTER_AREA_ANCESTOR : FILTER_AREA_CGROUP;
		for (const char *at = path; by_ancestors && at[0] && at[1]; at++)
			area->stamp += *at == '/';
		for (uint64_t id = 1; id <= OLD_CGROUPS; id++) {
			if (by_ancestors ? id == test->values[i].number :
					   filter_test__match_cgroup(test, cgroups[id].path))
				filter_ranges__add(&area->where[true], id, id, arena);
		}
		filter_ranges__normalise(&area->where[true], OLD_CGROUPS);
		area->where[false] = filter_ranges__invert(&area->where[true], OLD_CGROUPS, arena);
	}
}

const struct filter_lookups fake_lookups = { comm, cgroup, is_in };

/* The kernel has a flag in the top bit of the nanoseconds. */
struct fake_inode fake_inode(const struct fake_mapping *map, enum fake_twist twist)
{
	return (struct fake_inode) {
		0xab00000000 + 100 + (map - fake_mappings), 5000, 1800000000,
		1U << 31 | (twist == FAKE_REWRITTEN),
		base_name(twist == FAKE_LINKED ? FAKE_OTHER_PATH : map->path),
	};
}

/* @mapping is an index into fake_mappings, or -1 for the kernel. */
static struct filter_area area_of(const struct filter_test *test, int mapping,
				  struct filter_arena *arena)
{
	struct filter_area area = { FILTER_AREA_KERNEL };
	struct filter_range all = { KERNEL_START, KERNEL_START + KERNEL_SIZE - 1 };
	const char *path = mapping < 0 ? KERNEL_NAME : fake_mappings[mapping].path;
	struct filter_ranges maybe = {};
	uint64_t shift = 0;

	if (mapping >= 0) {
		const struct fake_mapping *map = &fake_mappings[mapping];
		struct fake_inode inode = fake_inode(map, FAKE_AS_INDEXED);
		bool exe = !mapping && test->field->type != FILTER_TYPE_DSO;

		area.base = exe ? FILTER_AREA_EXE : FILTER_AREA_MAPPED;
		area.stamp = filter_file_stamp(filter_file_id(inode.number, inode.size),
					       inode.ctime_sec, 0);
		area.split_stamp = filter_file_split_stamp(filter_file_id(inode.number, inode.size),
							   inode.ctime_sec, 0);
		shift = (exe ? 0 : map->offset) - map->start;
		all = (struct filter_range) { 0, exe ? map->size - 1 : UINT64_MAX };
	}
	if (test->field->type == FILTER_TYPE_DSO) {
		filter_ranges__add(&area.where[names_dso(test, path)], all.low, all.high, arena);
		return area;
	}

	if (all.low)
		filter_ranges__add(&maybe, 0, all.low - 1, arena);
	for (const struct fake_symbol *symbol = fake_symbols; symbol->size; symbol++) {
		uint64_t low = symbol->address + shift, high = low + symbol->size - 1;

		if (symbol->mapping == mapping && names_symbol(test, symbol, NULL, true))
			filter_ranges__add(&maybe, low, high, arena);
		if (symbol->mapping == mapping && names_symbol(test, symbol, NULL, false))
			filter_ranges__add(&area.where[true], low, high, arena);
	}
	filter_ranges__normalise(&maybe, all.high);
	area.where[false] = filter_ranges__invert(&maybe, all.high, arena);
	return area;
}

/* The last mapping is of a file that perf has not indexed. */
static void resolve(struct filter *filter, struct filter_test *test)
{
	struct filter_value *value;

	filter_test__for_each_value(test, value) {
		if (test->field->type != FILTER_TYPE_CGROUP)
			break;
		for (int id = 1; id <= FAKE_CGROUPS; id++)
			value->number += id * !strcmp(value->string, cgroups[id].path);
	}
	if (filter_test__needs_cgroup_path(test))
		index_cgroups(test, &filter->arena);
	if (!filter_field__has_ranges(test->field))
		return;

	test->areas = filter_arena__alloc(&filter->arena, 3, sizeof(*test->areas));
	for (test->nr_areas = 0; test->nr_areas < 3; test->nr_areas++)
		test->areas[test->nr_areas] = area_of(test, test->nr_areas - 1, &filter->arena);
}

void fake_kernel__resolve(struct filter *filter)
{
	struct filter_test *test;

	filter__for_each_test(filter, test)
		resolve(filter, test);
}

static void set_file(struct machine *m, const struct fake_mapping *map)
{
	struct fake_inode inode = fake_inode(map, m->sample->twist);

	set(m, "inode.i_ino", inode.number);
	set(m, "inode.i_size", inode.size);
	set(m, "inode.i_ctime_sec", inode.ctime_sec);
	set(m, "inode.i_ctime_nsec", inode.ctime_nsec);
	strcpy(m->name, inode.name);
}

static uint64_t find_vma(struct machine *m, struct bpf_sim *sim)
{
	const struct fake_mapping *map = fake_mapping_at(bpf_sim__arg(sim, 2));
	uint64_t args[] = { STRUCTS, STRUCTS, bpf_sim__arg(sim, 4) };

	if (m->sample->map_locked)
		return -EBUSY;
	if (!map)
		return -ENOENT;

	set(m, "vm_area_struct.vm_start", map->start);
	set(m, "vm_area_struct.vm_end", map->start + map->size);
	set(m, "vm_area_struct.vm_pgoff", map->offset >> 12);
	set(m, "vm_area_struct.vm_file", map->path ? STRUCTS : 0);
	if (map->path)
		set_file(m, map);
	bpf_sim__call(sim, bpf_sim__arg(sim, 3), args, FILTER_ARRAY_SIZE(args));
	set_file(m, fake_mappings);
	return 0;
}

static uint64_t read_raw_record(struct machine *m, struct bpf_sim *sim)
{
	uint64_t size = bpf_sim__arg(sim, 3);

	if (!m->kernel->raw_helper || size % 4)
		bpf_sim__fail(sim, "bad call of bpf_read_raw_record()");
	if (!m->sample->raw_bytes)
		return -ENOENT;
	if (bpf_sim__arg(sim, 4) == BPF_F_GET_RAW_RECORD_SIZE)
		return m->sample->file.raw_size;

	size = size < (uint64_t)m->sample->raw_bytes ? size : (uint64_t)m->sample->raw_bytes;
	bpf_sim__write(sim, bpf_sim__arg(sim, 2), m->sample->raw, size);
	return size;
}

static uint64_t helper(struct bpf_sim *sim, int id)
{
	struct machine *m = sim->priv;
	const uint64_t *words = m->sample->file.words;
	uint8_t bytes[FAKE_MAX_RAW];

	if (id == BPF_SIM_KFUNC + CAST_KFUNC && bpf_sim__arg(sim, 1) == CTX)
		return STRUCTS;
	m->run->calls[id % __BPF_FUNC_MAX_ID]++;

	switch (id) {
	case BPF_FUNC_get_current_pid_tgid:
		return words[FILTER_SRC_TASK];
	case BPF_FUNC_get_current_uid_gid:
		return words[FILTER_SRC_CRED];
	case BPF_FUNC_get_smp_processor_id:
		return words[FILTER_SRC_CPU];
	case BPF_FUNC_get_current_cgroup_id:
		return words[FILTER_SRC_CGROUP];
	case BPF_FUNC_get_current_ancestor_cgroup_id:
		return fake_ancestor(m->sample, bpf_sim__arg(sim, 1));
	case BPF_FUNC_get_current_task_btf:
		return STRUCTS;
	case BPF_FUNC_get_attach_cookie:
		return m->sample->inherited && m->by_parent ? 0 : FAKE_COOKIE;
	case BPF_FUNC_get_current_comm:
		/* As on Linux 6.1, which does not pad it. */
		return !bpf_sim__write(sim, bpf_sim__arg(sim, 1), m->sample->comm,
				       strlen(m->sample->comm) + 1);
	case BPF_FUNC_map_lookup_elem:
		if (bpf_sim__arg(sim, 1) == BPF_SIM_MAP(FAKE_CACHE_FD))
			return CACHE + bpf_sim__load(sim, bpf_sim__arg(sim, 2), 4) * sizeof(*cache);
		return bpf_sim__load(sim, bpf_sim__arg(sim, 2), 4) == m->key ? COUNTERS : 0;
	case BPF_FUNC_probe_read_kernel:
		if (bpf_sim__read(sim, bpf_sim__arg(sim, 3), bytes, bpf_sim__arg(sim, 2)))
			bpf_sim__write(sim, bpf_sim__arg(sim, 1), bytes, bpf_sim__arg(sim, 2));
		return 0;
	case BPF_FUNC_probe_read_kernel_str:
		bpf_sim__write(sim, bpf_sim__arg(sim, 1), m->name, strlen(m->name) + 1);
		return bpf_sim__arg(sim, 3) == NAME ? strlen(m->name) + 1 : (uint64_t)-EFAULT;
	case BPF_FUNC_find_vma:
		return find_vma(m, sim);
	case BPF_FUNC_read_raw_record:
		return read_raw_record(m, sim);
	default:
		bpf_sim__fail(sim, "unknown function %d", id);
		return 0;
	}
}

static void fill_context(struct machine *m)
{
	const struct pt_regs_table *table = pt_regs_table__find(m->kernel->e_machine);
	const uint64_t *words = m->sample->file.words;
	const struct bpf_sim *sim = &m->run->sim;
	const struct pt_reg *reg;

	pt_regs_table__for_each(table, reg) {
		if (reg->perf_reg >= 0)
			bpf_sim__put(sim, m->ctx + reg->offset, 8, m->sample->regs[reg->perf_reg]);
	}
	bpf_sim__put(sim, m->ctx + filter_mode_bits__find(m->kernel->e_machine)->offset, 8,
		     m->sample->mode_bits);
	bpf_sim__put(sim, m->ctx + m->kernel->regs_size, 8, words[FILTER_SRC_PERIOD]);
	bpf_sim__put(sim, m->ctx + m->kernel->regs_size + 8, 8, words[FILTER_SRC_ADDR]);
}

#define SET_MEMBER(name, id, bit, member, ...) {				\
	if (flags & FILTER_SAMPLE_BITS(bit))					\
		set(m, "perf_sample_data." #member, words[FILTER_SRC_##name]);	\
}

static void fill_sample(struct machine *m, bool prepared)
{
	const struct fake_sample *sample = m->sample;
	const uint64_t *words = sample->file.words;
	uint64_t flags = prepared ? UINT64_MAX : sample->driver_flags & FAKE_DRIVER_FLAGS;

	set(m, "perf_sample_data.sample_flags", flags);
	FILTER_SOURCES(SET_MEMBER, FILTER_SKIP_ROW, FILTER_SKIP_ROW, FILTER_SKIP_ROW)
	if (flags & PERF_SAMPLE_RAW)
		set(m, "perf_sample_data.raw", sample->raw_bytes ? STRUCTS : 0);
	set(m, "perf_raw_record.size", sample->file.raw_size);
	set(m, "perf_raw_record.frag.size", sample->raw_bytes);
	set(m, "perf_raw_record.frag.data", RAW_DATA);
	if (!prepared)
		return;

	set(m, "perf_sample_data.ip", words[FILTER_SRC_IP]);
	set(m, "perf_sample_data.tid_entry.pid", words[FILTER_SRC_TASK] >> 32);
	set(m, "perf_sample_data.tid_entry.tid", words[FILTER_SRC_TASK]);
	set(m, "perf_sample_data.cgroup", words[FILTER_SRC_CGROUP]);
}

static void fill_task(struct machine *m)
{
	set(m, "bpf_perf_event_data_kern.data", STRUCTS);
	set(m, "bpf_perf_event_data_kern.event", STRUCTS);
	set(m, "task_struct.mm", STRUCTS);
	set(m, "mm_struct.exe_file", STRUCTS);
	/* Each twist is another address space, and shows that in a way of its own. */
	set(m, "mm_struct.mm_lock_seq.sequence", m->sample->twist == FAKE_REWRITTEN);
	set(m, "task_struct.start_time", m->sample->twist == FAKE_LINKED);
	set(m, "task_struct.self_exec_id", m->sample->twist == FAKE_MOUNTED);
	set(m, "file.f_inode", STRUCTS);
	set(m, "file.f_path.dentry", STRUCTS);
	set(m, "dentry.d_name.name", NAME);
	set(m, "file.f_path.mnt", STRUCTS);
	set(m, "vfsmount.mnt_root", m->sample->twist == FAKE_MOUNTED ? STRUCTS : PARENT);
	set(m, "mm_struct.start_code", fake_mappings[0].start);
	set_file(m, fake_mappings);

	set(m, "perf_event.bpf_cookie", FAKE_COOKIE);
	memcpy(m->parent, m->structs, sizeof(m->parent));
	set(m, "perf_event.parent", m->sample->inherited ? PARENT : 0);
	if (m->sample->inherited)
		set(m, "perf_event.bpf_cookie", FAKE_COOKIE + 1);
}

/* The first step is from the context, which here is not the kernel's own structure. */
static void relocate(const struct filter_program *program)
{
	for (int i = 0; i < program->nr_relocations; i++) {
		const struct filter_relocation *relocation = &program->relocations[i];
		struct filter_member found;

		member(NULL, relocation->type, relocation->member, &found);
		program->code.insns[relocation->insn].imm =
			found.offset + (strcmp(relocation->member, "event") ? 0 : STRUCTS - CTX);
	}
}

void fake_kernel__run(const struct filter_kernel *kernel, const struct filter_plan *plan,
		      const struct filter_program *program, const struct fake_sample *sample,
		      struct fake_run *run)
{
	struct machine m = { .kernel = kernel, .sample = sample, .run = run };
	size_t globs_size = filter_plan__globs(plan, NULL) * sizeof(struct filter_glob);
	uint64_t *globs = malloc(globs_size + 1);
	uint8_t *marks = calloc(plan->nr_steps + 1, 1);
	struct bpf_sim *sim = &run->sim;

	memset(run, 0, sizeof(*run));
	sim->big_endian = kernel->big_endian;
	sim->helper = helper;
	sim->priv = &m;

	relocate(program);
	m.by_parent = program->key == FILTER_KEY_PARENT_COOKIE;
	m.key = program->key == FILTER_KEY_ZERO ? 0 : FAKE_COOKIE;
	memset(m.structs, 0x5a, sizeof(m.structs));
	fill_context(&m);
	fill_sample(&m, filter_kernel__is_late(kernel, plan->sources));
	fill_task(&m);
	filter_plan__globs(plan, (struct filter_glob *)globs);
	for (size_t i = 0; i < globs_size / 8; i++)
		bpf_sim__put(sim, &globs[i], 8, globs[i]);

	bpf_sim__map(sim, CTX, m.ctx, sizeof(m.ctx), false);
	bpf_sim__map(sim, STRUCTS, m.structs, sizeof(m.structs), false);
	bpf_sim__map(sim, PARENT, m.parent, sizeof(m.parent), false);
	bpf_sim__map(sim, RAW_DATA, (void *)sample->raw, sample->raw_bytes, false);
	bpf_sim__map(sim, CACHE, cache, sizeof(cache), true);
	bpf_sim__map(sim, COUNTERS, m.counters, sizeof(m.counters), true);
	bpf_sim__map(sim, BPF_SIM_MAP_VALUE(FAKE_GLOBS_FD), globs, globs_size, false);
	bpf_sim__map(sim, BPF_SIM_MAP_VALUE(FAKE_MARKS_FD), marks, plan->nr_steps, true);

	run->kept = bpf_sim__run(sim, program->code.insns, program->code.len, CTX);
	run->dropped = bpf_sim__get(sim, m.counters, 8);
	for (int i = 0; i < plan->nr_steps; i++)
		run->marked_parts |= marks[i] ? plan->steps[i].parts : 0;
	free(marks);
	free(globs);
}
