// SPDX-License-Identifier: GPL-2.0
/* How generated code fetches each source, from the context, a helper or the kernel's sample. */
#include <errno.h>

#include "../../bpf-gen/regs.h"
#include "ebpf-fetch-private.h"

/* What a program on a probe gets from the registers and from helpers. */
#define PROBE_SOURCES	(FILTER_ARG_SOURCES | FILTER_SRC(IP) | FILTER_SRC(REGS) | \
			 FILTER_SRC(TASK) | FILTER_SRC(CPU) | FILTER_SRC(CGROUP) | \
			 FILTER_SRC(ANCESTOR) | FILTER_SRC(CRED) | FILTER_SRC(COMM))

static uint64_t prepared(const struct filter_kernel *kernel)
{
	return kernel->prepared | (pt_regs_table__find(kernel->e_machine) ? 0 : FILTER_SRC(IP));
}

bool filter_kernel__is_late(const struct filter_kernel *kernel, uint64_t sources)
{
	enum filter_source source;

	filter_sources__for_each(filter_sources__closure(sources), source) {
		if (filter_sources[source].late || (prepared(kernel) & FILTER_SRC_BIT(source)))
			return true;
	}
	return false;
}

static void lacks(struct filter_fetch *f)
{
	bpf_emit__fail(f->e, -EOPNOTSUPP);
}

/* r0 = the kernel's struct bpf_perf_event_data_kern */
static void load_kernel_ctx(struct filter_fetch *f)
{
	int id = f->kernel->kfunc(f->kernel->priv, "bpf_cast_to_kern_ctx");

	if (id < 0)
		lacks(f);
	bpf_emit__mov_reg(f->e, BPF_REG_1, FILTER_REG_CTX);
	bpf_emit__call_kfunc(f->e, id);
}

static void load_reg(struct filter_fetch *f, int dst, int offset)
{
	bpf_emit__ldx(f->e, pt_regs_table__find(f->kernel->e_machine)->slot_size, dst,
		      FILTER_REG_CTX, offset);
}

static void load_pc(struct filter_fetch *f, int dst)
{
	const struct pt_regs_table *table = pt_regs_table__find(f->kernel->e_machine);

	load_reg(f, dst, pt_regs_table__by_name(table, table->pc)->offset);
}

static void load_mode(struct filter_fetch *f, enum filter_source source)
{
	const struct filter_mode_bits *bits = filter_mode_bits__find(f->kernel->e_machine);
	int done = bpf_emit__label(f->e);

	if (!bits) {
		lacks(f);
		return;
	}

	/* The registers of a guest's sample are the host's, but its ip is the guest's own. */
	if (f->kernel->prepared & FILTER_SRC_BIT(source)) {
		filter_fetch__data(f, BPF_REG_1, "ip");
		load_pc(f, BPF_REG_2);
		bpf_emit__mov_imm(f->e, BPF_REG_0, FILTER_MODE_GUEST);
		bpf_emit__jmp_reg(f->e, BPF_JNE, BPF_REG_1, BPF_REG_2, done);
	}
	load_reg(f, BPF_REG_1, bits->offset);
	bpf_emit__mov_imm(f->e, BPF_REG_0,
			  bits->set_in_user ? FILTER_MODE_USER : FILTER_MODE_KERNEL);
	bpf_emit__jmp_u64(f->e, BPF_JSET, BPF_REG_1, bits->mask, BPF_REG_2, done);
	bpf_emit__mov_imm(f->e, BPF_REG_0,
			  bits->set_in_user ? FILTER_MODE_KERNEL : FILTER_MODE_USER);
	bpf_emit__bind(f->e, done);
}

static void load_member(struct filter_fetch *f, enum filter_source source)
{
	const struct filter_source_row *row = &filter_sources[source];
	int done = bpf_emit__label(f->e);

	if (!row->late) {
		bpf_emit__mov_imm(f->e, BPF_REG_0, row->otherwise);
		filter_fetch__data(f, BPF_REG_1, "sample_flags");
		bpf_emit__alu_imm(f->e, BPF_AND, BPF_REG_1, FILTER_SAMPLE_BITS(row->sample_bit));
		bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_1, 0, done);
	}
	filter_fetch__data(f, BPF_REG_0, row->member);
	bpf_emit__bind(f->e, done);
}

static void load_ip(struct filter_fetch *f, enum filter_source source)
{
	if (prepared(f->kernel) & FILTER_SRC_BIT(source))
		filter_fetch__data(f, BPF_REG_0, "ip");
	else
		load_pc(f, BPF_REG_0);
}

static void load_task(struct filter_fetch *f, enum filter_source source)
{
	if (!(prepared(f->kernel) & FILTER_SRC_BIT(source))) {
		bpf_emit__call(f->e, BPF_FUNC_get_current_pid_tgid);
		return;
	}
	filter_fetch__data(f, BPF_REG_0, "tid_entry.pid");
	filter_fetch__data(f, BPF_REG_1, "tid_entry.tid");
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, 32);
	bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_0, BPF_REG_1);
}

