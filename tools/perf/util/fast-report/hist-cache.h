/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HIST_CACHE_H
#define __PERF_HIST_CACHE_H

#include <stdbool.h>
#include <stdint.h>

struct hist_entry;
struct hists;

typedef int64_t hist_entry_cmp_t(struct hist_entry *left, struct hist_entry *right);

/* The cache has no lock: enable it only where a single thread adds and deletes entries. */
void hist_cache__enable(void);

/* The entry of @key's hists that compares equal to it, if that was remembered. */
struct hist_entry *hist_cache__find(struct hist_entry *key, hist_entry_cmp_t *cmp);
void hist_cache__remember(const struct hist_entry *key, struct hist_entry *he);

/* Whether the sort keys are known to be a total order on hists->entries_in. */
bool hist_cache__in_order(const struct hists *hists);

/* Whether they are, and comm, thread, DSO and symbol are the only ones. */
bool hist_cache__is_plain(const struct hists *hists);

/* To be called before any entry leaves hists->entries_in. */
void hist_cache__drop(struct hists *hists);

#endif /* __PERF_HIST_CACHE_H */
