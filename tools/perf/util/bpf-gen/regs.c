// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "regs.h"
#include "regs-layout.h"

#define ENTRY(layout, name, member, dwarf, perf_reg, perf_name) \
	{ #name, offsetof(struct layout, member), dwarf, perf_reg }

#define X86_ENTRY(...)		ENTRY(x86_64_layout, __VA_ARGS__)
#define ARM64_ENTRY(...)	ENTRY(arm64_layout, __VA_ARGS__)
#define ARM_ENTRY(...)		ENTRY(arm_layout, __VA_ARGS__)
#define S390_ENTRY(...)		ENTRY(s390_layout, __VA_ARGS__)

static const struct pt_reg x86_64_regs[] = X86_64_REGS(X86_ENTRY);
static const struct pt_reg i386_regs[] = I386_REGS(X86_ENTRY);
static const struct pt_reg arm64_regs[] = ARM64_REGS(ARM64_ENTRY);
static const struct pt_reg arm_regs[] = ARM_REGS(ARM_ENTRY);
static const struct pt_reg s390_regs[] = S390_REGS(S390_ENTRY);

#define REGS(array) .regs = (array), .nr_regs = sizeof(array) / sizeof(struct pt_reg)

static const struct pt_regs_table x86_64_table = {
	REGS(x86_64_regs), .slot_size = 8, .word_size = 8,
	.sp = "sp", .pc = "ip", .retval = "ax",
	.args = { "di", "si", "dx", "cx", "r8", "r9" },
	.stack_args = 8, .nr_float_args = 8, .max_struct_arg = 16,
};

static const struct pt_regs_table i386_table = {
	REGS(i386_regs), .slot_size = 8, .word_size = 4,
	.sp = "sp", .pc = "ip", .retval = "ax", .retval_high = "dx",
	.stack_args = 4,
};

static const struct pt_regs_table arm64_table = {
	REGS(arm64_regs), .slot_size = 8, .word_size = 8,
	.sp = "sp", .pc = "pc", .retval = "x0",
	.args = { "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7" },
	.nr_float_args = 8, .max_struct_arg = 16,
};

static const struct pt_regs_table arm_table = {
	REGS(arm_regs), .slot_size = 4, .word_size = 4,
	.sp = "sp", .pc = "pc", .retval = "r0", .retval_high = "r1",
	.args = { "r0", "r1", "r2", "r3" },
};

static const struct pt_regs_table s390_table = {
	REGS(s390_regs), .slot_size = 8, .word_size = 8, .big_endian = true,
	.sp = "r15", .pc = "pswa", .retval = "r2",
	.args = { "r2", "r3", "r4", "r5", "r6" },
	.stack_args = 160, .nr_float_args = 4,
};

const struct pt_regs_table *pt_regs_table__find(unsigned int e_machine)
{
	switch (e_machine) {
	case EM_X86_64:
		return &x86_64_table;
	case EM_386:
		return &i386_table;
	case EM_AARCH64:
		return &arm64_table;
	case EM_ARM:
		return &arm_table;
	case EM_S390:
		return &s390_table;
	default:
		return NULL;
	}
}

unsigned int pt_regs_host_machine(void)
{
#if defined(__x86_64__)
	return EM_X86_64;
#elif defined(__AARCH64EL__)
	return EM_AARCH64;
#elif defined(__ARMEL__)
	return EM_ARM;
#elif defined(__s390x__)
	return EM_S390;
#else
	return EM_NONE;
#endif
}

const struct pt_reg *pt_regs_table__by_name(const struct pt_regs_table *table, const char *name)
{
	const struct pt_reg *reg;

	pt_regs_table__for_each(table, reg) {
		if (!strcmp(reg->name, name))
			return reg;
	}
	return NULL;
}

const struct pt_reg *pt_regs_table__by_dwarf(const struct pt_regs_table *table, unsigned int nr)
{
	const struct pt_reg *reg;

	pt_regs_table__for_each(table, reg) {
		if (reg->dwarf >= 0 && (unsigned int)reg->dwarf == nr)
			return reg;
	}
	return NULL;
}

int regs_query_register_offset(unsigned int e_machine, const char *name)
{
	const struct pt_regs_table *table = pt_regs_table__find(e_machine);
	const struct pt_reg *reg = table ? pt_regs_table__by_name(table, name) : NULL;

	return reg ? reg->offset : -EINVAL;
}
