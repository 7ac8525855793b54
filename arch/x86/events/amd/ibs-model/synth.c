// SPDX-License-Identifier: GPL-2.0
/*
 * Free mode: synthetic IBS registers for the interrupted instruction. Whether
 * it loads or stores, and the address that it accesses, come from decoding it.
 * The data source, the latency and the physical address are hashes of that
 * address.
 */
#include <linux/hash.h>
#include <linux/uaccess.h>

#include <asm/insn.h>
#include <asm/insn-eval.h>

#include "model.h"

enum access { NO_ACCESS, LOAD, STORE, LOAD_STORE };

struct memory_level {
	u8	share;		/* sixteenths of all cache lines */
	u8	source;		/* IBS_DATA_SRC_EXT_*, for an L2 miss */
	u16	latency;	/* the minimum; the maximum is 1.5 times this */
};

/* L1, L2, L3, the cache of another CCX, DRAM */
static const struct memory_level levels[] = {
	{ 8, 0, 0 },
	{ 3, 0, 14 },
	{ 2, IBS_DATA_SRC_EXT_LOC_CACHE, 48 },
	{ 1, IBS_DATA_SRC_EXT_NEAR_CCX_CACHE, 120 },
	{ 2, IBS_DATA_SRC_EXT_DRAM, 280 },
};

static const struct memory_level *level_of(unsigned long addr)
{
	const struct memory_level *level = levels;
	u32 hash = hash_64(addr >> L1_CACHE_SHIFT, 4);

	for (; hash >= level->share; level++)
		hash -= level->share;
	return level;
}

static u16 latency_of(unsigned long addr)
{
	u16 least = level_of(addr)->latency;

	return least + hash_64(addr >> L1_CACHE_SHIFT, 16) % (least / 2 + 1);
}

static u64 physical(unsigned long addr)
{
	return (u64)(hash_64(addr >> PAGE_SHIFT, 22) + 1) << PAGE_SHIFT | (addr & ~PAGE_MASK);
}

static bool misses_tlb(unsigned long addr)
{
	return !hash_64(addr >> PAGE_SHIFT, 3);
}

/* What an opcode of the one-byte map does to its memory operand. */
static enum access primary_access(u8 opcode, u8 modrm_reg)
{
	switch (opcode) {
	case 0x00 ... 0x37:	/* arithmetic; bit 1 is the direction */
		return opcode & 2 ? LOAD : LOAD_STORE;
	case 0x80 ... 0x83:	/* arithmetic with an immediate; 7 is cmp */
		return modrm_reg == 7 ? LOAD : LOAD_STORE;
	case 0x86 ... 0x87:	/* xchg */
	case 0xc0 ... 0xc1:	/* shifts */
	case 0xd0 ... 0xd3:
		return LOAD_STORE;
	case 0x88 ... 0x89:	/* mov */
	case 0xc6 ... 0xc7:
		return STORE;
	case 0x8d:		/* lea */
		return NO_ACCESS;
	case 0xf6 ... 0xf7:	/* 2 and 3 are not and neg */
		return modrm_reg == 2 || modrm_reg == 3 ? LOAD_STORE : LOAD;
	case 0xfe ... 0xff:	/* 0 and 1 are inc and dec */
		return modrm_reg < 2 ? LOAD_STORE : LOAD;
	default:
		return LOAD;
	}
}

/* The same for the map behind 0x0f. */
static enum access secondary_access(u8 opcode)
{
	switch (opcode) {
	case 0x0d:		/* prefetches and long nops */
	case 0x18 ... 0x1f:
		return NO_ACCESS;
	case 0x11: case 0x13: case 0x17: case 0x29: case 0x2b:	/* vector stores */
	case 0x7f: case 0xd6: case 0xe7:
	case 0x90 ... 0x9f:	/* setcc */
	case 0xc3:		/* movnti */
		return STORE;
	case 0xab: case 0xb3: case 0xbb:	/* bts, btr, btc */
	case 0xb0 ... 0xb1:	/* cmpxchg */
	case 0xc0 ... 0xc1:	/* xadd */
	case 0xc7:
		return LOAD_STORE;
	default:
		return LOAD;
	}
}

static enum access operand_access(struct insn *insn)
{
	const insn_byte_t *opcode = insn->opcode.bytes;

	if (insn->vex_prefix.nbytes)
		return insn_vex_m_bits(insn) == 1 ? secondary_access(opcode[0]) : LOAD;

	if (opcode[0] == 0x0f)
		return secondary_access(opcode[1]);

	return primary_access(opcode[0], X86_MODRM_REG(insn->modrm.value));
}

static u8 primary_opcode(struct insn *insn)
{
	return insn->vex_prefix.nbytes ? 0 : insn->opcode.bytes[0];
}

static enum access find_access(struct insn *insn, struct pt_regs *regs, unsigned long *addr)
{
	if (insn->modrm.nbytes) {
		if (X86_MODRM_MOD(insn->modrm.value) == 3)
			return NO_ACCESS;

		*addr = (__force unsigned long)insn_get_addr_ref(insn, regs);
		return *addr == -1UL ? NO_ACCESS : operand_access(insn);
	}

	switch (primary_opcode(insn)) {
	case 0x50 ... 0x57:	/* push */
	case 0xe8:		/* call */
		*addr = regs->sp - sizeof(long);
		return STORE;
	case 0x58 ... 0x5f:	/* pop */
	case 0xc3:		/* ret */
		*addr = regs->sp;
		return LOAD;
	default:
		return NO_ACCESS;
	}
}

