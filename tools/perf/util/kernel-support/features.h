/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KERNEL_FEATURES_H
#define __PERF_KERNEL_FEATURES_H

#include <stdbool.h>

/* Optional kernel features. perf has a fallback, or an error message, for each. */
enum kernel_feature {
	KERNEL_FORMAT_DROPPED,	/* PERF_FORMAT_DROPPED */
	KERNEL_RAW_RECORD,	/* bpf_read_raw_record() */
	KERNEL_EARLY_DISCARD,	/* BPF_F_PERF_EARLY */
	KERNEL_SAMPLE_FILTER,	/* PERF_EVENT_IOC_SET_SAMPLE_FILTER */
	KERNEL_IBS_SWFILT,	/* the IBS term swfilt */
	KERNEL_IBS_LDST,	/* the IBS terms ldop and stop */
	KERNEL_IBS_INTERRUPT_REGS,	/* IBS samples user registers that match the stack */
	KERNEL_PREPARED_SAMPLE,	/* a sample is filled in before a BPF program sees it */
	KERNEL_FEATURE_MAX
};

/*
 * Probes once. With PERF_TEST_STOCK_KERNEL=1 in the environment the answer is no for
 * all that 6.12 lacks, so that tests can reach perf's fallbacks on any kernel. With
 * PERF_TEST_NO_SAMPLE_FILTER=1 it is no for that feature alone.
 */
bool kernel_has(enum kernel_feature feature);

/* The same for a feature that the driver of @pmu announces with a @file in sysfs. */
bool kernel_has_pmu_feature(const char *pmu, const char *file);

/* Whether sysfs has that PMU, or that file of it if @file is not empty. */
bool kernel_has_pmu(const char *pmu, const char *file);

/* Whether perf has the capability in the initial user namespace, where the kernel checks it. */
bool kernel_grants(int capability);

/* Whether perf is in a PID namespace, so that its PIDs differ from the kernel's. */
bool kernel_renumbers_pids(void);
/* The same for a user namespace, and its uids and gids. */
bool kernel_renumbers_users(void);

#endif /* __PERF_KERNEL_FEATURES_H */
