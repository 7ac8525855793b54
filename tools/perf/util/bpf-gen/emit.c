// SPDX-License-Identifier: GPL-2.0
/* Appending instructions and labels. layout.c resolves them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "emit.h"

void bpf_emit__release(struct bpf_emit *e)
{
	free(e->insns);
	free(e->targets);
	free(e->labels);
	memset(e, 0, sizeof(*e));
}

void bpf_emit__fail(struct bpf_emit *e, int err)
{
	if (!e->err)
		e->err = err;
}

/* On failure the error is latched and @array is returned as it was. */
static void *resize(struct bpf_emit *e, void *array, int nr, size_t size)
{
	void *grown = realloc(array, nr * size);

	if (!grown)
		bpf_emit__fail(e, -ENOMEM);
	return grown ?: array;
}

int bpf_emit__label(struct bpf_emit *e)
{
	if (e->nr_labels == BPF_EMIT_MAX_INSNS)
		bpf_emit__fail(e, -E2BIG);
	if (!e->err && e->nr_labels == e->alloc_labels) {
		e->alloc_labels = 2 * e->alloc_labels + 32;
		e->labels = resize(e, e->labels, e->alloc_labels, sizeof(*e->labels));
	}
	if (e->err)
		return BPF_EMIT_NO_LABEL;

	e->labels[e->nr_labels] = -1;
	return e->nr_labels++;
}

static bool check_label(struct bpf_emit *e, int label)
{
	if (label < 0 || label >= e->nr_labels)
		bpf_emit__fail(e, -EINVAL);
	return !e->err;
}

void bpf_emit__bind(struct bpf_emit *e, int label)
{
	if (!check_label(e, label))
		return;
	if (e->labels[label] >= 0)
		bpf_emit__fail(e, -EINVAL);
	e->labels[label] = e->len;
}

int bpf_emit__position(const struct bpf_emit *e, int label)
{
	return label >= 0 && label < e->nr_labels ? e->labels[label] : -1;
}

static void append(struct bpf_emit *e, int code, int dst, int src, long off, int64_t imm,
		   int label)
{
	if (dst < 0 || dst >= MAX_BPF_REG || src < 0 || src >= MAX_BPF_REG)
		bpf_emit__fail(e, -EINVAL);
	if (off != (int16_t)off || imm != (int32_t)imm)
		bpf_emit__fail(e, -ERANGE);
	if (e->len == BPF_EMIT_MAX_INSNS)
		bpf_emit__fail(e, -E2BIG);
	if (e->len && !e->targets)	/* finished */
		bpf_emit__fail(e, -EINVAL);
	if (!e->err && e->len == e->alloc) {
		e->alloc = 2 * e->alloc + 64;
		e->insns = resize(e, e->insns, e->alloc, sizeof(*e->insns));
		e->targets = resize(e, e->targets, e->alloc, sizeof(*e->targets));
	}
	if (e->err)
		return;

	e->targets[e->len] = label;
	e->insns[e->len++] = (struct bpf_insn) {
		.code = code, .dst_reg = dst, .src_reg = src, .off = off, .imm = imm,
	};
}

static void append_ref(struct bpf_emit *e, int code, int dst, int src, int64_t imm, int label)
{
	if (check_label(e, label))
		append(e, code, dst, src, 0, imm, label);
}

void bpf_emit__insn(struct bpf_emit *e, int code, int dst, int src, long off, int64_t imm)
{
	bool jump_class = BPF_CLASS(code) == BPF_JMP || BPF_CLASS(code) == BPF_JMP32;

	/* Instructions move when the code is laid out, so a fixed offset would go wrong. */
	if (jump_class && BPF_OP(code) != BPF_CALL && BPF_OP(code) != BPF_EXIT)
		bpf_emit__fail(e, -EINVAL);
	append(e, code, dst, src, off, imm, BPF_EMIT_NO_LABEL);
}

void bpf_emit__alu_reg(struct bpf_emit *e, int op, int dst, int src)
{
	bpf_emit__insn(e, BPF_ALU64 | op | BPF_X, dst, src, 0, 0);
}

void bpf_emit__alu_imm(struct bpf_emit *e, int op, int dst, int64_t imm)
{
	bpf_emit__insn(e, BPF_ALU64 | op | BPF_K, dst, 0, 0, imm);
}

