// SPDX-License-Identifier: GPL-2.0
/* Tests on text, locations and the paths of cgroups as conditions on bits of words. */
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
	uint32_t start = source >= FILTER_SRC_FIRST_ARG ? FILTER_ARG_TEXT : 0;
	struct filter_terms words = {};

	for (size_t at = 0; at < len; at += 8) {
		struct filter_operand operand = { source, start + at, 8, 0 };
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

/* Whole names and prefixes are compared a word at a time; only other globs need a loop. */
static struct filter_cond *name_is(struct filter_builder *b, enum filter_source source,
				   const char *text, bool glob)
{
	size_t fixed = glob ? strcspn(text, "*?") : strlen(text), len = fixed;

	if (text[fixed + strspn(text + fixed, "*")])
		return filter_cond__glob(b, source, text);

	/* Include the padding of a comm, so that tests for several names can be merged. */
	if (!text[fixed])
		len = source == FILTER_SRC_COMM ? (fixed | 7) + 1 : fixed + 1;
	return starts_with(b, source, text, fixed, len < FILTER_NAME_SIZE ? len : FILTER_NAME_SIZE);
}

struct filter_cond *filter_cond__from_text(struct filter_builder *b, enum filter_source source,
					   const struct filter_test *test)
{
	const struct filter_value *value;
	struct filter_terms names = {};

	filter_test__for_each_value(test, value)
		filter_terms__add(b, &names, name_is(b, source, value->string, value->glob));
	return filter_cond__join(b, FILTER_COND_OR, &names);
}

static struct filter_cond *in_mode(struct filter_builder *b, enum filter_mode mode,
				   struct filter_cond *cond)
{
	struct filter_operand operand = filter_operand__word(FILTER_SRC_MODE, FILTER_MODE_MASK);

	/* This only tells a guest's addresses from the host's, and spares a search for the file. */
	if (!filter_mode_bits__find(b->constraints->e_machine))
		return cond;
	return filter_cond__and(b, equal(b, operand, mode), cond);
}

/* Conditions change their ranges, and a test is lowered many times. */
static struct filter_cond *in_copy(struct filter_builder *b, struct filter_operand operand,
				   const struct filter_ranges *ranges)
{
	struct filter_ranges copy = {};

	for (int i = 0; i < ranges->nr; i++)
		filter_ranges__add(&copy, ranges->at[i].low, ranges->at[i].high, b->arena);
	return filter_cond__in(b, operand, copy);
}

static struct filter_cond *in_area(struct filter_builder *b, const struct filter_area *area,
				   enum filter_source address, bool outcome)
{
	enum filter_source stamp = FILTER_SRC_CODE_STAMP, position = FILTER_SRC_CODE_OFFSET;
	uint64_t file = b->constraints->split_stamps ? area->split_stamp : area->stamp;

	if (area->base == FILTER_AREA_KERNEL)
		return in_copy(b, whole(address), &area->where[outcome]);
	if (area->base == FILTER_AREA_EXE) {
		stamp = FILTER_SRC_EXE_STAMP;
		position = address == FILTER_SRC_IP ? FILTER_SRC_EXE_IP : FILTER_SRC_EXE_ADDR;
	}
	return filter_cond__and(b, equal(b, whole(stamp), file),
				in_copy(b, whole(position), &area->where[outcome]));
}

static struct filter_cond *in_areas(struct filter_builder *b, const struct filter_test *test,
				    enum filter_area_base base, bool outcome)
{
	struct filter_terms terms = {};

	for (int i = 0; i < test->nr_areas; i++) {
		if (test->areas[i].base == base)
			filter_terms__add(b, &terms, in_area(b, &test->areas[i],
							     test->field->source, outcome));
	}
	return filter_cond__join(b, FILTER_COND_OR, &terms);
}

/* Finding the file is costly, and needless if no range covers ip's offset in its page. */
static struct filter_cond *at_page_offsets(struct filter_builder *b, const struct filter_test *test,
					   bool outcome)
{
	struct filter_ranges offsets = {};

	for (const struct filter_area *a = test->areas; a < test->areas + test->nr_areas; a++) {
		for (int i = 0; a->base == FILTER_AREA_MAPPED && i < a->where[outcome].nr; i++) {
			struct filter_range range = a->where[outcome].at[i];
			uint64_t first = range.low & PAGE_MASK_4K, span = range.high - range.low;
			uint64_t last = first + (span < PAGE_MASK_4K ? span : PAGE_MASK_4K);

			filter_ranges__add(&offsets, first, last, b->arena);
			if (last > PAGE_MASK_4K)
				filter_ranges__add(&offsets, 0, last & PAGE_MASK_4K, b->arena);
		}
	}
	return filter_cond__in(b, filter_operand__word(FILTER_SRC_IP, PAGE_MASK_4K), offsets);
}

/* Might a file of ip's base name be @file? A glob on a path may match any. */
static struct filter_cond *may_be_called(struct filter_builder *b,
					 const struct filter_pattern *file)
{
	const char *slash = strrchr(file->text, '/');

	if (slash && file->glob)
		return filter_cond__constant(b, true);
	return name_is(b, FILTER_SRC_CODE_NAME, slash ? slash + 1 : file->text, file->glob);
}

/*
 * An indexed file may be mapped under another name, by a hard link or in another root.
 * So a dso test is certain only if the base name, which the kernel can read, agrees.
 */
static struct filter_cond *name_agrees(struct filter_builder *b, const struct filter_test *test,
				       bool outcome)
{
	const struct filter_value *value;
	struct filter_terms names = {};
	struct filter_cond *any;

	filter_test__for_each_value(test, value) {
		if (!outcome || !strchr(value->string, '/'))
			filter_terms__add(b, &names, may_be_called(b, &value->file));
		for (int i = 0; !outcome && i < value->nr_paths; i++)
			filter_terms__add(b, &names, may_be_called(b, &value->paths[i]));
	}
	any = filter_cond__join(b, FILTER_COND_OR, &names);
	return outcome ? any : filter_cond__not(b, any);
}

static struct filter_cond *in_location(struct filter_builder *b, const struct filter_test *test,
				       bool outcome)
{
	struct filter_cond *kernel = in_areas(b, test, FILTER_AREA_KERNEL, outcome);
	struct filter_cond *exe = in_areas(b, test, FILTER_AREA_EXE, outcome), *mapped;

	if (test->field->type == FILTER_TYPE_DATA_SYM) {
		/* A sample without a data address has 0 there. */
		if (!outcome)
			kernel = filter_cond__or(b, kernel, equal(b, whole(FILTER_SRC_ADDR), 0));
		return filter_cond__or(b, kernel, exe);
	}

	mapped = filter_cond__and(b, at_page_offsets(b, test, outcome),
				  in_areas(b, test, FILTER_AREA_MAPPED, outcome));
	if (test->field->type == FILTER_TYPE_DSO)
		mapped = filter_cond__and(b, mapped, name_agrees(b, test, outcome));
	return filter_cond__or(b, in_mode(b, FILTER_MODE_KERNEL, kernel),
			       in_mode(b, FILTER_MODE_USER, filter_cond__or(b, exe, mapped)));
}

/* A set of cgroups holds if any of them does, and fails only if all do. */
static struct filter_cond *in_cgroups(struct filter_builder *b, const struct filter_test *test,
				      bool outcome)
{
	struct filter_terms terms = {};

	for (const struct filter_area *a = test->areas; a < test->areas + test->nr_areas; a++) {
		struct filter_operand id = whole(FILTER_SRC_CGROUP);

		if (a->base == FILTER_AREA_ANCESTOR) {
			id.source = FILTER_SRC_ANCESTOR;
			id.offset = a->stamp * sizeof(uint64_t);
		}
		filter_terms__add(b, &terms, in_copy(b, id, &a->where[outcome]));
	}
	return filter_cond__join(b, outcome ? FILTER_COND_OR : FILTER_COND_AND, &terms);
}

struct filter_cond *filter_cond__from_areas(struct filter_builder *b,
					    const struct filter_test *test, bool outcome)
{
	if (filter_field__has_ranges(test->field))
		return in_location(b, test, outcome);
	return test->nr_areas ? in_cgroups(b, test, outcome) : filter_cond__constant(b, false);
}
