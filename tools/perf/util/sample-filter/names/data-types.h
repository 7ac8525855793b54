/* SPDX-License-Identifier: GPL-2.0 */
/* The type of the data that a sample's instruction accesses, as 'perf report -s type' has it. */
#ifndef __PERF_SAMPLE_FILTER_DATA_TYPES_H
#define __PERF_SAMPLE_FILTER_DATA_TYPES_H

#include "symbols.h"

struct perf_sample;
struct thread;

/* The instructions that have been looked at. Empty when zeroed. */
struct data_types {
	struct hashmap *by_place;
};

/* Before any symbol is read: each needs room for its disassembly. */
void data_types__prepare(void);
/* With '!=' taken as '=='. It may run objdump. Without memory, arena->failed is set. */
bool data_types__match(struct data_types *types, const struct filter_test *test,
		       struct thread *thread, const struct perf_sample *sample,
		       struct filter_arena *arena);
void data_types__suggest(const struct data_types *types, struct nearest_name *nearest);
void data_types__exit(struct data_types *types);

#endif /* __PERF_SAMPLE_FILTER_DATA_TYPES_H */