static void load_cgroup(struct filter_fetch *f, enum filter_source source)
{
	if (prepared(f->kernel) & FILTER_SRC_BIT(source))
		filter_fetch__data(f, BPF_REG_0, "cgroup");
	else
		bpf_emit__call(f->e, BPF_FUNC_get_current_cgroup_id);
}

/* In struct bpf_perf_event_data, sample_period and then addr follow the registers. */
static void load_from_context(struct filter_fetch *f, enum filter_source source)
{
	bpf_emit__ldx(f->e, 8, BPF_REG_0, FILTER_REG_CTX,
		      f->kernel->regs_size + (source == FILTER_SRC_ADDR ? 8 : 0));
}

static void load_reg_operand(struct filter_fetch *f, const struct filter_operand *operand)
{
	load_reg(f, BPF_REG_0, operand->offset);
}

static void load_ancestor(struct filter_fetch *f, const struct filter_operand *operand)
{
	bpf_emit__mov_imm(f->e, BPF_REG_1, operand->offset / sizeof(uint64_t));
	bpf_emit__call(f->e, BPF_FUNC_get_current_ancestor_cgroup_id);
}

/* The idle task of CPU 3 is swapper/3 to the kernel, and swapper to perf. */
static void fetch_comm(struct filter_fetch *f, enum filter_source source)
{
	int slot = f->slots[source], done = bpf_emit__label(f->e);
	uint64_t idle = 0x737761707065722f;	/* "swapper/" */

	/* Names are compared with their padding, which Linux 6.1 does not write. */
	filter_fetch__clear(f, slot, FILTER_COMM_SIZE);
	filter_fetch__address(f, BPF_REG_1, BPF_REG_10, slot);
	bpf_emit__mov_imm(f->e, BPF_REG_2, FILTER_COMM_SIZE);
	bpf_emit__call(f->e, BPF_FUNC_get_current_comm);

	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, slot);
	bpf_emit__jmp_u64(f->e, BPF_JNE, BPF_REG_0,
			  f->kernel->big_endian ? idle : __builtin_bswap64(idle), BPF_REG_1, done);
	bpf_emit__call(f->e, BPF_FUNC_get_current_pid_tgid);
	bpf_emit__jmp_imm(f->e, BPF_JNE, BPF_REG_0, 0, done);
	bpf_emit__st_imm(f->e, 1, BPF_REG_10, slot + 7, 0);
	filter_fetch__clear(f, slot + 8, 8);
	bpf_emit__bind(f->e, done);
}

/*
 * By default a source gets a stack slot of its size, and a step reads a word from that.
 * A MEMBER or a WORD has @fetch or @helper leave its value in r0; any other source has
 * @fetch fill its slot.
 */
struct fetcher {
	void (*fetch)(struct filter_fetch *f, enum filter_source source);
	enum bpf_func_id helper;
	/* To set ->slots[] in another way. */
	void (*reserve)(struct filter_fetch *f, enum filter_source source);
	/* To read an operand in another way. */
	void (*load)(struct filter_fetch *f, const struct filter_operand *operand);
	bool by_product;	/* what it is made from sets and fills its slot */
	bool in_context;	/* it is not fetched, and has no slot */
	bool pinned_only;	/* no plan of this perf has it */
};

/* One for each row of the table of sources that is not a MEMBER. */
#define FETCH_IP		{ .fetch = load_ip }
#define FETCH_TASK		{ .fetch = load_task }
#define FETCH_CPU		{ .helper = BPF_FUNC_get_smp_processor_id }
#define FETCH_ADDR		{ .fetch = load_from_context }
#define FETCH_PERIOD		{ .fetch = load_from_context }
#define FETCH_CGROUP		{ .fetch = load_cgroup }
#define FETCH_CRED		{ .helper = BPF_FUNC_get_current_uid_gid }
#define FETCH_MODE		{ .fetch = load_mode }
#define FETCH_REGS		{ .load = load_reg_operand, .in_context = true }
#define FETCH_RAW		{ .fetch = filter_raw__fetch, .reserve = filter_raw__reserve, \
				  .load = filter_raw__load }
#define FETCH_RAW_SIZE		{ .by_product = true }
#define FETCH_COMM		{ .fetch = fetch_comm }
#define FETCH_EXE_FILE		{ .fetch = filter_files__fetch_exe, \
				  .reserve = filter_files__reserve }
#define FETCH_EXE_IP		{ .fetch = filter_files__fetch_exe_offset }
#define FETCH_EXE_ADDR		{ .fetch = filter_files__fetch_exe_offset }
#define FETCH_CODE_FILE		{ .fetch = filter_files__fetch_mapping, \
				  .reserve = filter_files__reserve }
