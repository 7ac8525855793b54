// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bpf-sim.h"

#define CALLER_SAVED	0x3f	/* r0 to r5 */

void bpf_sim__fail(struct bpf_sim *sim, const char *fmt, ...)
{
	va_list args;
	int len;

	if (sim->error[0])
		return;
	len = snprintf(sim->error, sizeof(sim->error), "insn %d: ", sim->pc);
	va_start(args, fmt);
	vsnprintf(sim->error + len, sizeof(sim->error) - len, fmt, args);
	va_end(args);
}

void bpf_sim__map(struct bpf_sim *sim, uint64_t addr, void *data, size_t size, bool writable)
{
	if (sim->nr_regions == BPF_SIM_MAX_REGIONS) {
		bpf_sim__fail(sim, "too many regions");
		return;
	}
	sim->regions[sim->nr_regions++] = (struct bpf_sim_region) { addr, size, data, writable };
}

static bool within(uint64_t addr, size_t size, uint64_t start, size_t room)
{
	return addr >= start && size <= room && addr - start <= room - size;
}

static bool on_stack(const struct bpf_sim *sim, uint64_t addr, size_t size)
{
	return within(addr, size, BPF_SIM_STACK, (sim->depth + 1) * BPF_SIM_STACK_SIZE);
}

static void *stack_bytes(struct bpf_sim *sim, size_t at, size_t size, bool write)
{
	int depth = BPF_SIM_STACK_SIZE - at % BPF_SIM_STACK_SIZE;

	if (size > (size_t)depth) {
		bpf_sim__fail(sim, "access above the frame pointer");
		return NULL;
	}
	if (depth > sim->stack_depth)
		sim->stack_depth = depth;
	if (write) {
		memset(sim->stack_written + at, true, size);
	} else if (memchr(sim->stack_written + at, false, size)) {
		bpf_sim__fail(sim, "read of unwritten stack at fp-%d", depth);
		return NULL;
	}
	return sim->stack + at;
}

static void *memory(struct bpf_sim *sim, uint64_t addr, size_t size, bool write)
{
	if (on_stack(sim, addr, size))
		return stack_bytes(sim, addr - BPF_SIM_STACK, size, write);

	for (int i = 0; i < sim->nr_regions; i++) {
		const struct bpf_sim_region *region = &sim->regions[i];

		if (within(addr, size, region->addr, region->size) && (region->writable || !write))
			return (uint8_t *)region->data + (addr - region->addr);
	}
	bpf_sim__fail(sim, "bad %s of %zu bytes at %#" PRIx64, write ? "write" : "read", size,
		      addr);
	return NULL;
}

bool bpf_sim__read(struct bpf_sim *sim, uint64_t addr, void *buf, size_t size)
{
	const void *from = memory(sim, addr, size, false);

	if (from)
		memcpy(buf, from, size);
	return from;
}

bool bpf_sim__write(struct bpf_sim *sim, uint64_t addr, const void *buf, size_t size)
{
	void *to = memory(sim, addr, size, true);

	if (to)
		memcpy(to, buf, size);
	return to;
}

void bpf_sim__put(const struct bpf_sim *sim, void *to, int bytes, uint64_t value)
{
	for (int i = 0; i < bytes; i++)
		((uint8_t *)to)[sim->big_endian ? bytes - 1 - i : i] = value >> (8 * i);
}

uint64_t bpf_sim__get(const struct bpf_sim *sim, const void *from, int bytes)
{
	uint64_t value = 0;

	for (int i = 0; i < bytes; i++)
		value = value << 8 | ((const uint8_t *)from)[sim->big_endian ? i : bytes - 1 - i];
	return value;
}

static void *number(struct bpf_sim *sim, uint64_t addr, int bytes, bool write)
{
	if (on_stack(sim, addr, bytes) && addr % bytes)
		bpf_sim__fail(sim, "misaligned stack access");
	return memory(sim, addr, bytes, write);
}

uint64_t bpf_sim__load(struct bpf_sim *sim, uint64_t addr, int bytes)
{
	const void *from = number(sim, addr, bytes, false);

	return from ? bpf_sim__get(sim, from, bytes) : 0;
}

void bpf_sim__store(struct bpf_sim *sim, uint64_t addr, int bytes, uint64_t value)
{
	void *to = number(sim, addr, bytes, true);

	if (to)
		bpf_sim__put(sim, to, bytes, value);
}

static uint64_t get_reg(struct bpf_sim *sim, int reg)
{
	const struct bpf_sim_frame *frame = &sim->frames[sim->depth];

	if (frame->written & (1U << reg))
		return frame->regs[reg];
	bpf_sim__fail(sim, "read of unwritten r%d", reg);
	return 0;
}

