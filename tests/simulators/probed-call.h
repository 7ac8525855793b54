/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One hit of a made-up probe, with arguments of random types at random locations: as a
 * filter's program finds it in the simulator, and as the kernel would have recorded it.
 */
#ifndef PROBED_CALL_H
#define PROBED_CALL_H

#include "probed-task.h"
#include "sample-filter/backend/ebpf.h"
#include "sample-filter/lang/eval.h"

/* They are p0->v to p3->v, and then s4 and s5. */
#define CALL_NUMBERS	4
#define CALL_ARGS	6
#define CALL_MAX_TEXT	(FILTER_MAX_STRING + 200)
#define CALL_COMM	"worker-1"

struct call_value {
	struct prologue_expr expr;
	int bits;
	bool is_signed;
	bool missing;
	__int128 number;
	uint64_t address;
	char text[CALL_MAX_TEXT + 1];
	uint64_t absent_page;	/* of the text: it must be brought in first */
	char name[8], pointer_name[8];
};

struct probed_call {
	struct machine m;
	unsigned int e_machine;
	struct call_value values[CALL_ARGS];
	struct filter_arg args[CALL_ARGS + CALL_NUMBERS + 1];
	struct filter_event event;
	uint8_t raw[128 + 2 * (CALL_MAX_TEXT + 1)];
	struct filter_sample sample;
};

void probed_call__init(struct probed_call *call, unsigned int e_machine, uint64_t seed);
/* Generate the program for @plan and run it. call->m.sim.error has any fault of the code. */
bool probed_call__run(struct probed_call *call, const struct filter_plan *plan);

#endif /* PROBED_CALL_H */
