/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --call-graph fp,defer a sample holds a cookie in place of its user frames,
 * which follow in a record of their own when the thread returns to user space.
 * All the samples that are taken during one entry into the kernel share that record,
 * so it is needed if any of them is kept. A filter that tests frames has to wait for it.
 * Samples and records must come in the order of time.
 */
#ifndef __PERF_FILE_FILTER_DEFERRED_H
#define __PERF_FILE_FILTER_DEFERRED_H

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>

struct evlist;
struct hashmap;
struct perf_sample;
union perf_event;

/* Empty when zeroed. */
struct awaited_chains {
	struct hashmap *cookies;	/* by tid: the cookie of the thread's last kept sample */
};

int awaited_chains__add(struct awaited_chains *chains, u32 tid, u64 cookie);
bool awaited_chains__has(const struct awaited_chains *chains, u32 tid, u64 cookie);
void awaited_chains__exit(struct awaited_chains *chains);

/* Keep a copy of a sample in the list @held. */
int held_samples__add(struct list_head *held, const union perf_event *event,
		      const struct perf_sample *sample);

/* @sample is as it was recorded, and @merged has its user frames too. */
typedef int held_sample_fn(void *priv, union perf_event *event, struct perf_sample *sample,
			   struct perf_sample *merged);
/*
 * Give @fn the samples of the thread whose @chain has come, and free them. If @chain is
 * NULL, none will come any more, and it gets them all. Returns the first error.
 */
int held_samples__release(struct list_head *held, struct evlist *evlist, struct perf_sample *chain,
			  held_sample_fn *fn, void *priv);
void held_samples__exit(struct list_head *held);

#endif /* __PERF_FILE_FILTER_DEFERRED_H */
