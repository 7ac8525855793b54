/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A BPF machine for testing generated code without a kernel, in either byte
 * order. What the verifier would refuse is an error here too: reading a
 * register or stack byte that was never written, touching memory outside the
 * stack and the regions given, a misaligned stack access, leaving the program.
 */
#ifndef BPF_SIM_H
#define BPF_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <linux/bpf.h>

#define BPF_SIM_STACK_SIZE	512
#define BPF_SIM_MAX_FRAMES	8
#define BPF_SIM_MAX_REGIONS	16
#define BPF_SIM_MAX_STEPS	4000000

/* Made-up addresses: the stack, what stands for a map, and the value of a map. */
#define BPF_SIM_STACK		0xffffc90000004000ULL
#define BPF_SIM_MAP(fd)		(0xffffca0000000000ULL + (fd))
#define BPF_SIM_MAP_VALUE(fd)	(0xffffcb0000000000ULL + ((uint64_t)(fd) << 32))

/* Added to the BTF id of a kfunc, to tell it from a helper. */
#define BPF_SIM_KFUNC		0x40000000

struct bpf_sim_region {
	uint64_t addr;
	size_t size;
	void *data;
	bool writable;
};

struct bpf_sim_frame {
	uint64_t regs[MAX_BPF_REG];
	unsigned int written;	/* a bit for each register */
};

/* Start from all zeros, and set what is needed. */
struct bpf_sim {
	bool big_endian;
	/* Returns r0. It fetches its arguments with bpf_sim__arg(). */
	uint64_t (*helper)(struct bpf_sim *sim, int id);
	void *priv;

	/* Results */
	char error[160];	/* the first error, or empty */
	long steps;
	int stack_depth;	/* the most bytes used in one frame */

	/* private: */
	struct bpf_sim_region regions[BPF_SIM_MAX_REGIONS];
	int nr_regions;
	const struct bpf_insn *insns;
	int len;
	int pc;
	int depth;
	struct bpf_sim_frame frames[BPF_SIM_MAX_FRAMES];
	uint8_t stack[BPF_SIM_MAX_FRAMES * BPF_SIM_STACK_SIZE];
	bool stack_written[BPF_SIM_MAX_FRAMES * BPF_SIM_STACK_SIZE];
};

/* Let the program reach @size bytes of @data, in the machine's byte order, at @addr. */
void bpf_sim__map(struct bpf_sim *sim, uint64_t addr, void *data, size_t size, bool writable);

/* Run with @ctx in r1, and return r0. sim->error then says whether it went wrong. */
uint64_t bpf_sim__run(struct bpf_sim *sim, const struct bpf_insn *insns, int len, uint64_t ctx);

/* For helpers. A bad access sets sim->error, which ends the run. */
void bpf_sim__fail(struct bpf_sim *sim, const char *fmt, ...) __attribute__((format(printf, 2, 3)));
/* Argument @n, from 1 to 5. */
uint64_t bpf_sim__arg(struct bpf_sim *sim, int n);
bool bpf_sim__read(struct bpf_sim *sim, uint64_t addr, void *buf, size_t size);
bool bpf_sim__write(struct bpf_sim *sim, uint64_t addr, const void *buf, size_t size);
uint64_t bpf_sim__load(struct bpf_sim *sim, uint64_t addr, int bytes);
void bpf_sim__store(struct bpf_sim *sim, uint64_t addr, int bytes, uint64_t value);
/* Run the callback @func, as the program passed it, and return its r0. */
uint64_t bpf_sim__call(struct bpf_sim *sim, uint64_t func, const uint64_t *args, int nr_args);

/* Write a number to, or read one from, host memory in the machine's byte order. */
void bpf_sim__put(const struct bpf_sim *sim, void *to, int bytes, uint64_t value);
uint64_t bpf_sim__get(const struct bpf_sim *sim, const void *from, int bytes);

#endif /* BPF_SIM_H */
