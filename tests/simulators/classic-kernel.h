/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's sample filter: its checks of a classic BPF program, and a run on a fake sample. */
#ifndef CLASSIC_KERNEL_H
#define CLASSIC_KERNEL_H

#include "filter-kernel.h"
#include "sample-filter/backend/classic.h"

/* What the kernel would refuse, or what no run should do, is in run->sim.error. */
void classic_kernel__run(const struct classic_program *program, const struct fake_sample *sample,
			 struct fake_run *run);

#endif /* CLASSIC_KERNEL_H */
