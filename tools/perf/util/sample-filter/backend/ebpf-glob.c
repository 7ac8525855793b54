// SPDX-License-Identifier: GPL-2.0
/* A loop around filter_glob__step(), as instructions. ../lang/glob.h explains the method. */
#include "../lang/glob.h"
#include "ebpf-glob.h"

#define REG_STATE	BPF_REG_0
#define REG_TEXT	BPF_REG_1
#define REG_LEFT	BPF_REG_2
#define REG_GLOB	BPF_REG_3
#define REG_HIGH	BPF_REG_4
#define REG_LOW		BPF_REG_5

/* r@half = the word that it indexes in the array at @offset of the glob */
static void look_up(struct bpf_emit *e, int half, int offset)
{
	bpf_emit__alu_imm(e, BPF_LSH, half, 3);
	bpf_emit__alu_reg(e, BPF_ADD, half, REG_GLOB);
	bpf_emit__ldx(e, 8, half, half, offset);
}

void filter_glob__emit(struct bpf_emit *e, int size, int map_fd, int nr_globs)
{
	int next = bpf_emit__label(e), out = bpf_emit__label(e);

	/* A global function is verified once, and so must check its own arguments. */
	bpf_emit__mov_reg(e, REG_STATE, BPF_REG_3);
	bpf_emit__jmp_imm(e, BPF_JEQ, REG_TEXT, 0, out);
	bpf_emit__jmp_imm(e, BPF_JGE, BPF_REG_2, nr_globs, out);
	bpf_emit__alu_imm(e, BPF_MUL, BPF_REG_2, sizeof(struct filter_glob));
	bpf_emit__map_value(e, REG_GLOB, map_fd, 0);
	bpf_emit__alu_reg(e, BPF_ADD, REG_GLOB, BPF_REG_2);
	bpf_emit__mov_imm(e, REG_LEFT, size);

	bpf_emit__bind(e, next);
	bpf_emit__ldx(e, 1, REG_HIGH, REG_TEXT, 0);
	bpf_emit__jmp_imm(e, BPF_JEQ, REG_HIGH, 0, out);
	bpf_emit__mov_reg(e, REG_LOW, REG_HIGH);
	bpf_emit__alu_imm(e, BPF_RSH, REG_HIGH, 4);
	bpf_emit__alu_imm(e, BPF_AND, REG_LOW, 15);
	look_up(e, REG_HIGH, offsetof(struct filter_glob, high));
	look_up(e, REG_LOW, offsetof(struct filter_glob, low));
	bpf_emit__alu_reg(e, BPF_AND, REG_HIGH, REG_LOW);
	bpf_emit__alu_reg(e, BPF_AND, REG_HIGH, REG_STATE);
	bpf_emit__alu_imm(e, BPF_LSH, REG_HIGH, 1);
	bpf_emit__ldx(e, 8, REG_LOW, REG_GLOB, offsetof(struct filter_glob, stars));
	bpf_emit__alu_reg(e, BPF_AND, REG_STATE, REG_LOW);
	bpf_emit__alu_reg(e, BPF_OR, REG_STATE, REG_HIGH);
	bpf_emit__jmp_imm(e, BPF_JEQ, REG_STATE, 0, out);
	bpf_emit__alu_imm(e, BPF_ADD, REG_TEXT, 1);
	bpf_emit__alu_imm(e, BPF_SUB, REG_LEFT, 1);
	bpf_emit__jmp_imm(e, BPF_JNE, REG_LEFT, 0, next);

	bpf_emit__bind(e, out);
	bpf_emit__exit(e);
}
