/* SPDX-License-Identifier: GPL-2.0 */
/* The weight of each distinct stack. Those that return int give 0 or -ENOMEM. */
#ifndef __PERF_FOLDED_TABLE_H
#define __PERF_FOLDED_TABLE_H

#include <stdio.h>
#include <linux/types.h>

struct hashmap;

/* Empty when zeroed. */
struct folded_table {
	struct hashmap *stacks;
};

int folded_table__add(struct folded_table *table, const char *stack, u64 weight);
/* A line for each stack, sorted frame by frame. */
int folded_table__fprintf(const struct folded_table *table, FILE *fp);
void folded_table__clear(struct folded_table *table);

#endif /* __PERF_FOLDED_TABLE_H */
