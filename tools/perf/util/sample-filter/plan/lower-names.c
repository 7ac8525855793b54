// SPDX-License-Identifier: GPL-2.0
/* Tests on comm, dso, sym and data_sym as conditions on bits of words. */
#include <stdlib.h>
#include <string.h>

#include "../lang/bits.h"
#include "cond.h"

/* No architecture has smaller pages, so the low bits of an address survive any mapping. */
#define PAGE_MASK_4K	0xfff

static struct filter_operand whole(enum filter_source source)
{
	return filter_operand__word(source, UINT64_MAX);
}

static struct filter_cond *equal(struct filter_builder *b, struct filter_operand operand,
				 uint64_t value)
{
	return filter_cond__between(b, operand, value, value);
}

/* The first @len bytes of @source are @text, followed by zeros. */
static struct filter_cond *starts_with(struct filter_builder *b, enum filter_source source,
				       const char *text, size_t text_len, size_t len)
{
	struct filter_terms words = {};

	for (size_t at = 0; at < len; at += 8) {
		struct filter_operand operand = { source, at, 8, 0 };
		uint64_t word = 0;

		for (size_t i = at; i < at + 8 && i < len; i++) {
			int shift = 8 * (b->constraints->event.big_endian ? 7 - i % 8 : i % 8);

			operand.mask |= 0xffULL << shift;
			word |= (i < text_len ? text[i] & 0xffULL : 0) << shift;
		}
		word = filter_bits__gather(word, operand.mask);
		filter_terms__add(b, &words, equal(b, operand, word));
	}
	return filter_cond__join(b, FILTER_COND_AND, &words);
}

static size_t without_stars(const char *glob)
{
	size_t nr = 0;

	for (; *glob; glob++)
		nr += *glob != '*';
	return nr;
}

/* Whole names and prefixes are compared a word at a time; only other globs need a loop. */
static struct filter_cond *name_is(struct filter_builder *b, enum filter_source source,
				   const struct filter_value *value, bool glob)
{
	const char *text = value->string;
	size_t fixed = glob ? strcspn(text, "*?") : strlen(text), len = fixed;

	if (text[fixed + strspn(text + fixed, "*")]) {
		if (source == FILTER_SRC_COMM && without_stars(text) >= FILTER_COMM_SIZE)
			return filter_cond__constant(b, false);
		if (without_stars(text) > FILTER_MAX_GLOB)
			b->long_glob = value;
		return filter_cond__glob(b, source, text);
	}

	/* Include the padding of a comm, so that tests for several names can be merged. */
	if (!text[fixed])
		len = source == FILTER_SRC_COMM ? (fixed | 7) + 1 : fixed + 1;
	return starts_with(b, source, text, fixed, len < FILTER_NAME_SIZE ? len : FILTER_NAME_SIZE);
}

static struct filter_cond *in_user_code(struct filter_builder *b, struct filter_cond *cond)
{
	struct filter_operand mode = filter_operand__word(FILTER_SRC_MODE, FILTER_MODE_MASK);

	/* The test of the mode only spares kernel samples the search for their file. */
	if (!filter_mode_bits__find(b->constraints->e_machine))
		return cond;
	return filter_cond__and(b, equal(b, mode, FILTER_MODE_USER), cond);
}

static void add_page_offsets(struct filter_builder *b, struct filter_ranges *offsets,
			     const struct filter_addr_range *at)
{
	uint64_t span = at->range.high - at->range.low;
	uint64_t last = at->page_offset + (span < PAGE_MASK_4K ? span : PAGE_MASK_4K);

	filter_ranges__add(offsets, at->page_offset, last, b->arena);
	if (last > PAGE_MASK_4K)
		filter_ranges__add(offsets, 0, last & PAGE_MASK_4K, b->arena);
}

static void reach_bss(struct filter_builder *b, const struct filter_addr_range *at)
{
	uint64_t start = at->bss_start;

	filter_bss_reach__add(&b->bss, at->range.low > start ? at->range.low - start : 0,
			      at->range.high - start);
}

/* The sources that an address range is compared with: [its kind][is it data?] */
static const struct {
	enum filter_source file, position;
} measures[][2] = {
	[FILTER_ADDR_EXE] = {
		{ FILTER_SRC_EXE_FILE, FILTER_SRC_EXE_IP },
		{ FILTER_SRC_EXE_FILE, FILTER_SRC_EXE_ADDR },
	},
	[FILTER_ADDR_MAPPED] = {
		{ FILTER_SRC_CODE_FILE, FILTER_SRC_CODE_OFFSET },
		{ FILTER_SRC_DATA_FILE, FILTER_SRC_DATA_OFFSET },
	},
};

