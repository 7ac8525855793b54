// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/err.h>

#include "deferred.h"
#include "util/hashmap.h"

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
