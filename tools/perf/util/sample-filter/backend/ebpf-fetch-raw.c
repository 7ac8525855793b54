// SPDX-License-Identifier: GPL-2.0
/* Fetching the PMU's raw record: with bpf_read_raw_record(), or through the kernel's structures. */
#include "ebpf-fetch-private.h"

/* How much of the record is copied, rounded up to 4 + 8n bytes. */
static int bytes_held(const struct filter_fetch *f)
{
	int bytes = f->raw_bytes < FILTER_RAW_HELD ? f->raw_bytes : FILTER_RAW_HELD;

	return ((bytes + 3) | 7) - 3;
}

/* The copy starts 4 bytes into a word, as in a sample, which aligns a PMU's 64-bit registers. */
void filter_raw__reserve(struct filter_fetch *f, enum filter_source source)
{
	f->slots[source] = filter_fetch__reserve(f, 4 + bytes_held(f)) + 4;
	f->slots[FILTER_SRC_RAW_SIZE] = filter_fetch__reserve(f, 8);
}

static void call_helper(struct filter_fetch *f, int bytes, uint64_t flags)
{
	bpf_emit__mov_reg(f->e, BPF_REG_1, FILTER_REG_CTX);
	if (bytes)
		filter_fetch__address(f, BPF_REG_2, BPF_REG_10, f->slots[FILTER_SRC_RAW]);
	else
		bpf_emit__mov_imm(f->e, BPF_REG_2, 0);
	bpf_emit__mov_imm(f->e, BPF_REG_3, bytes);
	bpf_emit__mov_imm(f->e, BPF_REG_4, flags);
	bpf_emit__call(f->e, BPF_FUNC_read_raw_record);
}

static void fetch_by_helper(struct filter_fetch *f, int none)
{
	if (f->raw_bytes || !f->exact_raw_size) {
		call_helper(f, bytes_held(f), 0);
		bpf_emit__jmp_imm(f->e, BPF_JSLT, BPF_REG_0, 0, none);
	}
	if (f->exact_raw_size) {
		call_helper(f, 0, BPF_F_GET_RAW_RECORD_SIZE);
		bpf_emit__jmp_imm(f->e, BPF_JSLT, BPF_REG_0, 0, none);
	} else {
		/* Round the bytes that were copied up to 4 + 8n, as the sample will. */
		bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_0, 3);
		bpf_emit__alu_imm(f->e, BPF_OR, BPF_REG_0, 7);
		bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_0, -3);
	}
	bpf_emit__stx(f->e, 8, BPF_REG_10, f->slots[FILTER_SRC_RAW_SIZE], BPF_REG_0);
}

/* r0 = the sample's struct perf_raw_record. The pointer means nothing without the flag. */
static void find_record(struct filter_fetch *f, int none)
{
	filter_fetch__data(f, BPF_REG_0, "sample_flags");
	bpf_emit__alu_imm(f->e, BPF_AND, BPF_REG_0, PERF_SAMPLE_RAW);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, none);
	filter_fetch__data(f, BPF_REG_0, "raw");
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, none);
}

/* Copy what the record at r0 has of the @bytes at @offset to the stack at @to. */
static void copy_out(struct filter_fetch *f, int to, int offset, int bytes, int none)
{
	int fits = bpf_emit__label(f->e);

	filter_fetch__member(f, BPF_REG_2, BPF_REG_0, "perf_raw_record", "frag.size");
	filter_fetch__member(f, BPF_REG_3, BPF_REG_0, "perf_raw_record", "frag.data");
	if (offset) {
		bpf_emit__jmp_imm(f->e, BPF_JLE, BPF_REG_2, offset, none);
		bpf_emit__alu_imm(f->e, BPF_SUB, BPF_REG_2, offset);
		bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_3, offset);
	}
	bpf_emit__jmp_imm(f->e, BPF_JLE, BPF_REG_2, bytes, fits);
	bpf_emit__mov_imm(f->e, BPF_REG_2, bytes);
	bpf_emit__bind(f->e, fits);
	filter_fetch__address(f, BPF_REG_1, BPF_REG_10, to);
	bpf_emit__call(f->e, BPF_FUNC_probe_read_kernel);
}

/* This fills the slot of FILTER_SRC_RAW_SIZE too. */
void filter_raw__fetch(struct filter_fetch *f, enum filter_source source)
{
	int done = bpf_emit__label(f->e);

	filter_fetch__clear(f, f->slots[source] - 4, 4 + bytes_held(f));
	bpf_emit__st_imm(f->e, 8, BPF_REG_10, f->slots[FILTER_SRC_RAW_SIZE], FILTER_EMPTY_RAW_SIZE);

	if (f->kernel->raw_helper) {
		fetch_by_helper(f, done);
	} else {
		find_record(f, done);
		filter_fetch__member(f, BPF_REG_1, BPF_REG_0, "perf_raw_record", "size");
		bpf_emit__stx(f->e, 8, BPF_REG_10, f->slots[FILTER_SRC_RAW_SIZE], BPF_REG_1);
		copy_out(f, f->slots[source], 0, bytes_held(f), done);
	}
	bpf_emit__bind(f->e, done);
}

/* The verifier wants stack accesses aligned, so a word that is not is read in pieces. */
static void load_from_stack(struct filter_fetch *f, int at, int size)
{
	int piece = size;

	while (at % piece)
		piece /= 2;

	for (int done = 0; done < size; done += piece) {
		int from = at + (f->kernel->big_endian ? done : size - piece - done);

		bpf_emit__ldx(f->e, piece, done ? BPF_REG_1 : BPF_REG_0, BPF_REG_10, from);
		if (done) {
			bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, 8 * piece);
			bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_0, BPF_REG_1);
		}
	}
}

void filter_raw__load(struct filter_fetch *f, const struct filter_operand *operand)
{
	int offset = operand->offset, size = operand->size, done;

	if (offset + size <= FILTER_RAW_HELD) {
		load_from_stack(f, f->slots[FILTER_SRC_RAW] + offset, size);
		return;
	}

	/* Only a few PMUs have records this long, and the stack has no room for them. */
	done = bpf_emit__label(f->e);
	filter_fetch__clear(f, f->scratch, 8);
	find_record(f, done);
	copy_out(f, f->scratch, offset, size, done);
	bpf_emit__bind(f->e, done);
	load_from_stack(f, f->scratch, size);
}
