// SPDX-License-Identifier: GPL-2.0
/*
 * A set-associative cache in front of the rbtree of histogram entries, where
 * every level calls each sort key's comparison. Samples with the same comm,
 * thread, DSO and symbol mostly belong to the same entry, so a hash of those
 * finds a candidate. It is used only if it compares equal, so no sort key needs
 * to know of the cache.
 *
 * The candidate is the entry that the tree would find only if the comparisons
 * define a total order, and for some samples they do not. From the first such
 * sample on, the cache is bypassed, so that the output stays the same.
 */
#include "hist-cache.h"

#include <linux/compiler.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>

#include "util/hist.h"
#include "util/map.h"
#include "util/sort.h"
#include "util/symbol.h"

#define MIN_BITS	8
#define MAX_BITS	20
#define WAYS		4
#define SET_SIZE	64	/* a line of the CPU's cache */

struct hist_cache {
	unsigned int bits;
	bool plain_keys;
	bool seen_symbol;
	bool seen_address;	/* a key without a symbol */
	bool out_of_order;
	struct hist_cache_slot {
		u64 hash;
		struct hist_entry *he;
	} slots[] __aligned(SET_SIZE);
};

static bool enabled;

void hist_cache__enable(void)
{
	enabled = true;
}

void hist_cache__drop(struct hists *hists)
{
	if (enabled && hists)
		zfree(&hists->cache);
}

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static u64 hash_key(const struct hist_entry *key)
{
	const struct hists *hists = key->hists;
	const struct dso *dso = key->ms.map ? map__dso(key->ms.map) : NULL;
	/* Entries that a filter hides are kept apart from the others. */
	u64 hash = mix(0, !!key->filtered);

	if (hists__has(hists, comm))
		hash = mix(hash, (uintptr_t)key->comm);
	if (hists__has(hists, thread))
		hash = mix(hash, (uintptr_t)key->thread);
	if (hists__has(hists, dso))
		hash = mix(hash, (uintptr_t)dso);
	if (hists__has(hists, sym))
		hash = mix(hash, (uintptr_t)key->ms.sym ?: key->ip);
	return hash;
}

static struct hist_cache_slot *find_set(struct hist_cache *cache, u64 hash)
{
	return &cache->slots[hash >> (64 - cache->bits) & ~(u64)(WAYS - 1)];
}

/* Whether the comparisons are still a total order, with @key among the entries. */
static bool keeps_order(struct hist_cache *cache, const struct hist_entry *key)
{
	const struct symbol *sym = key->ms.sym;

	cache->seen_symbol |= !!sym;
	cache->seen_address |= !sym;

	/* These have addresses and symbols of their own, which the checks below do not cover. */
	if (key->branch_info || key->mem_info || key->block_info)
		cache->out_of_order = true;
	/* An inlined symbol is compared by name, and other symbols by address. */
	if (sym && symbol__inlined(sym))
		cache->out_of_order = true;
	/* Addresses are compared by subtraction, which garbage in a call chain can overflow. */
	if ((key->ip + (1ULL << 62)) >> 63)
		cache->out_of_order = true;
	/*
	 * Without the dso sort key, symbols are compared by DSO first, but bare
	 * addresses are not.
	 */
	if (cache->seen_symbol && cache->seen_address && !hists__has(key->hists, dso))
		cache->out_of_order = true;

	return !cache->out_of_order;
}

bool hist_cache__in_order(const struct hists *hists)
{
	return hists->cache && !hists->cache->out_of_order;
}

bool hist_cache__is_plain(const struct hists *hists)
{
	return hist_cache__in_order(hists) && hists->cache->plain_keys;
}

/* Whether comm, thread, DSO and symbol are the only sort keys. */
static bool has_plain_keys(struct hists *hists)
{
	struct perf_hpp_fmt *fmt;

	hists__for_each_sort_list(hists, fmt) {
		/* Columns of sums, such as the overhead, do not distinguish entries. */
		bool is_sum = fmt->cmp == perf_hpp__format[PERF_HPP__OVERHEAD].cmp;

		if (!is_sum && !perf_hpp__is_comm_entry(fmt) && !perf_hpp__is_thread_entry(fmt) &&
		    !perf_hpp__is_dso_entry(fmt) && !perf_hpp__is_sym_entry(fmt))
			return false;
	}
	return true;
}

static bool matches(const struct hist_cache *cache, struct hist_entry *he, struct hist_entry *key,
		    hist_entry_cmp_t *cmp)
{
	/* Prefetch what the caller will update: the entry is seldom in the CPU's cache. */
	__builtin_prefetch(&he->stat);
	__builtin_prefetch(&he->ms);
	__builtin_prefetch(&he->ip);
	__builtin_prefetch(&he->filtered);
	__builtin_prefetch(he->stat_acc);

	if (cache->plain_keys && he->comm == key->comm && he->thread == key->thread &&
	    he->ms.map == key->ms.map && he->ms.sym == key->ms.sym &&
	    (key->ms.sym || he->ip == key->ip) && !he->filtered == !key->filtered)
		return true;
	return !cmp(he, key);
}

struct hist_entry *hist_cache__find(struct hist_entry *key, hist_entry_cmp_t *cmp)
{
	struct hist_cache *cache = key->hists->cache;
	struct hist_cache_slot *set;
	u64 hash;

	if (!cache || !keeps_order(cache, key))
		return NULL;

	hash = hash_key(key);
	set = find_set(cache, hash);
	for (int i = 0; i < WAYS; i++) {
		if (set[i].hash == hash && set[i].he)
			return matches(cache, set[i].he, key, cmp) ? set[i].he : NULL;
	}
	return NULL;
}

/* Put a slot first in its set, evicting the one with the same hash or else the oldest. */
static void insert(struct hist_cache *cache, struct hist_cache_slot slot)
{
	struct hist_cache_slot *set = find_set(cache, slot.hash);
	int i = 0;

	while (i < WAYS - 1 && set[i].hash != slot.hash)
		i++;
	for (; i; i--)
		set[i] = set[i - 1];
	set[0] = slot;
}

static void grow(struct hists *hists, unsigned int bits)
{
	struct hist_cache *old = hists->cache;
	size_t size = sizeof(*old) + (sizeof(old->slots[0]) << bits);
	struct hist_cache *cache = aligned_alloc(SET_SIZE, size);

	if (!cache)
		return;

	memset(cache, 0, size);
	if (old)
		*cache = *old;
	else
		cache->plain_keys = has_plain_keys(hists);
	cache->bits = bits;
	for (size_t i = 0; old && i < 1UL << old->bits; i++) {
		if (old->slots[i].he)
			insert(cache, old->slots[i]);
	}
	free(old);
	hists->cache = cache;
}

void hist_cache__remember(const struct hist_entry *key, struct hist_entry *he)
{
	struct hists *hists = key->hists;

	if (enabled && !hists->cache)
		grow(hists, MIN_BITS);
	if (!hists->cache || !keeps_order(hists->cache, key))
		return;

	if (hists->cache->bits < MAX_BITS && hists->nr_entries >> (hists->cache->bits - 1))
		grow(hists, hists->cache->bits + 1);
	insert(hists->cache, (struct hist_cache_slot){ hash_key(key), he });
}
