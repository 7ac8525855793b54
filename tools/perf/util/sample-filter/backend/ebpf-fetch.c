// SPDX-License-Identifier: GPL-2.0
/* Fetching what the context, the helpers and the kernel's sample hold. */
#include <errno.h>
#include <linux/perf_event.h>

#include "../../bpf-gen/regs.h"
#include "../lang/bits.h"
#include "ebpf-fetch-parts.h"

#define SRC(name)	FILTER_SRC_BIT(FILTER_SRC_##name)

/* Words of struct perf_sample_data. Those with a flag are there only if a driver has set it. */
static const struct {
	const char *member;
	uint64_t flag;
	uint64_t otherwise;
} data_words[FILTER_NR_WORDS] = {
	[FILTER_SRC_ID]		= { .member = "id" },
	[FILTER_SRC_STREAM_ID]	= { .member = "stream_id" },
	[FILTER_SRC_TIME]	= { .member = "time" },
	[FILTER_SRC_TXN]	= { "txn", PERF_SAMPLE_TRANSACTION, 0 },
	[FILTER_SRC_WEIGHT]	= { "weight.full", PERF_SAMPLE_WEIGHT_TYPE, 0 },
	[FILTER_SRC_DATA_SRC]	= { "data_src.val", PERF_SAMPLE_DATA_SRC, FILTER_NO_DATA_SRC },
	[FILTER_SRC_PHYS_ADDR]	= { .member = "phys_addr" },
	[FILTER_SRC_CODE_PGSZ]	= { .member = "code_page_size" },
	[FILTER_SRC_DATA_PGSZ]	= { .member = "data_page_size" },
};

/* Each entry is complete: it includes what those sources are made from. */
static const unsigned int made_from[FILTER_NR_SOURCES] = {
	[FILTER_SRC_RAW_SIZE]	= SRC(RAW),
	[FILTER_SRC_EXE_IP]	= SRC(EXE_FILE) | SRC(IP),
	[FILTER_SRC_EXE_ADDR]	= SRC(EXE_FILE) | SRC(ADDR),
	[FILTER_SRC_CODE_FILE]	= SRC(IP),
	[FILTER_SRC_CODE_OFFSET] = SRC(CODE_FILE) | SRC(IP),
	[FILTER_SRC_CODE_NAME]	= SRC(CODE_FILE) | SRC(IP),
	[FILTER_SRC_DATA_FILE]	= SRC(ADDR),
	[FILTER_SRC_DATA_OFFSET] = SRC(DATA_FILE) | SRC(ADDR),
};

unsigned int filter_fetch__closure(unsigned int sources)
{
	for (int source = FILTER_NR_WORDS; source < FILTER_NR_SOURCES; source++) {
		if (sources & FILTER_SRC_BIT(source))
			sources |= made_from[source];
	}
	return sources;
}

static unsigned int prepared(const struct filter_kernel *kernel)
{
	return kernel->prepared | (pt_regs_table__find(kernel->e_machine) ? 0 : SRC(IP));
}

bool filter_kernel__is_late(const struct filter_kernel *kernel, unsigned int sources)
{
	sources = filter_fetch__closure(sources);
	return filter_sources__late(sources) || (sources & prepared(kernel));
}

static void lacks(struct filter_fetch *f, const char *what)
{
	if (!f->e->err)
		f->missing = what;
	bpf_emit__fail(f->e, -EOPNOTSUPP);
}

void filter_fetch__member(struct filter_fetch *f, int dst, int base, const char *type,
			  const char *path)
{
	struct filter_member member;

	if (f->e->err)
		return;
	if (f->kernel->member(f->kernel->priv, type, path, &member))
		lacks(f, path);
	else
		bpf_emit__ldx(f->e, member.size, dst, base, member.offset);
}

void filter_fetch__data(struct filter_fetch *f, int dst, const char *path)
{
	filter_fetch__member(f, dst, FILTER_REG_DATA, "perf_sample_data", path);
}

/* r0 = the kernel's struct bpf_perf_event_data_kern */
static void load_kernel_ctx(struct filter_fetch *f)
{
	static const char name[] = "bpf_cast_to_kern_ctx";
	int id = f->kernel->kfunc(f->kernel->priv, name);

	if (id < 0)
		lacks(f, name);
	bpf_emit__mov_reg(f->e, BPF_REG_1, FILTER_REG_CTX);
	bpf_emit__call_kfunc(f->e, id);
}

void filter_fetch__address(struct filter_fetch *f, int dst, int base, int offset)
{
	bpf_emit__mov_reg(f->e, dst, base);
	bpf_emit__alu_imm(f->e, BPF_ADD, dst, offset);
}

void filter_fetch__clear(struct filter_fetch *f, int slot, int bytes)
{
	for (int at = 0; at < bytes; at += 8)
		bpf_emit__st_imm(f->e, 8, BPF_REG_10, slot + at, 0);
}

static bool needs_data(const struct filter_fetch *f)
{
	for (int source = 0; source < FILTER_NR_WORDS; source++) {
		if ((f->sources & FILTER_SRC_BIT(source)) && data_words[source].member)
			return true;
	}
	if ((f->sources & SRC(RAW)) && (!f->kernel->raw_helper || f->raw_bytes > FILTER_RAW_HELD))
		return true;
	return f->sources & prepared(f->kernel);
}

