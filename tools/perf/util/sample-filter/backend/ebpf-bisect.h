/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FILTER_EBPF_BISECT_H
#define __PERF_FILTER_EBPF_BISECT_H

#include "../../bpf-gen/emit.h"
#include "../plan/plan.h"

/* Jump to @yes if the operand of @step, whose word is in r0, is in its ranges; else to @no. */
void filter_step__emit_bisection(const struct filter_step *step, struct bpf_emit *e, int yes,
				 int no);

#endif /* __PERF_FILTER_EBPF_BISECT_H */
