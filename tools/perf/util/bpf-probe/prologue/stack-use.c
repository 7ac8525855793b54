// SPDX-License-Identifier: GPL-2.0
/*
 * What the prologue must know of the program behind it: how much stack it uses.
 */
#include "prologue.h"

/* libbpf appends subprograms, so the main function ends where the first one starts. */
static int main_len(const struct bpf_insn *insns, int len)
{
	int end = len;

	for (int i = 0; i < len; i++) {
		const struct bpf_insn *insn = &insns[i];
		bool call = insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL;
		bool callback = insn->code == (BPF_LD | BPF_IMM | BPF_DW) &&
				insn->src_reg == BPF_PSEUDO_FUNC;
		int64_t start = (int64_t)i + 1 + insn->imm;

		if ((call || callback) && start > 0 && start < end)
			end = start;
	}
	return end;
}

bool prologue__body_has_subprogs(const struct bpf_insn *insns, int len)
{
	return main_len(insns, len) < len;
}

/*
 * A compiler reaches a stack variable through the frame pointer, or through a
 * copy of it that it adds a constant to at once. So one pass that follows such
 * copies, and ignores jumps, finds the lowest address.
 */
int prologue__body_stack(const struct bpf_insn *insns, int len)
{
	unsigned int copies = 0;	/* the registers that hold the frame pointer + offset[] */
	int64_t offset[16] = {}, lowest = 0;

	len = main_len(insns, len);
	for (const struct bpf_insn *insn = insns; insn < insns + len; insn++) {
		unsigned int dst = insn->dst_reg, src = insn->src_reg;
		int64_t reached = 0;

		copies |= 1U << BPF_REG_10;
		offset[BPF_REG_10] = 0;

		switch (BPF_CLASS(insn->code)) {
		case BPF_ST:
		case BPF_STX:
			if (copies & 1U << dst)
				reached = offset[dst] + insn->off;
			break;
		case BPF_JMP:
		case BPF_JMP32:
			if (BPF_OP(insn->code) == BPF_CALL)
				copies &= -1U << BPF_REG_6;
			break;
		default:
			if (insn->code == (BPF_ALU64 | BPF_MOV | BPF_X) && copies & 1U << src) {
				copies |= 1U << dst;
				offset[dst] = offset[src];
			} else if (insn->code == (BPF_ALU64 | BPF_ADD | BPF_K) &&
				   copies & 1U << dst) {
				offset[dst] += insn->imm;
				reached = offset[dst];
			} else {
				if (BPF_CLASS(insn->code) == BPF_LDX && copies & 1U << src)
					reached = offset[src] + insn->off;
				copies &= ~(1U << dst);
			}
		}
		if (reached < lowest && reached >= -PROLOGUE_STACK_SIZE)
			lowest = reached;
	}
	return -lowest;
}
