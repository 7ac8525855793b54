/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KERNEL_FEATURES_H
#define __PERF_KERNEL_FEATURES_H

#include <stdbool.h>

/* What perf uses where the running kernel has it, and does without elsewhere. */
enum kernel_feature {
	KERNEL_FORMAT_DROPPED,	/* PERF_FORMAT_DROPPED */
	KERNEL_RAW_RECORD,	/* bpf_read_raw_record() */
	KERNEL_EARLY_DISCARD,	/* BPF_F_PERF_EARLY */
	KERNEL_IBS_SWFILT,	/* the IBS term swfilt */
	KERNEL_IBS_LDST,	/* the IBS terms ldop and stop */
	KERNEL_IBS_INTERRUPT_REGS,	/* IBS samples user registers that match the stack */
	KERNEL_FEATURE_MAX
};

/*
 * Probes once. With PERF_TEST_STOCK_KERNEL=1 in the environment the answer is
 * always no, so that tests can reach perf's fallbacks on any kernel.
 */
bool kernel_has(enum kernel_feature feature);

/* Whether sysfs has that PMU, or that file of it if @file is not empty. */
bool kernel_has_pmu(const char *pmu, const char *file);

/* Whether perf has that capability where it counts: in the first user namespace. */
bool kernel_grants(int capability);

/* Whether perf's process IDs are not the kernel's own. */
bool kernel_renumbers_pids(void);

#endif /* __PERF_KERNEL_FEATURES_H */
