/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel formats /proc/kallsyms anew for each reader, which takes tens of milliseconds,
 * and making a machine takes several passes. While the cache is on, one serves them all.
 * It is not locked and does not follow modules, so it is for a command's start-up.
 */
#ifndef __PERF_KALLSYMS_CACHE_H
#define __PERF_KALLSYMS_CACHE_H

#include <linux/types.h>

typedef int kallsyms_fn(void *arg, const char *name, char type, u64 start);

void kallsyms_cache__begin(void);
void kallsyms_cache__end(void);

/* As kallsyms__parse(), for a caller that is likely to read most of the file. */
int kallsyms_cache__parse(const char *filename, void *arg, kallsyms_fn *process_symbol);

#endif /* __PERF_KALLSYMS_CACHE_H */