/*
 * Is @address in any of @list, which are all of one kind and sorted by file? Finding
 * the file is costly, so a cheap test comes first: the offset within the page must be
 * one that some range covers.
 */
static struct filter_cond *in_ranges(struct filter_builder *b, enum filter_source address,
				     const struct filter_addr_range *list, int nr)
{
	struct filter_ranges ranges = {}, page_offsets = {};
	bool data = address == FILTER_SRC_ADDR;
	struct filter_cond *cond, *guard;
	struct filter_terms files = {};

	for (const struct filter_addr_range *p = list; p < list + nr; p++) {
		filter_ranges__add(&ranges, p->range.low, p->range.high, b->arena);
		add_page_offsets(b, &page_offsets, p);
		if (p->in_bss && p->kind == FILTER_ADDR_MAPPED)
			reach_bss(b, p);
		if (p + 1 < list + nr && p[1].file == p->file)
			continue;
		if (p->kind == FILTER_ADDR_KERNEL)
			return filter_cond__in(b, whole(address), ranges);

		guard = equal(b, whole(measures[p->kind][data].file), p->file);
		cond = filter_cond__in(b, whole(measures[p->kind][data].position), ranges);
		filter_terms__add(b, &files, filter_cond__and(b, guard, cond));
		ranges = (struct filter_ranges) {};
	}

	guard = filter_cond__in(b, filter_operand__word(address, PAGE_MASK_4K), page_offsets);
	cond = filter_cond__and(b, guard, filter_cond__join(b, FILTER_COND_OR, &files));
	if (!data)
		return in_user_code(b, cond);
	/* A sample without a data address has 0 there. */
	return filter_cond__and(b, filter_cond__between(b, whole(address), 1, UINT64_MAX), cond);
}

static int by_kind_and_file(const void *a, const void *b)
{
	const struct filter_addr_range *x = a, *y = b;

	if (x->kind != y->kind)
		return x->kind < y->kind ? -1 : 1;
	return (x->file > y->file) - (x->file < y->file);
}

static void add_ranges(struct filter_builder *b, const struct filter_test *test,
		       struct filter_terms *terms)
{
	const struct filter_value *value;
	struct filter_addr_range *list;
	int nr = 0;

	filter_test__for_each_value(test, value)
		nr += value->nr_addr_ranges;
	list = filter_arena__alloc(b->arena, nr, sizeof(*list));
	if (!list)
		return;

	nr = 0;
	filter_test__for_each_value(test, value) {
		for (int i = 0; i < value->nr_addr_ranges; i++)
			list[nr++] = value->addr_ranges[i];
	}
	qsort(list, nr, sizeof(*list), by_kind_and_file);

	for (int i = 0, end; i < nr; i = end) {
		for (end = i + 1; end < nr && list[end].kind == list[i].kind;)
			end++;
		filter_terms__add(b, terms, in_ranges(b, test->field->source, list + i, end - i));
	}
}

/* The kernel compares base names itself, so the file need not exist when recording starts. */
static struct filter_cond *file_name_in(struct filter_builder *b, const struct filter_test *test)
{
	struct filter_cond *unnamed = starts_with(b, FILTER_SRC_CODE_NAME, "", 0, 1), *cond;
	bool glob = test->op == FILTER_OP_GLOB;
	const struct filter_value *value;
	struct filter_terms names = {};

	filter_test__for_each_value(test, value) {
		if (!strchr(value->string, '/'))
			filter_terms__add(b, &names, name_is(b, FILTER_SRC_CODE_NAME, value, glob));
	}
	cond = filter_cond__join(b, FILTER_COND_OR, &names);
	if (glob)
		cond = filter_cond__and(b, filter_cond__not(b, unnamed), cond);
	return in_user_code(b, cond);
}

struct filter_cond *filter_cond__from_names(struct filter_builder *b,
					    const struct filter_test *test)
{
	bool glob = test->op == FILTER_OP_GLOB;
	const struct filter_value *value;
	struct filter_terms terms = {};

	if (test->field->type == FILTER_TYPE_COMM) {
		filter_test__for_each_value(test, value)
			filter_terms__add(b, &terms, name_is(b, FILTER_SRC_COMM, value, glob));
	} else {
		add_ranges(b, test, &terms);
	}
	if (test->field->type == FILTER_TYPE_DSO)
		filter_terms__add(b, &terms, file_name_in(b, test));
	return filter_cond__join(b, FILTER_COND_OR, &terms);
}
