// SPDX-License-Identifier: GPL-2.0
/*
 * Fail the build if the table of the architecture being compiled for disagrees
 * with its real pt_regs or its PERF_REG_* values. This file makes no code.
 */
#include <stddef.h>

#include "regs-layout.h"

#define PERF_REG_NONE (-1)

#define CHECK(real, layout, name, member, dwarf, perf_reg, perf_name)			\
	_Static_assert(offsetof(real, member) == offsetof(struct layout, member) &&	\
		       sizeof(((real *)0)->member) ==					\
		       sizeof(((struct layout *)0)->member) &&				\
		       PERF_REG_##perf_name == (perf_reg),				\
		       "wrong entry for register " #name);

#if defined(__x86_64__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct pt_regs, x86_64_layout, __VA_ARGS__)
X86_64_REGS(CHECK_REG)
I386_REGS(CHECK_REG)
#elif defined(__aarch64__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct user_pt_regs, arm64_layout, __VA_ARGS__)
ARM64_REGS(CHECK_REG)
#elif defined(__arm__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct pt_regs, arm_layout, __VA_ARGS__)
ARM_REGS(CHECK_REG)
#elif defined(__s390x__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(user_pt_regs, s390_layout, __VA_ARGS__)
S390_REGS(CHECK_REG)
#endif
