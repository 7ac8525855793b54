// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/err.h>
#include <linux/string.h>

#include "data-types.h"
#include "util/addr_location.h"
#include "util/annotate.h"
#include "util/annotate-data.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/sample-filter/lang/match.h"
#include "util/symbol.h"
#include "util/thread.h"

struct access {
	struct dso *dso;	/* it owns @type */
	u64 offset;
	const char *type;	/* NULL if it is not known */
};

static size_t hash_access(long key, void *ctx __maybe_unused)
{
	return ((const struct access *)key)->offset;
}

static bool same_access(long a, long b, void *ctx __maybe_unused)
{
	const struct access *x = (const void *)a, *y = (const void *)b;

	return x->offset == y->offset && RC_CHK_EQUAL(x->dso, y->dso);
}

/* perf record has called symbol__init() before it reads its options, but has made no symbol. */
void data_types__prepare(void)
{
	bool initialized = symbol_conf.initialized;

	symbol_conf.initialized = false;
	symbol__annotation_init();
	symbol_conf.initialized = initialized;
}

static const char *find_type(struct addr_location *al, const struct perf_sample *sample)
{
	bool counts = symbol_conf.annotate_data_sample;
	struct annotated_data_type *type;
	struct hist_entry entry = {
		.ms.thread = al->thread, .ms.map = al->map,
		.ms.sym = map__find_symbol(al->map, al->addr),
		.thread = al->thread, .ip = al->addr, .cpumode = sample->cpumode,
		/* This only leads back to the event, which need not have histograms. */
		.hists = evsel__hists(sample->evsel),
	};

	if (annotate_opts.disassemblers[0] == PERF_DISASM_UNKNOWN)
		annotation_config__init();

	symbol_conf.annotate_data_sample = false;
	type = hist_entry__get_data_type(&entry);
	symbol_conf.annotate_data_sample = counts;
	return type ? type->self.type_name : NULL;
}

static const char *lookup(struct data_types *types, struct addr_location *al,
			  const struct perf_sample *sample, struct filter_arena *arena)
{
	struct access key = { .dso = map__dso(al->map), .offset = al->addr }, *access;

	if (!types->by_place)
		types->by_place = hashmap__new(hash_access, same_access, NULL);
	if (IS_ERR(types->by_place))
		types->by_place = NULL;
	if (types->by_place && hashmap__find(types->by_place, &key, &access))
		return access->type;

	access = types->by_place ? filter_arena__alloc(arena, 1, sizeof(*access)) : NULL;
	if (access)
		*access = key;
	if (!access || hashmap__add(types->by_place, access, access)) {
		arena->failed = true;
		return NULL;
	}
	access->dso = dso__get(key.dso);
	access->type = find_type(al, sample);
	return access->type;
}

/* "node", for "struct node". */
static const char *without_keyword(const char *type)
{
	if (strstarts(type, "struct ") || strstarts(type, "union ") || strstarts(type, "enum "))
		return strchr(type, ' ') + 1;
	return type;
}

bool data_types__match(struct data_types *types, const struct filter_test *test,
		       struct thread *thread, const struct perf_sample *sample,
		       struct filter_arena *arena)
{
	const char *type = NULL, *tag;
	struct addr_location al;

	addr_location__init(&al);
	if (thread__find_map(thread, sample->cpumode, sample->ip, &al))
		type = lookup(types, &al, sample, arena);
	addr_location__exit(&al);
	if (!type)
		return false;

	tag = without_keyword(type);
	return filter_test__match_text(test, type, strlen(type)) ||
	       filter_test__match_text(test, tag, strlen(tag));
}

void data_types__suggest(const struct data_types *types, struct nearest_name *nearest)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!types->by_place)
		return;

	hashmap__for_each_entry(types->by_place, entry, bucket) {
		const char *type = ((const struct access *)entry->pvalue)->type;

		if (!type)
			continue;
		nearest_name__consider(nearest, type, strlen(type));
		type = without_keyword(type);
		nearest_name__consider(nearest, type, strlen(type));
	}
}

void data_types__exit(struct data_types *types)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!types->by_place)
		return;

	hashmap__for_each_entry(types->by_place, entry, bucket)
		dso__put(((struct access *)entry->pvalue)->dso);
	hashmap__free(types->by_place);
}
