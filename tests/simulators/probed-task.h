/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A made-up task stopped at a probe, to run prologues against in the simulator.
 * Its registers are random, and every address holds a byte that depends on the
 * address and on the address space.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include "bpf-probe/prologue/prologue.h"
#include "bpf-sim.h"

#define NR_MACHINES 5
extern const unsigned int elf_machines[NR_MACHINES];

struct machine {
	struct prologue_target target;
	uint64_t random;
	uint8_t pt_regs[272];
	uint64_t probe_addr;
	int failing_read;	/* counted from 1; 0 for none */
	int body_stack;		/* bytes that the program overwrites before it reads its values */
	bool body_calls;	/* the program has a subprogram */

	/* What happened */
	struct bpf_sim sim;
	int reads, bytes_read;
	uint64_t err, values[PROLOGUE_MAX_ARGS];

	const struct prologue *prologue;
};

/* An expression, and beside it what C makes of the same steps. */
struct location {
	struct prologue_expr expr;
	uint64_t value;
	int reads, bytes;
};

void machine__init(struct machine *m, unsigned int e_machine, uint64_t seed);
uint64_t machine__random(struct machine *m);
/* Of any magnitude, and of either sign */
uint64_t machine__random_number(struct machine *m);
void machine__random_location(struct machine *m, struct location *l);
uint64_t machine__reg(const struct machine *m, const struct pt_reg *reg);
uint8_t machine__byte(uint64_t addr, bool user);
uint64_t machine__memory(const struct machine *m, uint64_t addr, int bytes, bool user);
/* Returns what prologue__emit() did; m->sim.error has any fault of the code. */
int machine__run(struct machine *m, const struct prologue_expr *args, int nr_args, bool array);

#endif /* MACHINE_H */
