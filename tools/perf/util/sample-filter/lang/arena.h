/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that is freed all at once. */
#ifndef __PERF_FILTER_ARENA_H
#define __PERF_FILTER_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct filter_chunk;

/* All zeros is an empty arena. */
struct filter_arena {
	struct filter_chunk *chunks;
	bool failed;		/* an allocation has returned NULL */
};

/* Zeroed memory for @nr elements of @size bytes, or NULL. */
void *filter_arena__alloc(struct filter_arena *arena, size_t nr, size_t size);
/*
 * Make room for one more element in @array, which has @nr and was made by this
 * function alone. Returns the array, which may have moved, or NULL.
 */
void *filter_arena__extend(struct filter_arena *arena, void *array, size_t nr, size_t size);
char *filter_arena__strndup(struct filter_arena *arena, const char *str, size_t len);
void filter_arena__release(struct filter_arena *arena);

#endif /* __PERF_FILTER_ARENA_H */
