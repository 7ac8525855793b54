// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/err.h>

#include "deferred.h"
#include "util/callchain.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/hashmap.h"
#include "util/sample.h"

struct held_sample {
	struct list_head node;
	u32 tid;
	u64 record[];
};

static size_t hash_tid(long tid, void *ctx __maybe_unused)
{
	return tid;
}

static bool same_tid(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static u64 *find_cookie(const struct awaited_chains *chains, u32 tid)
{
	u64 *cookie;

	return chains->cookies && hashmap__find(chains->cookies, tid, &cookie) ? cookie : NULL;
}

int awaited_chains__add(struct awaited_chains *chains, u32 tid, u64 cookie)
{
	u64 *slot = find_cookie(chains, tid);

	if (!chains->cookies) {
		struct hashmap *cookies = hashmap__new(hash_tid, same_tid, NULL);

		if (IS_ERR(cookies))
			return PTR_ERR(cookies);
		chains->cookies = cookies;
	}

	if (!slot) {
		slot = malloc(sizeof(*slot));
		if (!slot || hashmap__add(chains->cookies, tid, slot)) {
			free(slot);
			return -ENOMEM;
		}
	}
	*slot = cookie;
	return 0;
}

bool awaited_chains__has(const struct awaited_chains *chains, u32 tid, u64 cookie)
{
	const u64 *last = find_cookie(chains, tid);

	return last && *last == cookie;
}

void awaited_chains__exit(struct awaited_chains *chains)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!chains->cookies)
		return;

	hashmap__for_each_entry(chains->cookies, entry, bucket)
		free(entry->pvalue);
	hashmap__free(chains->cookies);
	chains->cookies = NULL;
}

int held_samples__add(struct list_head *held, const union perf_event *event,
		      const struct perf_sample *sample)
{
	struct held_sample *copy = malloc(sizeof(*copy) + event->header.size);

	if (!copy)
		return -ENOMEM;
	copy->tid = sample->tid;
	memcpy(copy->record, event, event->header.size);
	list_add_tail(&copy->node, held);
	return 0;
}

static int release(union perf_event *event, struct evlist *evlist, struct perf_sample *chain,
		   held_sample_fn *fn, void *priv)
{
	struct perf_sample sample, merged;
	int err;

	perf_sample__init(&sample, /*all=*/false);
	err = evlist__parse_sample(evlist, event, &sample);
	if (err)
		goto out;

	/* A tool that merges them would otherwise wait for the frames too. */
	sample.deferred_callchain = chain;
	/* It shares all that it points to with @sample, but for a merged chain. */
	merged = sample;
	if (chain && chain->deferred_cookie == sample.deferred_cookie)
		err = sample__merge_deferred_callchain(&merged, chain);
	if (!err)
		err = fn(priv, event, &sample, &merged);
	if (merged.merged_callchain)
		free(merged.callchain);
out:
	perf_sample__exit(&sample);
	return err;
}

int held_samples__release(struct list_head *held, struct evlist *evlist, struct perf_sample *chain,
			  held_sample_fn *fn, void *priv)
{
	struct held_sample *copy, *next;
	int err = 0;

	list_for_each_entry_safe(copy, next, held, node) {
		if (chain && chain->tid != copy->tid)
			continue;
		list_del(&copy->node);
		err = release((union perf_event *)copy->record, evlist, chain, fn, priv);
		free(copy);
		if (err)
			break;
	}
	return err;
}

void held_samples__exit(struct list_head *held)
{
	struct held_sample *copy, *next;

	list_for_each_entry_safe(copy, next, held, node)
		free(copy);
}