void bpf_emit__mov_reg(struct bpf_emit *e, int dst, int src)
{
	bpf_emit__alu_reg(e, BPF_MOV, dst, src);
}

static void load_wide(struct bpf_emit *e, int dst, int kind, uint32_t low, uint32_t high)
{
	bpf_emit__insn(e, BPF_LD | BPF_DW | BPF_IMM, dst, kind, 0, (int32_t)low);
	bpf_emit__insn(e, 0, 0, 0, 0, (int32_t)high);
}

static bool fits_imm(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

void bpf_emit__mov_imm(struct bpf_emit *e, int dst, uint64_t value)
{
	if (fits_imm(value))
		bpf_emit__alu_imm(e, BPF_MOV, dst, value);
	else if (value <= UINT32_MAX)
		bpf_emit__insn(e, BPF_ALU | BPF_MOV | BPF_K, dst, 0, 0, (int32_t)value);
	else
		load_wide(e, dst, 0, value, value >> 32);
}

static int size_code(struct bpf_emit *e, int bytes)
{
	switch (bytes) {
	case 1:
		return BPF_B;
	case 2:
		return BPF_H;
	case 4:
		return BPF_W;
	case 8:
		return BPF_DW;
	default:
		bpf_emit__fail(e, -EINVAL);
		return 0;
	}
}

void bpf_emit__ldx(struct bpf_emit *e, int bytes, int dst, int base, long off)
{
	bpf_emit__insn(e, BPF_LDX | BPF_MEM | size_code(e, bytes), dst, base, off, 0);
}

void bpf_emit__stx(struct bpf_emit *e, int bytes, int base, long off, int src)
{
	bpf_emit__insn(e, BPF_STX | BPF_MEM | size_code(e, bytes), base, src, off, 0);
}

void bpf_emit__st_imm(struct bpf_emit *e, int bytes, int base, long off, int64_t imm)
{
	bpf_emit__insn(e, BPF_ST | BPF_MEM | size_code(e, bytes), base, 0, off, imm);
}

void bpf_emit__map(struct bpf_emit *e, int dst, int map_fd)
{
	load_wide(e, dst, BPF_PSEUDO_MAP_FD, map_fd, 0);
}

void bpf_emit__map_value(struct bpf_emit *e, int dst, int map_fd, uint32_t off)
{
	load_wide(e, dst, BPF_PSEUDO_MAP_VALUE, map_fd, off);
}

void bpf_emit__func(struct bpf_emit *e, int dst, int label)
{
	append_ref(e, BPF_LD | BPF_DW | BPF_IMM, dst, BPF_PSEUDO_FUNC, 0, label);
	bpf_emit__insn(e, 0, 0, 0, 0, 0);
}

void bpf_emit__jmp_reg(struct bpf_emit *e, int op, int dst, int src, int label)
{
	append_ref(e, BPF_JMP | op | BPF_X, dst, src, 0, label);
}

void bpf_emit__jmp_imm(struct bpf_emit *e, int op, int dst, int64_t imm, int label)
{
	append_ref(e, BPF_JMP | op | BPF_K, dst, 0, imm, label);
}

void bpf_emit__jmp_u64(struct bpf_emit *e, int op, int dst, uint64_t value, int scratch,
		       int label)
{
	if (fits_imm(value)) {
		bpf_emit__jmp_imm(e, op, dst, value, label);
		return;
	}
	bpf_emit__mov_imm(e, scratch, value);
	bpf_emit__jmp_reg(e, op, dst, scratch, label);
}

void bpf_emit__goto(struct bpf_emit *e, int label)
{
	append_ref(e, BPF_JMP | BPF_JA, 0, 0, 0, label);
}

void bpf_emit__call(struct bpf_emit *e, enum bpf_func_id helper)
{
	bpf_emit__insn(e, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

void bpf_emit__call_kfunc(struct bpf_emit *e, int btf_id)
{
	bpf_emit__insn(e, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, btf_id);
}

void bpf_emit__call_label(struct bpf_emit *e, int label)
{
	append_ref(e, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, label);
}

void bpf_emit__exit(struct bpf_emit *e)
{
	bpf_emit__insn(e, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}