/* Decodes only 64-bit code: in other modes, looking up a segment can take a mutex. */
bool ibs_decode(struct insn *insn, u8 *code, struct pt_regs *regs)
{
	int len = MAX_INSN_SIZE;

	if (!any_64bit_mode(regs))
		return false;

	if (user_mode(regs))
		len -= copy_from_user_nmi(code, (void __user *)regs->ip, len);
	else if (copy_from_kernel_nofault(code, (void *)regs->ip, len))
		return false;

	return len && !insn_decode(insn, code, len, INSN_MODE_64);
}

static bool is_locked(struct insn *insn)
{
	return memchr(insn->prefixes.bytes, 0xf0, sizeof(insn->prefixes.bytes));
}

/* The non-temporal stores: movntps, movnti, movntdq and their variants */
static bool is_streaming(struct insn *insn)
{
	u8 opcode = insn->opcode.bytes[insn->vex_prefix.nbytes ? 0 : 1];

	return opcode == 0x2b || opcode == 0xc3 || opcode == 0xe7;
}

static u64 data2_of(struct insn *insn, enum access access, unsigned long addr)
{
	union ibs_op_data2 data2 = { .data_src_lo = level_of(addr)->source };

	/* Zen 3 has one code for every cache of the node. */
	if (ibs_model_zen < 4 && data2.data_src_lo == IBS_DATA_SRC_EXT_LOC_CACHE)
		data2.data_src_lo = IBS_DATA_SRC_LOC_CACHE;

	if (ibs_model_zen < 6)
		return data2.val;

	if (access == STORE && is_streaming(insn))
		data2.val |= DATA2_STREAMING;

	if (data2.data_src_lo == IBS_DATA_SRC_EXT_DRAM && hash_64(addr >> PAGE_SHIFT, 1)) {
		data2.rmt_node = 1;
		data2.val |= DATA2_REMOTE_SOCKET;
	}
	return data2.val;
}

static void describe_access(u64 *msrs, struct insn *insn, enum access access, unsigned long addr)
{
	const struct memory_level *level = level_of(addr);
	union ibs_op_data3 data3 = {
		.ld_op			= access != STORE,
		.st_op			= access != LOAD,
		.dc_l1tlb_miss		= misses_tlb(addr),
		.dc_miss		= level != levels,
		.l2_miss		= level->source != 0,
		.dc_locked_op		= is_locked(insn),
		.dc_lin_addr_valid	= 1,
		.dc_phy_addr_valid	= 1,
		.op_mem_width		= ilog2(insn->opnd_bytes) + 1,
		.dc_miss_lat		= latency_of(addr),
	};

	msrs[IBS_MSR(MSR_AMD64_IBSOPDATA2)] = data2_of(insn, access, addr);
	msrs[IBS_MSR(MSR_AMD64_IBSOPDATA3)] = data3.val;
	msrs[IBS_MSR(MSR_AMD64_IBSDCLINAD)] = addr;
	msrs[IBS_MSR(MSR_AMD64_IBSDCPHYSAD)] = physical(addr);
}

static bool is_direct_jump(struct insn *insn)
{
	u8 opcode = primary_opcode(insn);

	return opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb;
}

static void synth_op(u64 *msrs, struct pt_regs *regs)
{
	union ibs_op_data data = { .comp_to_ret_ctr = 2, .tag_to_ret_ctr = 8 };
	u8 code[MAX_INSN_SIZE];
	enum access access;
	unsigned long addr;
	struct insn insn;

	msrs[IBS_MSR(MSR_AMD64_IBSOPCTL)] = 0;
	msrs[IBS_MSR(MSR_AMD64_IBSOPRIP)] = regs->ip;
	msrs[IBS_MSR(MSR_AMD64_IBSOPDATA2)] = 0;
	msrs[IBS_MSR(MSR_AMD64_IBSOPDATA3)] = 0;

	if (ibs_decode(&insn, code, regs)) {
		access = find_access(&insn, regs, &addr);
		if (access != NO_ACCESS) {
			describe_access(msrs, &insn, access, addr);
			data.tag_to_ret_ctr += latency_of(addr);
		}

		if (is_direct_jump(&insn)) {
			data.op_brn_ret = 1;
			data.op_brn_taken = 1;
			msrs[IBS_MSR(MSR_AMD64_IBSBRTARGET)] =
				regs->ip + insn.length + insn.immediate.value;
		}
	}
	msrs[IBS_MSR(MSR_AMD64_IBSOPDATA)] = data.val;
}

static void synth_fetch(u64 *msrs, unsigned long ip)
{
	const struct memory_level *level = level_of(ip);
	union ibs_fetch_ctl ctl = {
		.fetch_lat	= 4 + latency_of(ip),
		.fetch_comp	= 1,
		.ic_miss	= level != levels,
		.phy_addr_valid	= 1,
		.l1tlb_miss	= misses_tlb(ip),
		.fetch_l2_miss	= level->source != 0,
		.fetch_l3_miss	= ibs_model_zen >= 4 && level->source > IBS_DATA_SRC_EXT_LOC_CACHE,
	};

	msrs[IBS_MSR(MSR_AMD64_IBSFETCHCTL)] = ctl.val;
	msrs[IBS_MSR(MSR_AMD64_IBSFETCHLINAD)] = ip;
	msrs[IBS_MSR(MSR_AMD64_IBSFETCHPHYSAD)] = physical(ip);
	msrs[IBS_MSR(MSR_AMD64_ICIBSEXTDCTL)] = ctl.l1tlb_miss ? 7 : 0;
}

/* Fill in the registers that apply to the instruction at @regs, and no others. */
void ibs_synth_record(struct ibs_record *record, struct pt_regs *regs)
{
	if (ibs_unit_is_op(record->unit))
		synth_op(record->msrs, regs);
	else
		synth_fetch(record->msrs, regs->ip);
}
