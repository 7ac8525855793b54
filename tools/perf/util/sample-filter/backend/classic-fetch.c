// SPDX-License-Identifier: GPL-2.0
/* Where a classic BPF program finds each source, in the kernel's struct perf_filter_data. */
#include <stddef.h>
#include <linux/perf_sample_filter.h>

#include "../../bpf-gen/regs.h"
#include "classic-private.h"

#define AT(member)	offsetof(struct perf_filter_data, member)
#define IN_FILE(member)	offsetof(struct perf_filter_file, member)

/* The high half of a source that has none. */
#define ZERO		UINT32_MAX

/* The first bytes of the task's name are kept in this many scratch words. */
#define COMM_WORDS	2

_Static_assert(sizeof(((struct perf_filter_data *)0)->ip_name) == FILTER_NAME_SIZE, "a name");

struct fetch;

struct fetcher {
	int (*emit)(const struct fetch *f);
	uint32_t at, other;	/* offsets, as that function takes them */
};

/* A request for one half of an operand's word. */
struct fetch {
	struct classic_program *p;
	struct classic_code *code;
	const struct fetcher *row;
	const struct filter_operand *operand;
	bool high;
	int next;
};

static uint32_t half_at(const struct fetch *f, uint32_t offset, bool high)
{
	return offset + (high == f->p->big_endian ? 0 : sizeof(uint32_t));
}

static int load(const struct fetch *f, uint32_t offset)
{
	return classic_code__run(f->code, f->next, CLASSIC_LOAD(offset));
}

static int constant(const struct fetch *f, uint64_t value)
{
	return classic_code__run(f->code, f->next, CLASSIC_CONSTANT(f->high ? value >> 32 : value));
}

/* A 64-bit member, or a word of a string. */
static int load_word(const struct fetch *f)
{
	return load(f, half_at(f, f->row->at + f->operand->offset, f->high));
}

/* Two 32-bit members: the low half is @at, and the high half @other. */
static int load_pair(const struct fetch *f)
{
	if (f->high && f->row->other == ZERO)
		return constant(f, 0);
	return load(f, f->high ? f->row->other : f->row->at);
}

static int load_period(const struct fetch *f)
{
	return f->p->fixed_period ? constant(f, f->p->fixed_period) : load_word(f);
}

static int load_mode(const struct fetch *f)
{
	if (f->high)
		return constant(f, 0);
	return classic_code__run(f->code, f->next,
				 CLASSIC_LOAD(AT(misc)),
				 CLASSIC_ALU(BPF_AND, PERF_RECORD_MISC_CPUMODE_MASK),
				 CLASSIC_SKIP(BPF_JEQ, PERF_RECORD_MISC_GUEST_USER, 0, 1),
				 CLASSIC_CONSTANT(FILTER_MODE_GUEST));
}

/* The plan knows a register by its offset in pt_regs, and the kernel by its bit. */
static int load_reg(const struct fetch *f)
{
	const struct pt_regs_table *table = pt_regs_table__find(f->p->e_machine);
	const struct pt_reg *reg;

	pt_regs_table__for_each(table, reg) {
		if (reg->offset == (int)f->operand->offset && reg->perf_reg >= 0)
			break;
	}
	if (f->p->pc_is_ip && reg->offset == pt_regs_table__by_name(table, table->pc)->offset)
		return load(f, half_at(f, AT(ip), f->high));
	return load(f, half_at(f, PERF_FILTER_REGS_INTR + reg->perf_reg * sizeof(uint64_t),
			       f->high));
}

/* Nor can a program reach a cgroup that is deeper than the array is long. */
static int load_ancestor(const struct fetch *f)
{
	f->code->too_long |= f->operand->offset >= PERF_FILTER_ARRAY_SIZE;
	return load_word(f);
}

