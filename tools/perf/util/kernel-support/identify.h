/* SPDX-License-Identifier: GPL-2.0 */
/* For features.c: does the running kernel have this feature, under the number that perf knows? */
#ifndef __PERF_KERNEL_IDENTIFY_H
#define __PERF_KERNEL_IDENTIFY_H

#include <stdbool.h>

bool identify_format_dropped(void);
/* Only on a kernel that has that. */
bool identify_sample_filter(void);

/* These two need libbpf. */
bool identify_raw_record(void);
bool identify_early_discard(void);

#endif /* __PERF_KERNEL_IDENTIFY_H */
