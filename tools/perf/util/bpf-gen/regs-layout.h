/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pt_regs of each architecture in fixed-width types, with the member names
 * of its UAPI header, and its registers as an initializer of
 *
 *	REG(name, member, DWARF number, PERF_REG_* value, PERF_REG_* name)
 *
 * regs.c makes tables of these; regs-check.c holds them against the real headers.
 */
#ifndef __PERF_BPF_PROLOGUE_REGS_LAYOUT_H
#define __PERF_BPF_PROLOGUE_REGS_LAYOUT_H

#include <stdint.h>

struct x86_64_layout {
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8;
	uint64_t rax, rcx, rdx, rsi, rdi, orig_rax, rip, cs, eflags, rsp, ss;
};

#define X86_64_REGS(REG) { \
	REG(ax, rax, 0, 0, X86_AX), \
	REG(dx, rdx, 1, 3, X86_DX), \
	REG(cx, rcx, 2, 2, X86_CX), \
	REG(bx, rbx, 3, 1, X86_BX), \
	REG(si, rsi, 4, 4, X86_SI), \
	REG(di, rdi, 5, 5, X86_DI), \
	REG(bp, rbp, 6, 6, X86_BP), \
	REG(sp, rsp, 7, 7, X86_SP), \
	REG(r8, r8, 8, 16, X86_R8), \
	REG(r9, r9, 9, 17, X86_R9), \
	REG(r10, r10, 10, 18, X86_R10), \
	REG(r11, r11, 11, 19, X86_R11), \
	REG(r12, r12, 12, 20, X86_R12), \
	REG(r13, r13, 13, 21, X86_R13), \
	REG(r14, r14, 14, 22, X86_R14), \
	REG(r15, r15, 15, 23, X86_R15), \
	REG(ip, rip, 16, 8, X86_IP), \
	REG(flags, eflags, -1, 9, X86_FLAGS), \
	REG(cs, cs, -1, 10, X86_CS), \
	REG(ss, ss, -1, 11, X86_SS), \
	REG(orig_ax, orig_rax, -1, -1, NONE), \
}

/* An i386 task has the slots of x86-64 under other DWARF numbers. */
#define I386_REGS(REG) { \
	REG(ax, rax, 0, 0, X86_AX), \
	REG(cx, rcx, 1, 2, X86_CX), \
	REG(dx, rdx, 2, 3, X86_DX), \
	REG(bx, rbx, 3, 1, X86_BX), \
	REG(sp, rsp, 4, 7, X86_SP), \
	REG(bp, rbp, 5, 6, X86_BP), \
	REG(si, rsi, 6, 4, X86_SI), \
	REG(di, rdi, 7, 5, X86_DI), \
	REG(ip, rip, 8, 8, X86_IP), \
	REG(flags, eflags, -1, 9, X86_FLAGS), \
	REG(cs, cs, -1, 10, X86_CS), \
	REG(ss, ss, -1, 11, X86_SS), \
	REG(orig_ax, orig_rax, -1, -1, NONE), \
}

struct arm64_layout {
	uint64_t regs[31];
	uint64_t sp, pc, pstate;
};

#define ARM64_REGS(REG) { \
	REG(x0, regs[0], 0, 0, ARM64_X0), \
	REG(x1, regs[1], 1, 1, ARM64_X1), \
	REG(x2, regs[2], 2, 2, ARM64_X2), \
	REG(x3, regs[3], 3, 3, ARM64_X3), \
	REG(x4, regs[4], 4, 4, ARM64_X4), \
	REG(x5, regs[5], 5, 5, ARM64_X5), \
	REG(x6, regs[6], 6, 6, ARM64_X6), \
	REG(x7, regs[7], 7, 7, ARM64_X7), \
	REG(x8, regs[8], 8, 8, ARM64_X8), \
	REG(x9, regs[9], 9, 9, ARM64_X9), \
	REG(x10, regs[10], 10, 10, ARM64_X10), \
	REG(x11, regs[11], 11, 11, ARM64_X11), \
	REG(x12, regs[12], 12, 12, ARM64_X12), \
	REG(x13, regs[13], 13, 13, ARM64_X13), \
	REG(x14, regs[14], 14, 14, ARM64_X14), \
	REG(x15, regs[15], 15, 15, ARM64_X15), \
	REG(x16, regs[16], 16, 16, ARM64_X16), \
	REG(x17, regs[17], 17, 17, ARM64_X17), \
	REG(x18, regs[18], 18, 18, ARM64_X18), \
	REG(x19, regs[19], 19, 19, ARM64_X19), \
	REG(x20, regs[20], 20, 20, ARM64_X20), \
	REG(x21, regs[21], 21, 21, ARM64_X21), \
	REG(x22, regs[22], 22, 22, ARM64_X22), \
	REG(x23, regs[23], 23, 23, ARM64_X23), \
	REG(x24, regs[24], 24, 24, ARM64_X24), \
	REG(x25, regs[25], 25, 25, ARM64_X25), \
	REG(x26, regs[26], 26, 26, ARM64_X26), \
	REG(x27, regs[27], 27, 27, ARM64_X27), \
	REG(x28, regs[28], 28, 28, ARM64_X28), \
	REG(x29, regs[29], 29, 29, ARM64_X29), \
	REG(lr, regs[30], 30, 30, ARM64_LR), \
	REG(x30, regs[30], 30, 30, ARM64_LR), \
	REG(sp, sp, 31, 31, ARM64_SP), \
	REG(pc, pc, 32, 32, ARM64_PC), \
	REG(pstate, pstate, -1, -1, NONE), \
}

