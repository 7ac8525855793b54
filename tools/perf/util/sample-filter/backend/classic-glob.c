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

struct matcher {
	struct classic_program *p;
	enum filter_source source;
	int size;		/* of the string, whose last byte is always zero */
	int no;
};

/* Go to @is if the byte at @at is @c, to @ended if it is zero, and else to @is_not. */
static int test_byte(const struct matcher *m, int at, char c, int is, int is_not, int ended)
{
	const struct filter_operand word = { m->source, at & ~7, 8, UINT64_MAX };
	int shift = 8 * (m->p->big_endian ? 7 - at % 8 : at % 8);
	uint32_t mask = 0xffU << shift % 32;
	struct classic_code *code = &m->p->code;
	int label;

	if (c == '?') {
		label = classic_code__jump(code, BPF_JSET, mask, is, ended);
	} else {
		label = classic_code__jump(code, BPF_JEQ, 0, ended, is_not);
		label = classic_code__jump(code, BPF_JEQ, (c & 0xffU) << shift % 32, is, label);
		label = classic_code__run(code, label, CLASSIC_ALU(BPF_AND, mask));
	}
	return classic_fetch__half(m->p, &word, shift >= 32, label);
}

/* Try the @len characters at @piece against the text from @at. */
static int try_piece(const struct matcher *m, const char *piece, int len, int at, int matched,
		     int failed)
{
	/* The last piece must end the text, unless a star follows it. */
	if (!piece[len])
		matched = test_byte(m, at + len, '?', failed, failed, matched);

	/* Where the text ends, no later place can match either. */
	for (int i = len - 1; i >= 0; i--)
		matched = test_byte(m, at + i, piece[i], matched, failed, i ? failed : m->no);
	return matched;
}

int classic_glob__emit(struct classic_program *p, enum filter_source source, const char *glob,
		       int yes, int no)
{
	const struct matcher m = { p, source, filter_sources[source].size, no };
	/* For each place in the text: the code that matches the rest of the glob from there. */
	int rest[FILTER_NAME_SIZE];
	int end = strlen(glob);

	for (int at = 0; at < m.size; at++)
		rest[at] = yes;

	while (end >= 0) {
		int start = end, len, failed = no, tries[FILTER_NAME_SIZE];

		while (start && glob[start - 1] != '*')
			start--;
		len = end - start;

		/* Only the first piece has no star before it, and so one place. */
		for (int at = start ? m.size - 1 : 0; len && at >= 0; at--) {
			if (at + len < m.size)
				failed = try_piece(&m, glob + start, len, at, rest[at + len], failed);
			tries[at] = failed;
		}
		if (len)
			memcpy(rest, tries, (start ? m.size : 1) * sizeof(*rest));
		end = start - 1;
	}
	return rest[0];
}
