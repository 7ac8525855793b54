/* SPDX-License-Identifier: GPL-2.0 */
/* For stress-loop: random sample filters, and mappings that change under them. */
#ifndef STRESS_FILTERS_H
#define STRESS_FILTERS_H

#include "filter_helpers.h"
#include "stress-random.h"

static __u32 random_offset(void)
{
	switch (pick(16)) {
	case 0:
		return PERF_FILTER_REGS_INTR + 4 * pick(24);
	case 1:
		return PERF_FILTER_REGS_USER + 4 * pick(24);
	case 2:
		return PERF_FILTER_CGROUPS + 4 * pick(one_in(4) ? PERF_FILTER_ARRAY_SIZE / 4 : 4);
	case 3 ... 4:
		return PERF_FILTER_RAW + 4 * pick(one_in(4) ? PERF_FILTER_ARRAY_SIZE / 4 : 24);
	default:
		return 4 * pick(sizeof(struct perf_filter_data) / 4);
	}
}

/* A valid instruction, with @left after it. The program has stored scratch word 0. */
static struct sock_filter random_insn(unsigned int left)
{
	static const __u16 plain[] = {
		BPF_LD | BPF_IMM, BPF_LDX | BPF_IMM, BPF_LD | BPF_LEN, BPF_LDX | BPF_LEN,
		BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM, BPF_ST, BPF_STX, BPF_MISC | BPF_TAX,
		BPF_MISC | BPF_TXA, BPF_ALU | BPF_NEG,
	};
	static const __u16 operations[] = {
		BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_MOD, BPF_AND, BPF_OR, BPF_XOR, BPF_LSH,
		BPF_RSH,
	};
	__u16 source = one_in(3) ? BPF_X : BPF_K;
	unsigned int reach = left < 256 ? left : 256;

	switch (pick(8)) {
	case 0 ... 1:
		return (struct sock_filter)LOAD(random_offset());
	case 2 ... 3:
		return (struct sock_filter)BPF_STMT(BPF_ALU | source |
						    operations[pick(LENGTH(operations))],
						    1 + pick(31));
	case 4:
		return (struct sock_filter)BPF_JUMP(BPF_JMP | source | BPF_JEQ * (1 + pick(4)),
						    pick(1 << pick(24)), pick(reach), pick(reach));
	case 5:
		return (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, pick(left));
	default:
		return (struct sock_filter)BPF_STMT(plain[pick(LENGTH(plain))], 0);
	}
}

/* One program in four has a random bit flipped. Returns 0 or -errno. */
static int attach_random_filter(int fd)
{
	static __thread struct sock_filter insns[BPF_MAXINSNS];
	unsigned int nr = 2 + pick(one_in(64) ? BPF_MAXINSNS - 1 : one_in(4) ? 64 : 8);

	insns[0] = (struct sock_filter)BPF_STMT(BPF_ST, 0);
	for (unsigned int i = 1; i < nr - 1; i++)
		insns[i] = random_insn(nr - 1 - i);
	insns[nr - 1] = (struct sock_filter)BPF_STMT(BPF_RET | (one_in(4) ? BPF_K : BPF_A), 0);

	if (one_in(4))
		((__u8 *)insns)[pick(nr * sizeof(*insns))] ^= 1 << pick(8);
	return attach_insns(fd, insns, nr);
}

/* Fault in code from a file that is renamed, removed, or has never had a name. */
static void run_from_a_file(void)
{
	static const char * const names[] = {
		"/tmp/stress", "/tmp/stress-with-a-name-that-is-too-long-to-be-inside-its-dentry",
	};
	int fd = one_in(3) ? memfd_create("stress", 0) :
			     open(names[pick(2)], O_RDWR | O_CREAT, 0700);
	void (*code)(void);

	/* ret */
	if (write(fd, "\xc3", 1) != 1)
		abort();
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	close(fd);
	if (one_in(2))
		rename(names[pick(2)], names[pick(2)]);
	if (one_in(4))
		unlink(names[pick(2)]);
	code();
	munmap(code, 1);
}

#endif /* STRESS_FILTERS_H */
