/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Replaying an IBS sample whose interrupt finds the task in a known state.
 */
#ifndef __SELFTESTS_IBS_SKID_HELPERS_H
#define __SELFTESTS_IBS_SKID_HELPERS_H

#include <asm/perf_regs.h>

#include "ibs_helpers.h"

#define MARK		0x1122334455667788UL
/* All but the segment registers. In a sample, those below CS keep their PERF_REG index. */
#define REGS		(((1ULL << PERF_REG_X86_CS) - 1) | 0xffULL << PERF_REG_X86_R8)
#define NR_REGS		(PERF_REG_X86_CS + 8)
#define INDEX_OF_R12	(PERF_REG_X86_CS + 4)
#define STACK_BYTES	64

#define TASK_STATE	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_REGS_INTR)

struct user_state {
	unsigned long sp, ip;
};

/*
 * Replay a sample at @rip, with MARK in r12 and on top of the stack. @reg is
 * the start of the record, such as "op op_rip". Returns the user's SP and IP
 * during the system call.
 */
static inline struct user_state play_skid(int player, const char *reg, __u64 rip,
					  enum ibs_landing landing)
{
	long len, nr = __NR_write;
	struct user_state state;
	char line[80];

	len = sprintf(line, "%s=%llu lands=%s\n", reg, rip,
		      landing == IN_KERNEL ? "kernel" : "user");
	asm volatile("sub $128, %%rsp\n"
		     "mov %[mark], %%r12\n"
		     "push %%r12\n"
		     "mov %%rsp, %[sp]\n"
		     "syscall\n"
		     "mov %%rcx, %[ip]\n"
		     "add $136, %%rsp"
		     : "+a" (nr), [sp] "=&r" (state.sp), [ip] "=r" (state.ip)
		     : "D" (player), "S" (line), "d" (len), [mark] "i" (MARK)
		     : "rcx", "r11", "r12", "memory", "cc");
	return state;
}

static inline struct perf_event_attr with_state(struct perf_event_attr attr, __u64 fields)
{
	attr.sample_type = PERF_SAMPLE_IP | fields;
	attr.sample_regs_user = REGS;
	attr.sample_regs_intr = REGS;
	attr.sample_stack_user = STACK_BYTES;
	return attr;
}

#endif /* __SELFTESTS_IBS_SKID_HELPERS_H */