static void set_reg(struct bpf_sim *sim, int reg, uint64_t value)
{
	struct bpf_sim_frame *frame = &sim->frames[sim->depth];

	if (reg >= BPF_REG_10) {
		bpf_sim__fail(sim, "write to r%d", reg);
		return;
	}
	frame->regs[reg] = value;
	frame->written |= 1U << reg;
}

uint64_t bpf_sim__arg(struct bpf_sim *sim, int n)
{
	return get_reg(sim, n);
}

static uint64_t cut(uint64_t value, int bits)
{
	return bits == 64 ? value : value & ((1ULL << bits) - 1);
}

static int64_t extend(uint64_t value, int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t operand(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	return BPF_SRC(insn->code) == BPF_X ? get_reg(sim, insn->src_reg) : (uint64_t)insn->imm;
}

static uint64_t convert_order(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	uint64_t value = get_reg(sim, insn->dst_reg);

	if (BPF_CLASS(insn->code) == BPF_ALU &&
	    (BPF_SRC(insn->code) == BPF_TO_BE) == sim->big_endian)
		return cut(value, insn->imm);
	return __builtin_bswap64(value) >> (64 - insn->imm);
}

static uint64_t alu(struct bpf_sim *sim, const struct bpf_insn *insn, int bits)
{
	int op = BPF_OP(insn->code);
	uint64_t b = cut(operand(sim, insn), bits);
	uint64_t a = op == BPF_MOV ? 0 : cut(get_reg(sim, insn->dst_reg), bits);

	if ((op == BPF_LSH || op == BPF_RSH || op == BPF_ARSH) && b >= (uint64_t)bits) {
		if (BPF_SRC(insn->code) == BPF_K)
			bpf_sim__fail(sim, "shift by %d", insn->imm);
		b %= bits;
	}

	switch (op) {
	case BPF_MOV:
		return insn->off ? (uint64_t)extend(b, insn->off) : b;
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_DIV:
		return b ? a / b : 0;
	case BPF_MOD:
		return b ? a % b : a;
	case BPF_OR:
		return a | b;
	case BPF_AND:
		return a & b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << b;
	case BPF_RSH:
		return a >> b;
	case BPF_ARSH:
		return extend(a, bits) >> b;
	case BPF_NEG:
		return -a;
	default:
		bpf_sim__fail(sim, "unknown opcode %#x", insn->code);
		return 0;
	}
}

static bool condition(struct bpf_sim *sim, const struct bpf_insn *insn, int bits)
{
	uint64_t a = cut(get_reg(sim, insn->dst_reg), bits), b = cut(operand(sim, insn), bits);

	switch (BPF_OP(insn->code)) {
	case BPF_JEQ:
		return a == b;
	case BPF_JNE:
		return a != b;
	case BPF_JGT:
		return a > b;
	case BPF_JGE:
		return a >= b;
	case BPF_JLT:
		return a < b;
	case BPF_JLE:
		return a <= b;
	case BPF_JSET:
		return a & b;
	case BPF_JSGT:
		return extend(a, bits) > extend(b, bits);
	case BPF_JSGE:
		return extend(a, bits) >= extend(b, bits);
	case BPF_JSLT:
		return extend(a, bits) < extend(b, bits);
	case BPF_JSLE:
		return extend(a, bits) <= extend(b, bits);
	default:
		bpf_sim__fail(sim, "unknown opcode %#x", insn->code);
		return false;
	}
}

static void load_wide(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	uint64_t value = (uint32_t)insn->imm;

	if (insn->code != (BPF_LD | BPF_DW | BPF_IMM) || sim->pc + 1 == sim->len || insn[1].code) {
		bpf_sim__fail(sim, "bad 64-bit load");
		return;
	}

	if (insn->src_reg == BPF_PSEUDO_MAP_FD)
		value = BPF_SIM_MAP(insn->imm);
	else if (insn->src_reg == BPF_PSEUDO_MAP_VALUE)
		value = BPF_SIM_MAP_VALUE(insn->imm) + (uint32_t)insn[1].imm;
	else if (insn->src_reg == BPF_PSEUDO_FUNC)
		value = sim->pc + 1 + insn->imm;
	else
		value |= (uint64_t)insn[1].imm << 32;
	set_reg(sim, insn->dst_reg, value);
	sim->pc++;
}

static void access_memory(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	static const int sizes[] = { [BPF_W] = 4, [BPF_H] = 2, [BPF_B] = 1, [BPF_DW] = 8 };
	int bytes = sizes[BPF_SIZE(insn->code)], mode = BPF_MODE(insn->code);
	uint64_t addr, value;

	if (BPF_CLASS(insn->code) == BPF_LDX) {
		value = bpf_sim__load(sim, get_reg(sim, insn->src_reg) + insn->off, bytes);
		set_reg(sim, insn->dst_reg,
			mode == BPF_MEM ? value : (uint64_t)extend(value, 8 * bytes));
		return;
	}

	addr = get_reg(sim, insn->dst_reg) + insn->off;
	value = BPF_CLASS(insn->code) == BPF_ST ? (uint64_t)insn->imm : get_reg(sim, insn->src_reg);
	if (mode == BPF_ATOMIC && insn->imm == BPF_ADD)
		value += bpf_sim__load(sim, addr, bytes);
	else if (mode != BPF_MEM)
		bpf_sim__fail(sim, "unknown opcode %#x", insn->code);
	bpf_sim__store(sim, addr, bytes, value);
}

static uint64_t run_frame(struct bpf_sim *sim, int pc, const uint64_t *args, unsigned int given);

static void call(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	struct bpf_sim_frame *frame = &sim->frames[sim->depth];
	int id = insn->imm + (insn->src_reg == BPF_PSEUDO_KFUNC_CALL ? BPF_SIM_KFUNC : 0);
	uint64_t ret = 0;

	if (insn->src_reg == BPF_PSEUDO_CALL)
		ret = run_frame(sim, sim->pc + 1 + insn->imm, &frame->regs[BPF_REG_1],
				(frame->written & CALLER_SAVED) >> 1);
	else if (sim->helper)
		ret = sim->helper(sim, id);
	else
		bpf_sim__fail(sim, "there is no helper %d", id);

	frame->written &= ~CALLER_SAVED;
	set_reg(sim, BPF_REG_0, ret);
}

static void step(struct bpf_sim *sim, const struct bpf_insn *insn)
{
	int class = BPF_CLASS(insn->code), op = BPF_OP(insn->code);
	int bits = class == BPF_ALU || class == BPF_JMP32 ? 32 : 64;

	switch (class) {
	case BPF_ALU:
	case BPF_ALU64:
		set_reg(sim, insn->dst_reg,
			op == BPF_END ? convert_order(sim, insn) : cut(alu(sim, insn, bits), bits));
		break;
	case BPF_JMP:
	case BPF_JMP32:
		if (op == BPF_CALL)
			call(sim, insn);
		else if (op == BPF_JA)
			sim->pc += bits == 32 ? insn->imm : insn->off;
		else if (condition(sim, insn, bits))
			sim->pc += insn->off;
		break;
	case BPF_LD:
		load_wide(sim, insn);
		break;
	default:
		access_memory(sim, insn);
	}
}

/* @given has a bit for each of @args that is set. */
static uint64_t run_frame(struct bpf_sim *sim, int pc, const uint64_t *args, unsigned int given)
{
	struct bpf_sim_frame *frame;
	int caller = sim->pc;
	uint64_t ret = 0;

	if (sim->depth + 1 == BPF_SIM_MAX_FRAMES) {
		bpf_sim__fail(sim, "calls nest too deep");
		return 0;
	}

	frame = &sim->frames[++sim->depth];
	memset(sim->stack_written + sim->depth * BPF_SIM_STACK_SIZE, false, BPF_SIM_STACK_SIZE);
	frame->regs[BPF_REG_10] = BPF_SIM_STACK + (sim->depth + 1) * BPF_SIM_STACK_SIZE;
	frame->written = 1U << BPF_REG_10;
	for (int i = 0; given >> i; i++) {
		if (given & (1U << i))
			set_reg(sim, BPF_REG_1 + i, args[i]);
	}

	for (sim->pc = pc; !sim->error[0]; sim->pc++) {
		if (sim->pc < 0 || sim->pc >= sim->len) {
			bpf_sim__fail(sim, "outside the program");
		} else if (++sim->steps > BPF_SIM_MAX_STEPS) {
			bpf_sim__fail(sim, "too many steps");
		} else if (sim->insns[sim->pc].code == (BPF_JMP | BPF_EXIT)) {
			ret = get_reg(sim, BPF_REG_0);
			break;
		}
		if (!sim->error[0])
			step(sim, &sim->insns[sim->pc]);
	}

	sim->depth--;
	sim->pc = caller;
	return ret;
}

uint64_t bpf_sim__call(struct bpf_sim *sim, uint64_t func, const uint64_t *args, int nr_args)
{
	return run_frame(sim, func, args, (1U << nr_args) - 1);
}

uint64_t bpf_sim__run(struct bpf_sim *sim, const struct bpf_insn *insns, int len, uint64_t ctx)
{
	sim->insns = insns;
	sim->len = len;
	sim->pc = 0;
	sim->depth = -1;
	sim->steps = 0;
	sim->stack_depth = 0;
	sim->error[0] = '\0';
	return run_frame(sim, 0, &ctx, 1);
}