int filter_fetch__reserve(struct filter_fetch *f, int bytes)
{
	f->stack_size += bytes;
	return -f->stack_size;
}

void filter_fetch__begin(struct filter_fetch *f)
{
	f->sources = filter_fetch__closure(f->sources);
	for (int i = 0; i < FILTER_NR_FUNCS; i++)
		f->funcs[i] = BPF_EMIT_NO_LABEL;

	f->scratch = filter_fetch__reserve(f, 8);
	for (int source = 0; source < FILTER_NR_WORDS; source++) {
		if (f->sources & FILTER_SRC_BIT(source))
			f->slots[source] = filter_fetch__reserve(f, 8);
	}
	if (f->sources & SRC(COMM))
		f->slots[FILTER_SRC_COMM] = filter_fetch__reserve(f, FILTER_COMM_SIZE);
	if (f->sources & SRC(RAW))
		filter_raw__reserve(f);
	filter_files__reserve(f);

	bpf_emit__mov_reg(f->e, FILTER_REG_CTX, BPF_REG_1);
	if (needs_data(f)) {
		load_kernel_ctx(f);
		filter_fetch__member(f, FILTER_REG_DATA, BPF_REG_0, "bpf_perf_event_data_kern",
				     "data");
	}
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

static void load_mode(struct filter_fetch *f)
{
	const struct filter_mode_bits *bits = filter_mode_bits__find(f->kernel->e_machine);
	int done = bpf_emit__label(f->e);

	if (!bits) {
		lacks(f, "a known place for the privilege level in its registers");
		return;
	}

	/* The registers of a guest's sample are the host's, but its ip is the guest's own. */
	if (f->kernel->prepared & SRC(MODE)) {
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

static void load_data_word(struct filter_fetch *f, enum filter_source source)
{
	int done = bpf_emit__label(f->e);

	if (data_words[source].flag) {
		bpf_emit__mov_imm(f->e, BPF_REG_0, data_words[source].otherwise);
		filter_fetch__data(f, BPF_REG_1, "sample_flags");
		bpf_emit__alu_imm(f->e, BPF_AND, BPF_REG_1, data_words[source].flag);
		bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_1, 0, done);
	}
	filter_fetch__data(f, BPF_REG_0, data_words[source].member);
	bpf_emit__bind(f->e, done);
}

static void load_prepared(struct filter_fetch *f, enum filter_source source)
{
	if (source != FILTER_SRC_TASK) {
		filter_fetch__data(f, BPF_REG_0, source == FILTER_SRC_IP ? "ip" : "cgroup");
		return;
	}
	filter_fetch__data(f, BPF_REG_0, "tid_entry.pid");
	filter_fetch__data(f, BPF_REG_1, "tid_entry.tid");
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, 32);
	bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_0, BPF_REG_1);
}

static void load_word(struct filter_fetch *f, enum filter_source source)
{
	static const enum bpf_func_id helpers[FILTER_NR_WORDS] = {
		[FILTER_SRC_TASK] = BPF_FUNC_get_current_pid_tgid,
		[FILTER_SRC_CPU] = BPF_FUNC_get_smp_processor_id,
		[FILTER_SRC_CGROUP] = BPF_FUNC_get_current_cgroup_id,
		[FILTER_SRC_CRED] = BPF_FUNC_get_current_uid_gid,
	};

	if (source == FILTER_SRC_MODE)
		load_mode(f);
	else if (prepared(f->kernel) & FILTER_SRC_BIT(source))
		load_prepared(f, source);
	else if (data_words[source].member)
		load_data_word(f, source);
	else if (helpers[source])
		bpf_emit__call(f->e, helpers[source]);
	else if (source == FILTER_SRC_IP)
		load_pc(f, BPF_REG_0);
	else	/* struct bpf_perf_event_data ends in sample_period and addr */
		bpf_emit__ldx(f->e, 8, BPF_REG_0, FILTER_REG_CTX,
			      f->kernel->regs_size + (source == FILTER_SRC_ADDR ? 8 : 0));
}

/* The idle task of CPU 3 is swapper/3 to the kernel, and swapper to perf. */
static void fetch_comm(struct filter_fetch *f)
{
	int slot = f->slots[FILTER_SRC_COMM], done = bpf_emit__label(f->e);
	uint64_t idle = 0x737761707065722f;	/* "swapper/" */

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

void filter_fetch__source(struct filter_fetch *f, enum filter_source source)
{
	if (source < FILTER_NR_WORDS) {
		load_word(f, source);
		bpf_emit__stx(f->e, 8, BPF_REG_10, f->slots[source], BPF_REG_0);
	} else if (source == FILTER_SRC_RAW) {
		filter_raw__fetch(f);
	} else if (source == FILTER_SRC_COMM) {
		fetch_comm(f);
	} else if (source >= FILTER_SRC_EXE_FILE) {
		filter_files__fetch(f, source);
	}
}

void filter_fetch__operand(struct filter_fetch *f, const struct filter_operand *operand,
			   int undecided)
{
	if (operand->source >= FILTER_SRC_CODE_FILE)
		filter_files__check(f, operand->source, undecided);

	if (operand->source == FILTER_SRC_REGS)
		load_reg(f, BPF_REG_0, operand->offset);
	else if (operand->source == FILTER_SRC_RAW)
		filter_raw__load(f, operand->offset, operand->size);
	else
		bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10,
			      f->slots[operand->source] + (int)operand->offset);
}