#define FETCH_CODE_OFFSET	{ .by_product = true }
#define FETCH_CODE_NAME		{ .by_product = true }
#define FETCH_DATA_FILE		{ .pinned_only = true }
#define FETCH_DATA_OFFSET	{ .pinned_only = true }
#define FETCH_EXE_STAMP		{ .by_product = true }
#define FETCH_CODE_STAMP	{ .by_product = true }
#define FETCH_ANCESTOR		{ .load = load_ancestor, .in_context = true }

#define MEMBER_FETCHER(name, ...) \
	[FILTER_SRC_##name] = { .fetch = load_member },
#define FETCHER(name, ...) \
	[FILTER_SRC_##name] = FETCH_##name,

static const struct fetcher fetchers[FILTER_MAX_SOURCES] = {
	FILTER_SOURCES(MEMBER_FETCHER, FETCHER, FETCHER, FETCHER)
	[FILTER_SRC_FIRST_ARG ... FILTER_SRC_LAST_ARG] = {
		.fetch = filter_args__fetch, .reserve = filter_args__reserve,
		.load = filter_args__load,
	},
};

uint64_t filter_fetch__needs(enum filter_source source)
{
	return fetchers[source].in_context ? 0 : filter_sources__closure(FILTER_SRC_BIT(source));
}

/* Does the program read the kernel's struct perf_sample_data? */
static bool needs_data(const struct filter_fetch *f)
{
	enum filter_source source;

	filter_sources__for_each(f->sources, source) {
		if (filter_sources[source].member)
			return true;
	}
	if ((f->sources & FILTER_SRC(RAW)) &&
	    (!f->kernel->raw_helper || f->raw_bytes > FILTER_RAW_HELD))
		return true;
	return f->sources & prepared(f->kernel);
}

void filter_fetch__begin(struct filter_fetch *f)
{
	enum filter_source source;

	f->sources = filter_sources__closure(f->sources);
	for (int i = 0; i < FILTER_NR_FUNCS; i++)
		f->funcs[i] = BPF_EMIT_NO_LABEL;

	f->scratch = filter_fetch__reserve(f, 8);
	filter_sources__for_each(f->sources, source) {
		const struct fetcher *fetcher = &fetchers[source];

		if (fetcher->reserve)
			fetcher->reserve(f, source);
		else if (!fetcher->by_product && !fetcher->in_context)
			f->slots[source] = filter_fetch__reserve(f, filter_sources[source].size);
	}

	bpf_emit__mov_reg(f->e, FILTER_REG_CTX, BPF_REG_1);
	if (needs_data(f)) {
		load_kernel_ctx(f);
		filter_fetch__member(f, FILTER_REG_DATA, BPF_REG_0, "bpf_perf_event_data_kern",
				     "data");
	}
}

static void fetch_one(struct filter_fetch *f, enum filter_source source)
{
	const struct fetcher *fetcher = &fetchers[source];

	if (fetcher->pinned_only)
		lacks(f);
	else if (fetcher->helper)
		bpf_emit__call(f->e, fetcher->helper);
	else if (fetcher->fetch)
		fetcher->fetch(f, source);

	if (filter_sources[source].word)
		bpf_emit__stx(f->e, 8, BPF_REG_10, f->slots[source], BPF_REG_0);
}

void filter_fetch__sources(struct filter_fetch *f, uint64_t sources)
{
	enum filter_source source;

	while (sources) {
		filter_sources__for_each(sources, source) {
			if (filter_sources[source].made_from & sources)
				continue;
			fetch_one(f, source);
			sources &= ~FILTER_SRC_BIT(source);
		}
	}
}

void filter_fetch__operand(struct filter_fetch *f, const struct filter_operand *operand)
{
	if (fetchers[operand->source].load)
		fetchers[operand->source].load(f, operand);
	else
		bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10,
			      f->slots[operand->source] + (int)operand->offset);
}

/* Emit the fetch, and see whether that finds all that it needs in the kernel. */
static bool can_fetch(const struct filter_kernel *kernel, enum filter_source source)
{
	struct bpf_emit code = {};
	struct filter_fetch f = { .e = &code, .kernel = kernel, .sources = FILTER_SRC_BIT(source) };
	bool can;

	filter_fetch__begin(&f);
	filter_fetch__sources(&f, f.sources);
	filter_fetch__end(&f);
	can = code.err != -EOPNOTSUPP;
	bpf_emit__release(&code);
	return can;
}

uint64_t filter_kernel__lacks(const struct filter_kernel *kernel, uint64_t sources)
{
	enum filter_source source;
	uint64_t lacks = 0;

	if (kernel->fetch_arg)
		return filter_sources__closure(sources) & (~PROBE_SOURCES | prepared(kernel));

	filter_sources__for_each(filter_sources__closure(sources), source) {
		uint64_t bit = FILTER_SRC_BIT(source);
		/* Until the sample is prepared, such a kernel leaves an address of 0 unset. */
		bool unset = filter_kernel__is_late(kernel, bit) || source == FILTER_SRC_ADDR;

		if ((kernel->unprepared && unset) || !can_fetch(kernel, source))
			lacks |= bit;
	}
	return lacks;
}
