// SPDX-License-Identifier: GPL-2.0
/*
 * A glob in classic BPF, which has no loops and no tables.
 *
 * The stars cut a glob into pieces. Taking the leftmost place at which a piece matches
 * never spoils a later one, so each piece is tried at one place after another, with code
 * for every place, and a match goes on to the next piece for good.
 */
#include <string.h>

#include "classic-private.h"

/* A sample is kept if its file's name has this many bytes or more, which saves most of the code. */
#define LONGEST	64

struct matcher {
	struct classic_program *p;
	enum filter_source source;
};

/* Go to @is if the bits @mask of the four bytes that include the one at @at are @value. */
static int test_word(const struct matcher *m, int at, uint32_t mask, uint32_t value, int is,
		     int is_not)
{
	const struct filter_operand word = { m->source, at & ~7, 8, UINT64_MAX };
	struct classic_code *code = &m->p->code;
	int label = value ? classic_code__jump(code, BPF_JEQ, value, is, is_not) :
			    classic_code__jump(code, BPF_JSET, mask, is_not, is);

	if (value && mask != UINT32_MAX)
		label = classic_code__run(code, label, CLASSIC_ALU(BPF_AND, mask));
	return classic_fetch__half(m->p, &word, (at % 8 >= 4) != m->p->big_endian, label);
}

/* @byte as it lies in a word, if it is at @at in the text. */
static uint32_t in_place(const struct matcher *m, int at, uint8_t byte)
{
	return (uint32_t)byte << 8 * (m->p->big_endian ? 3 - at % 4 : at % 4);
}

static int test_end(const struct matcher *m, int at, int ended, int goes_on)
{
	return test_word(m, at, in_place(m, at, 0xff), 0, ended, goes_on);
}

/* Try the @len characters at @piece against the text from @at, a word at a time. */
static int try_piece(const struct matcher *m, const char *piece, int len, int at, int matched,
		     int failed)
{
	uint32_t mask = 0, value = 0;

	/* The last piece must end the text, unless a star follows it. */
	if (!piece[len])
		matched = test_end(m, at + len, matched, failed);
	/* Only zeros follow a zero, so any other '?' matches if what comes after it does. */
	if (piece[len - 1] == '?')
		matched = test_end(m, at + len - 1, failed, matched);

	for (int i = at + len - 1; i >= at; i--) {
		if (piece[i - at] != '?') {
			mask |= in_place(m, i, 0xff);
			value |= in_place(m, i, piece[i - at]);
		}
		if (mask && (i == at || i % 4 == 0)) {
			matched = test_word(m, i, mask, value, matched, failed);
			mask = 0;
			value = 0;
		}
	}
	return matched;
}

int classic_glob__emit(struct classic_program *p, enum filter_source source, const char *glob,
		       int yes, int no)
{
	const struct matcher m = { p, source };
	bool may_be_longer = filter_sources[source].size > LONGEST;
	/* The last of these bytes is zero. */
	int size = may_be_longer ? LONGEST : filter_sources[source].size, end = strlen(glob);
	/* For each place in the text: the code that matches the rest of the glob from there. */
	int rest[LONGEST];

	for (int at = 0; at < size; at++)
		rest[at] = yes;

	while (end >= 0) {
		int start = end, len, next = no, tries[LONGEST];

		while (start && glob[start - 1] != '*')
			start--;
		len = end - start;

		/* Only the first piece has no star before it, and so one place. */
		for (int at = start ? size - 1 : 0; len && at >= 0; at--) {
			if (at + len < size)
				next = try_piece(&m, glob + start, len, at, rest[at + len], next);
			if (at && at % 8 == 0)
				next = test_end(&m, at, no, next);
			tries[at] = next;
		}
		if (len)
			memcpy(rest, tries, (start ? size : 1) * sizeof(*rest));
		end = start - 1;
	}
	return may_be_longer ? test_end(&m, size - 1, rest[0], FILTER_KEEP) : rest[0];
}
