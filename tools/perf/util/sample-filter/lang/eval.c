// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../../bpf-gen/regs.h"
#include "arg-values.h"
#include "bits.h"
#include "eval.h"

/* perf stamps the sums of the time off the CPU from here on, to sort them last. */
#define NO_TIME		(~0ULL << 32)

static bool guards_hold(const struct filter_field *field, const struct filter_sample *sample)
{
	for (int i = 0; i < FILTER_MAX_GUARDS; i++) {
		const struct filter_guard *guard = &field->guards[i];
		uint64_t word, bits;

		if (!filter_guard__applies(guard, sample->event))
			continue;
		if (!filter_sample__read_raw(sample, guard->offset, guard->size, &word))
			return false;
		bits = filter_bits__gather(word, guard->mask);
		if (!(guard->values >> (bits < FILTER_GUARD_LAST ? bits : FILTER_GUARD_LAST) & 1))
			return false;
	}
	return filter_cpus__include(field->cpus, sample->event);
}

static bool read_REGS(const struct filter_test *test, const struct filter_sample *sample,
		      uint64_t *word)
{
	uint64_t bit = test->reg->perf_reg < 0 ? 0 : 1ULL << test->reg->perf_reg;

	if (!(sample->regs_mask & bit))
		return false;
	*word = sample->regs[__builtin_popcountll(sample->regs_mask & (bit - 1))];
	return true;
}

static bool read_RAW(const struct filter_test *test, const struct filter_sample *sample,
		     uint64_t *word)
{
	return filter_sample__read_raw(sample, test->offset, test->field->size, word) &&
	       guards_hold(test->field, sample);
}

static bool read_RAW_SIZE(const struct filter_test *test __attribute__((unused)),
			  const struct filter_sample *sample, uint64_t *word)
{
	*word = sample->raw_size;
	return true;
}

#define READER(name, ...) \
	[FILTER_SRC_##name] = read_##name,

/* For the RECORD sources. Each returns false if the sample does not have the word. */
static bool (* const readers[FILTER_MAX_SOURCES])(const struct filter_test *test,
						  const struct filter_sample *sample,
						  uint64_t *word) = {
	FILTER_SOURCES(FILTER_SKIP_ROW, FILTER_SKIP_ROW, READER, FILTER_SKIP_ROW)
};

static bool read_field(const struct filter_test *test, const struct filter_sample *sample,
		       uint64_t *value)
{
	const struct filter_field *field = test->field;
	uint64_t word;

	if (filter_sources[field->source].word)
		word = sample->words[field->source];
	else if (!readers[field->source](test, sample, &word))
		return false;

	if (field->type == FILTER_TYPE_ELAPSED) {
		*value = word > sample->began ? word - sample->began : 0;
		return word < NO_TIME;
	}

	word = filter_bits__gather(word, filter_field__mask(field, sample->event));
	return filter_field__decode(field, sample->event, word, value);
}

bool filter_field__read_raw(const struct filter_field *field, const struct filter_event *event,
			    const void *raw, uint32_t raw_size, uint64_t *value)
{
	const struct filter_test test = { .field = field, .offset = field->offset };
	struct filter_sample sample;

	/* Nothing else of it is read, and this is called for each comparison of a sort. */
	sample.event = event;
	sample.raw = raw;
	sample.raw_size = raw_size;
	return filter_field__sampled(field, event) && read_field(&test, &sample, value);
}

static uint64_t level_number(uint64_t data_src)
{
	uint64_t level = data_src >> PERF_MEM_LVLNUM_SHIFT & (FILTER_NR_LEVELS - 1);

	return level == PERF_MEM_LVLNUM_NA ? 0 : level;
}

static bool match_level(const struct filter_test *test, uint64_t data_src)
{
	if (level_number(data_src))
		return test->levels >> level_number(data_src) & 1;
	if (data_src & filter_levels__old_bits(~0U))
		return data_src & filter_levels__old_bits(test->levels);
	return test->levels >> PERF_MEM_LVLNUM_NA & 1;
}

static bool match_comm(const struct filter_test *test, const char *name)
{
	return name && filter_test__match_text(test, name, strnlen(name, FILTER_COMM_SIZE - 1));
}

static bool match_string(const struct filter_test *test, const struct filter_sample *sample)
{
	const struct filter_lookups *lookups = sample->lookups;
	const struct filter_value *value;

	if (test->field->type == FILTER_TYPE_COMM)
		return match_comm(test, lookups->comm(sample));
	if (test->field->type == FILTER_TYPE_EVENT)
		return filter_test__match_event(test, sample->event->name);
	if (filter_type__is_location(test->field->type))
		return lookups->is_in(sample, test);
	if (!lookups->cgroup_ids || filter_test__needs_cgroup_path(test))
		return filter_test__match_cgroup(test, lookups->cgroup(sample));

	filter_test__for_each_value(test, value) {
		if (value->number == sample->words[FILTER_SRC_CGROUP])
			return true;
	}
	return false;
}

/* Does the sample have the value, and does that pass, with '!=' taken as '=='? */
static bool match(const struct filter_test *test, const struct filter_sample *sample)
{
	const struct filter_field *field = test->field;
	uint64_t number;

	if (!filter_field__sampled(field, sample->event) ||
	    (test->needs_clock && !sample->event->clock))
		return false;
	if (filter_type__is_string(field->type))
		return match_string(test, sample);
	if (field->type == FILTER_TYPE_LEVEL)
		return match_level(test, sample->words[field->source]);

	if (!read_field(test, sample, &number))
		return false;

	if (field->type == FILTER_TYPE_REMOTE && !level_number(sample->words[field->source]))
		number |= !!(sample->words[field->source] & filter_levels__old_remote_bits());
	return filter_test__match_number(test, number);
}

/* A sample is not dropped on a guess. */
static bool try_arg(struct filter_test *test, const struct filter_sample *sample)
{
	enum filter_match match = filter_test__match_arg(test, sample);

	if (match != FILTER_MATCH_UNKNOWN)
		return (match == FILTER_MATCH_YES) != (test->op == FILTER_OP_NE);
	__atomic_store_n(&test->saw_cut, true, __ATOMIC_RELAXED);
	return !test->negated;
}

static bool try_test(struct filter_test *test, const struct filter_sample *sample)
{
	bool holds = test->path ? try_arg(test, sample) :
				  match(test, sample) != (test->op == FILTER_OP_NE);

	/* Read first, so that threads do not take the cache line from each other. */
	if (!__atomic_load_n(&test->outcomes[holds], __ATOMIC_RELAXED))
		__atomic_store_n(&test->outcomes[holds], true, __ATOMIC_RELAXED);
	return holds;
}

bool filter_node__eval(const struct filter_node *node, const struct filter_sample *sample)
{
	/* The value of a child that settles the list: true in an OR, false in an AND. */
	bool decisive = node->kind == FILTER_NODE_OR;
	const struct filter_node *child;

	if (node->kind == FILTER_NODE_TEST)
		return try_test(node->test, sample);
	if (node->kind == FILTER_NODE_NOT)
		return !filter_node__eval(node->children, sample);

	/* Numbers first: they may save looking a name up. */
	for (int strings = 0; strings <= node->uses_records; strings++) {
		filter_node__for_each_child(node, child) {
			if (child->uses_records == strings &&
			    filter_node__eval(child, sample) == decisive)
				return decisive;
		}
	}
	return !decisive;
}
