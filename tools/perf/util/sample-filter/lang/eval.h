/* SPDX-License-Identifier: GPL-2.0 */
/* The evaluator walks the tree. It filters files, and the back ends are tested against it. */
#ifndef __PERF_FILTER_EVAL_H
#define __PERF_FILTER_EVAL_H

#include "match.h"

struct filter_sample;

/*
 * Names are looked up only when a verdict depends on them, but then perhaps
 * more than once for a sample. NULL means that the sample has none.
 */
struct filter_lookups {
	const char *(*comm)(const struct filter_sample *sample);
	/* The path, with a slash in front. */
	const char *(*cgroup)(const struct filter_sample *sample);
	/* For a location: is the sample's address, or a frame's, in one that @test names? */
	bool (*is_in)(const struct filter_sample *sample, const struct filter_test *test);
	/* Unless a test needs a cgroup's path, its values' numbers are used. */
	bool cgroup_ids;
};

/* Only what event->sample_type promises is read. */
struct filter_sample {
	const struct filter_event *event;
	uint64_t words[FILTER_MAX_SOURCES];	/* the MEMBER and WORD sources, by id */
	uint64_t began;				/* the time at which the recording did */
	const void *raw;			/* after the size word; need not be aligned */
	uint32_t raw_size;
	const uint64_t *regs;			/* one for each bit of regs_mask */
	uint64_t regs_mask;			/* 0 if this sample has none */
	const struct filter_lookups *lookups;
	void *priv;
};

/*
 * Does the sample pass? The filter has been through filter__check(). Each test that
 * is tried notes its outcome; several threads may do that at once.
 */
bool filter_node__eval(const struct filter_node *node, const struct filter_sample *sample);

/* The @size bytes at @offset of the raw record, as a number. False if it is too short. */
static inline bool filter_sample__read_raw(const struct filter_sample *sample, uint32_t offset,
					   int size, uint64_t *word)
{
	const uint8_t *bytes = sample->raw;

	if ((uint64_t)offset + size > sample->raw_size)
		return false;

	*word = 0;
	for (int i = 0; i < size; i++)
		*word = *word << 8 | bytes[offset + (sample->event->big_endian ? i : size - 1 - i)];
	return true;
}

/* The value of a PMU's field in a raw record of @event. Returns false if it is not there. */
bool filter_field__read_raw(const struct filter_field *field, const struct filter_event *event,
			    const void *raw, uint32_t raw_size, uint64_t *value);

#endif /* __PERF_FILTER_EVAL_H */