/* Loads are aligned, so any other bytes are shifted into place, from one word or from two. */
static int load_raw(const struct fetch *f)
{
	const struct filter_operand *operand = f->operand;
	int size = operand->size < 4 ? operand->size : 4;
	uint32_t at = operand->size > 4 ? half_at(f, operand->offset, f->high) : operand->offset;
	uint32_t word = PERF_FILTER_RAW + (at & ~3), shift = 8 * (at % 4);
	int down = f->p->big_endian ? BPF_LSH : BPF_RSH, up = f->p->big_endian ? BPF_RSH : BPF_LSH;
	int next = f->next;

	if (f->high && operand->size <= 4)
		return constant(f, 0);
	f->code->too_long |= at + size > PERF_FILTER_ARRAY_SIZE;

	if (f->p->big_endian && size < 4)
		next = classic_code__run(f->code, next, CLASSIC_ALU(BPF_RSH, 32 - 8 * size));
	if (at % 4 + size > 4)
		next = classic_code__run(f->code, next, CLASSIC_A_TO_X, CLASSIC_LOAD(word + 4),
					 CLASSIC_ALU(up, 32 - shift), CLASSIC_ALU_X(BPF_OR));
	if (shift)
		next = classic_code__run(f->code, next, CLASSIC_ALU(down, shift));
	return classic_code__run(f->code, next, CLASSIC_LOAD(word));
}

static int load_comm(const struct fetch *f)
{
	uint32_t index = half_at(f, f->operand->offset, f->high) / sizeof(uint32_t);

	if (index >= COMM_WORDS)
		return load_word(f);
	return classic_code__run(f->code, f->next, CLASSIC_RECALL(index));
}

/* filter_file_id() of the struct perf_filter_file at @at */
static int load_file_id(const struct fetch *f)
{
	return load(f, half_at(f, f->row->at + (f->high ? IN_FILE(size) : IN_FILE(ino)), false));
}

/* filter_file_split_stamp() of it. A file that is missing reads as 0, which no stamp is. */
static int load_stamp(const struct fetch *f)
{
	uint32_t time = f->row->at + (f->high ? IN_FILE(ctime_sec) : IN_FILE(ctime_nsec));
	uint32_t id = f->row->at + (f->high ? IN_FILE(size) : IN_FILE(ino));

	return classic_code__run(f->code, f->next,
				 CLASSIC_LOAD(half_at(f, time, false)),
				 CLASSIC_ALU(BPF_MUL, FILTER_STAMP_FACTOR),
				 CLASSIC_A_TO_X,
				 CLASSIC_LOAD(half_at(f, id, false)),
				 CLASSIC_ALU_X(BPF_XOR));
}

/* The address at @at, less start_code. */
static int load_exe_offset(const struct fetch *f)
{
	uint32_t address = f->row->at, start = AT(start_code);
	int next = classic_code__run(f->code, f->next,
				     CLASSIC_A_TO_X,
				     CLASSIC_LOAD(half_at(f, address, f->high)),
				     CLASSIC_ALU_X(BPF_SUB));

	if (!f->high)
		return classic_code__run(f->code, next, CLASSIC_LOAD(half_at(f, start, false)));

	/* Add what the low half borrows. */
	return classic_code__run(f->code, next,
				 CLASSIC_LOAD(half_at(f, start, false)),
				 CLASSIC_A_TO_X,
				 CLASSIC_LOAD(half_at(f, address, false)),
				 CLASSIC_SKIP(BPF_JGE | BPF_X, 0, 3, 0),
				 CLASSIC_LOAD(half_at(f, start, true)),
				 CLASSIC_ALU(BPF_ADD, 1),
				 CLASSIC_SKIP(BPF_JA, 1, 0, 0),
				 CLASSIC_LOAD(half_at(f, start, true)));
}

