// SPDX-License-Identifier: GPL-2.0
/*
 * Fail the build if the table of the architecture being compiled for disagrees
 * with its real pt_regs or its PERF_REG_* values. This file makes no code.
 */
#include <stddef.h>

#include "regs-layout.h"

#define PERF_REG_NONE (-1)

/* A structure is the one place in an expression that takes an assertion. */
#define CHECK(real, layout, name, member, dwarf, perf_reg, perf_name) sizeof(struct {	\
	_Static_assert(offsetof(real, member) == offsetof(struct layout, member) &&	\
		       sizeof(((real *)0)->member) ==					\
		       sizeof(((struct layout *)0)->member) &&				\
		       PERF_REG_##perf_name == (perf_reg),				\
		       "wrong entry for register " #name);				\
	char checked;									\
})

#define CHECK_ALL(REGS) _Static_assert(sizeof((size_t[])REGS(CHECK_REG)), "no registers")

#if defined(__x86_64__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct pt_regs, x86_64_layout, __VA_ARGS__)
CHECK_ALL(X86_64_REGS);
CHECK_ALL(I386_REGS);
#elif defined(__aarch64__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct user_pt_regs, arm64_layout, __VA_ARGS__)
CHECK_ALL(ARM64_REGS);
#elif defined(__arm__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(struct pt_regs, arm_layout, __VA_ARGS__)
CHECK_ALL(ARM_REGS);
#elif defined(__s390x__)
#include <asm/perf_regs.h>
#include <asm/ptrace.h>
#define CHECK_REG(...) CHECK(user_pt_regs, s390_layout, __VA_ARGS__)
CHECK_ALL(S390_REGS);
#endif
