// SPDX-License-Identifier: GPL-2.0
/*
 * Skid: the interrupt lands some instructions after the tagged one.
 *
 * The model cannot let the code run on for a few instructions, so it steps over
 * them in a copy of the registers. It emulates only what an unwinder needs: the
 * instruction, stack and frame pointers, and popped registers. It stops before
 * an instruction whose effect on those it cannot tell, and before a push, which
 * would have to write to the real stack.
 */
#include <linux/uaccess.h>

#include <asm/insn.h>
#include <asm/insn-eval.h>

#include "model.h"

#define REG_SP		4
#define REG_BP		5
#define MODRM_ADD_TO_SP	0xc4

u8 ibs_model_skid = 8;

static bool pop(struct pt_regs *regs, unsigned long from, unsigned long *to)
{
	unsigned long value;

	if (user_mode(regs) ? copy_from_user_nmi(&value, (void __user *)from, sizeof(value)) :
			      copy_from_kernel_nofault(&value, (void *)from, sizeof(value)))
		return false;

	regs->sp = from + sizeof(value);
	*to = value;
	return true;
}

static int register_number(u8 low_bits, bool extended)
{
	return (low_bits & 7) + (extended ? 8 : 0);
}

static bool is_frame_register(u8 low_bits, bool extended)
{
	int reg = register_number(low_bits, extended);

	return reg == REG_SP || reg == REG_BP;
}

/* Moves and arithmetic: they go on to the next instruction, and change only their operands. */
static bool is_plain(const struct insn *insn)
{
	switch (insn->opcode.bytes[0]) {
	case 0x00 ... 0x0e:
	case 0x10 ... 0x3f:
	case 0x63: case 0x69: case 0x6b:
	case 0x80 ... 0x8b:
	case 0x8d: case 0x90: case 0x98: case 0x99: case 0xa8: case 0xa9:
	case 0xc0: case 0xc1: case 0xc6: case 0xc7:
	case 0xd0 ... 0xd3:
	case 0xf6: case 0xf7:
		return true;
	case 0xb8 ... 0xbf:	/* mov of an immediate */
		return !is_frame_register(insn->opcode.bytes[0], X86_REX_B(insn->rex_prefix.value));
	case 0xfe: case 0xff:	/* 0 and 1 are inc and dec */
		return X86_MODRM_REG(insn->modrm.value) < 2;
	case 0x0f:
		break;
	default:
		return false;
	}

	switch (insn->opcode.bytes[1]) {
	case 0x10 ... 0x1f:
	case 0x28 ... 0x2f:
	case 0x40 ... 0x76:
	case 0x7e: case 0x7f:
	case 0x90 ... 0x9f:
	case 0xaf: case 0xb6: case 0xb7: case 0xbe: case 0xbf:
		return true;
	default:
		return false;
	}
}

static bool names_frame_register(const struct insn *insn)
{
	u8 opcode = insn->opcode.bytes[0], modrm = insn->modrm.value, rex = insn->rex_prefix.value;
	bool reg_is_opcode = opcode >= 0xc0 || (opcode >= 0x80 && opcode <= 0x83);

	if (!insn->modrm.nbytes)
		return false;

	if (X86_MODRM_MOD(modrm) == 3 && is_frame_register(X86_MODRM_RM(modrm), X86_REX_B(rex)))
		return true;

	return !reg_is_opcode && is_frame_register(X86_MODRM_REG(modrm), X86_REX_R(rex));
}

static bool pop_register(const struct insn *insn, struct pt_regs *regs)
{
	int reg = register_number(insn->opcode.bytes[0], X86_REX_B(insn->rex_prefix.value));

	return pop(regs, regs->sp, (void *)regs + pt_regs_offset(regs, reg));
}

/* Step over one instruction. Returns false, with @regs unchanged, if it cannot be emulated. */
static bool step(struct pt_regs *regs)
{
	u8 code[MAX_INSN_SIZE];
	struct insn insn;
	bool done;

	if (!ibs_decode(&insn, code, regs) || insn.vex_prefix.nbytes || insn.rex_prefix.nbytes > 1)
		return false;

	switch (insn.opcode.bytes[0]) {
	case 0xc3:		/* ret */
		return pop(regs, regs->sp, &regs->ip);
	case 0xe9: case 0xeb:	/* jmp */
		regs->ip += insn.immediate.value;
		done = true;
		break;
	case 0x58 ... 0x5f:
		done = pop_register(&insn, regs);
		break;
	case 0xc9:		/* leave */
		done = pop(regs, regs->bp, &regs->bp);
		break;
	case 0x81: case 0x83:
		if (insn.modrm.bytes[0] == MODRM_ADD_TO_SP && insn.rex_prefix.value == 0x48) {
			regs->sp += insn.immediate.value;
			done = true;
			break;
		}
		fallthrough;
	default:
		done = is_plain(&insn) && !names_frame_register(&insn);
	}

	if (done)
		regs->ip += insn.length;
	return done;
}

/* Move @regs from the tagged instruction to where the interrupt lands. */
void ibs_skid(struct pt_regs *regs)
{
	unsigned int left = READ_ONCE(ibs_model_skid);

	while (left && step(regs))
		left--;
}