/* One for each row of the table of sources. */
#define FETCH_IP		{ load_word, AT(ip) }
#define FETCH_ID		{ load_word, AT(id) }
#define FETCH_TASK		{ load_pair, AT(tid), AT(pid) }
#define FETCH_CPU		{ load_pair, AT(cpu), ZERO }
#define FETCH_TIME		{ load_word, AT(time) }
#define FETCH_ADDR		{ load_word, AT(addr) }
#define FETCH_PERIOD		{ load_period, AT(period) }
#define FETCH_TXN		{ load_word, AT(transaction) }
#define FETCH_WEIGHT		{ load_word, AT(weight) }
#define FETCH_DATA_SRC		{ load_word, AT(data_src) }
#define FETCH_PHYS_ADDR		{ load_word, AT(phys_addr) }
#define FETCH_CODE_PGSZ		{ load_word, AT(code_page_size) }
#define FETCH_DATA_PGSZ		{ load_word, AT(data_page_size) }
#define FETCH_CGROUP		{ load_word, AT(cgroup) }
#define FETCH_CRED		{ load_pair, AT(uid), AT(gid) }
#define FETCH_MODE		{ load_mode }
#define FETCH_REGS		{ load_reg }
#define FETCH_RAW		{ load_raw }
#define FETCH_RAW_SIZE		{ load_pair, AT(raw_size), ZERO }
#define FETCH_COMM		{ load_comm, AT(comm) }
#define FETCH_EXE_FILE		{ load_file_id, AT(exe) }
#define FETCH_EXE_IP		{ load_exe_offset, AT(ip) }
#define FETCH_EXE_ADDR		{ load_exe_offset, AT(addr) }
#define FETCH_CODE_FILE		{ load_file_id, AT(ip_map.file) }
#define FETCH_CODE_OFFSET	{ load_word, AT(ip_map.offset) }
#define FETCH_CODE_NAME		{ load_word, AT(ip_name) }
#define FETCH_DATA_FILE		{ load_file_id, AT(addr_map.file) }
#define FETCH_DATA_OFFSET	{ load_word, AT(addr_map.offset) }
#define FETCH_EXE_STAMP		{ load_stamp, AT(exe) }
#define FETCH_CODE_STAMP	{ load_stamp, AT(ip_map.file) }
#define FETCH_ANCESTOR		{ load_ancestor, PERF_FILTER_CGROUPS }

#define FETCHER(name, ...) \
	[FILTER_SRC_##name] = FETCH_##name,

static const struct fetcher fetchers[FILTER_MAX_SOURCES] = {
	FILTER_SOURCES(FETCHER, FETCHER, FETCHER, FETCHER)
};

int classic_fetch__half(struct classic_program *p, const struct filter_operand *operand, bool high,
			int next)
{
	const struct fetch f = { p, &p->code, &fetchers[operand->source], operand, high, next };

	return f.row->emit(&f);
}

/* After skid into the kernel, an event that excludes it has no registers. */
int classic_fetch__check(struct classic_program *p, enum filter_source source, int if_present,
			 int if_missing)
{
	int test;

	if (source != FILTER_SRC_REGS)
		return if_present;
	test = classic_code__jump(&p->code, BPF_JSET, PERF_FILTER_NO_REGS_INTR, if_missing,
				  if_present);
	return classic_code__run(&p->code, test, CLASSIC_LOAD(AT(missing)));
}

/* The kernel gives the idle task no name, and perf calls it swapper. */
int classic_fetch__begin(struct classic_program *p, uint64_t sources, int next)
{
	if (!(sources & FILTER_SRC(COMM)))
		return next;
	if (p->keeps_nameless) {
		next = classic_code__jump(&p->code, BPF_JSET, PERF_FILTER_NO_COMM, FILTER_KEEP,
					  next);
		next = classic_code__run(&p->code, next, CLASSIC_LOAD(AT(missing)));
	}
	return classic_code__run(&p->code, next,
				 CLASSIC_LOAD(AT(missing)),
				 CLASSIC_SKIP(BPF_JSET, PERF_FILTER_NO_COMM, 0, 4),
				 CLASSIC_CONSTANT(p->big_endian ? 0x73776170 : 0x70617773),
				 CLASSIC_STORE(0),
				 CLASSIC_CONSTANT(p->big_endian ? 0x70657200 : 0x00726570),
				 CLASSIC_SKIP(BPF_JA, 3, 0, 0),
				 CLASSIC_LOAD(AT(comm)),
				 CLASSIC_STORE(0),
				 CLASSIC_LOAD(AT(comm) + sizeof(uint32_t)),
				 CLASSIC_STORE(1));
}

bool classic_program__is_late(uint64_t sources)
{
	enum filter_source source;

	filter_sources__for_each(sources, source) {
		if (fetchers[source].emit == load_word && fetchers[source].at >= AT(time))
			return true;
	}
	return false;
}
