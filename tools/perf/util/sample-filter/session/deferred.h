/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --call-graph fp,defer a sample holds a cookie in place of its user frames,
 * which follow in a record of their own when the thread returns to user space.
 * All the samples that are taken during one entry into the kernel share that record,
 * so it is needed if any of them is kept.
 * Samples and records must come in the order of time.
 */
#ifndef __PERF_FILE_FILTER_DEFERRED_H
#define __PERF_FILE_FILTER_DEFERRED_H

#include <stdbool.h>
#include <linux/types.h>

struct hashmap;

/* Empty when zeroed. */
struct awaited_chains {
	struct hashmap *cookies;	/* by tid: the cookie of the thread's last kept sample */
};

int awaited_chains__add(struct awaited_chains *chains, u32 tid, u64 cookie);
bool awaited_chains__has(const struct awaited_chains *chains, u32 tid, u64 cookie);
void awaited_chains__exit(struct awaited_chains *chains);

#endif /* __PERF_FILE_FILTER_DEFERRED_H */
