// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/err.h>

#include "table.h"
#include "util/hashmap.h"

/* The map's key is the text, and its value the whole. */
struct folded_stack {
	u64 weight;
	char text[];
};

static size_t hash_text(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool same_text(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

int folded_table__add(struct folded_table *table, const char *text, u64 weight)
{
	struct folded_stack *stack;
	size_t size;
	int err;

	if (!table->stacks) {
		struct hashmap *stacks = hashmap__new(hash_text, same_text, /*ctx=*/NULL);

		if (IS_ERR(stacks))
			return PTR_ERR(stacks);
		table->stacks = stacks;
	}

	if (hashmap__find(table->stacks, text, &stack)) {
		stack->weight += weight;
		return 0;
	}

	size = strlen(text) + 1;
	stack = malloc(sizeof(*stack) + size);
	if (!stack)
		return -ENOMEM;
	stack->weight = weight;
	memcpy(stack->text, text, size);

	err = hashmap__add(table->stacks, stack->text, stack);
	if (err)
		free(stack);
	return err;
}

/*
 * The end of a frame sorts before any byte of a name. With strcmp(), "f.cold" would come
 * between "f" and "f;g", and a reader that does not sort would draw f twice.
 */
static int rank(unsigned char c)
{
	return c == ';' ? 1 : c;
}

static int compare_stacks(const void *left, const void *right)
{
	const char *a = (*(const struct folded_stack * const *)left)->text;
	const char *b = (*(const struct folded_stack * const *)right)->text;

	while (*a && *a == *b) {
		a++;
		b++;
	}
	return rank(*a) - rank(*b);
}

int folded_table__fprintf(const struct folded_table *table, FILE *fp)
{
	struct folded_stack **sorted;
	struct hashmap_entry *entry;
	size_t bucket, nr = 0;

	if (!table->stacks)
		return 0;

	sorted = calloc(hashmap__size(table->stacks), sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;

	hashmap__for_each_entry(table->stacks, entry, bucket)
		sorted[nr++] = entry->pvalue;
	qsort(sorted, nr, sizeof(*sorted), compare_stacks);

	for (size_t i = 0; i < nr; i++)
		fprintf(fp, "%s %" PRIu64 "\n", sorted[i]->text, sorted[i]->weight);
	free(sorted);
	return 0;
}

void folded_table__clear(struct folded_table *table)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!table->stacks)
		return;

	hashmap__for_each_entry(table->stacks, entry, bucket)
		free(entry->pvalue);
	hashmap__free(table->stacks);
	table->stacks = NULL;
}
