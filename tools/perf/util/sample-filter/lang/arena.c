// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"

/* One for each allocation, so that sanitizers see where it ends. */
struct filter_chunk {
	struct filter_chunk *next;
	uint64_t data[];
};

void *filter_arena__alloc(struct filter_arena *arena, size_t nr, size_t size)
{
	struct filter_chunk *chunk = NULL;

	if (nr <= SIZE_MAX / 2 / size)
		chunk = calloc(1, sizeof(*chunk) + nr * size);
	if (!chunk) {
		arena->failed = true;
		return NULL;
	}
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	return chunk->data;
}

void *filter_arena__extend(struct filter_arena *arena, void *array, size_t nr, size_t size)
{
	void *grown;

	/* The capacity doubles each time, so the array is full when @nr is a power of two. */
	if (nr & (nr - 1))
		return array;

	grown = filter_arena__alloc(arena, nr ? 2 * nr : 1, size);
	if (grown && nr)
		memcpy(grown, array, nr * size);
	return grown;
}

char *filter_arena__strndup(struct filter_arena *arena, const char *str, size_t len)
{
	char *copy = filter_arena__alloc(arena, len + 1, 1);

	return copy ? memcpy(copy, str, len) : NULL;
}

void filter_arena__release(struct filter_arena *arena)
{
	while (arena->chunks) {
		struct filter_chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
}