struct arm_layout {
	uint32_t uregs[18];
};

/* "ip" is r12, the scratch register, and not the program counter. */
#define ARM_REGS(REG) { \
	REG(r0, uregs[0], 0, 0, ARM_R0), \
	REG(r1, uregs[1], 1, 1, ARM_R1), \
	REG(r2, uregs[2], 2, 2, ARM_R2), \
	REG(r3, uregs[3], 3, 3, ARM_R3), \
	REG(r4, uregs[4], 4, 4, ARM_R4), \
	REG(r5, uregs[5], 5, 5, ARM_R5), \
	REG(r6, uregs[6], 6, 6, ARM_R6), \
	REG(r7, uregs[7], 7, 7, ARM_R7), \
	REG(r8, uregs[8], 8, 8, ARM_R8), \
	REG(r9, uregs[9], 9, 9, ARM_R9), \
	REG(r10, uregs[10], 10, 10, ARM_R10), \
	REG(fp, uregs[11], 11, 11, ARM_FP), \
	REG(ip, uregs[12], 12, 12, ARM_IP), \
	REG(sp, uregs[13], 13, 13, ARM_SP), \
	REG(lr, uregs[14], 14, 14, ARM_LR), \
	REG(pc, uregs[15], 15, 15, ARM_PC), \
	REG(r11, uregs[11], 11, 11, ARM_FP), \
	REG(r12, uregs[12], 12, 12, ARM_IP), \
	REG(r13, uregs[13], 13, 13, ARM_SP), \
	REG(r14, uregs[14], 14, 14, ARM_LR), \
	REG(r15, uregs[15], 15, 15, ARM_PC), \
	REG(cpsr, uregs[16], -1, -1, NONE), \
	REG(ORIG_r0, uregs[17], -1, -1, NONE), \
}

struct s390_layout {
	uint64_t args[1];
	struct {
		uint64_t mask, addr;
	} psw;
	uint64_t gprs[16];
};

#define S390_REGS(REG) { \
	REG(r0, gprs[0], 0, 0, S390_R0), \
	REG(r1, gprs[1], 1, 1, S390_R1), \
	REG(r2, gprs[2], 2, 2, S390_R2), \
	REG(r3, gprs[3], 3, 3, S390_R3), \
	REG(r4, gprs[4], 4, 4, S390_R4), \
	REG(r5, gprs[5], 5, 5, S390_R5), \
	REG(r6, gprs[6], 6, 6, S390_R6), \
	REG(r7, gprs[7], 7, 7, S390_R7), \
	REG(r8, gprs[8], 8, 8, S390_R8), \
	REG(r9, gprs[9], 9, 9, S390_R9), \
	REG(r10, gprs[10], 10, 10, S390_R10), \
	REG(r11, gprs[11], 11, 11, S390_R11), \
	REG(r12, gprs[12], 12, 12, S390_R12), \
	REG(r13, gprs[13], 13, 13, S390_R13), \
	REG(r14, gprs[14], 14, 14, S390_R14), \
	REG(r15, gprs[15], 15, 15, S390_R15), \
	REG(pswm, psw.mask, 64, 32, S390_MASK), \
	REG(pswa, psw.addr, 65, 33, S390_PC), \
}

#endif /* __PERF_BPF_PROLOGUE_REGS_LAYOUT_H */
