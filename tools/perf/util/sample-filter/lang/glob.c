// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "filter.h"
#include "glob.h"

#define MAX_PIECES	(FILTER_MAX_TEXT / FILTER_MAX_GLOB + 1)

const char *filter_glob__compile(struct filter_glob *glob, const char *pattern)
{
	memset(glob, 0, sizeof(*glob));
	glob->end = FILTER_GLOB_START;

	for (; *pattern; pattern++) {
		uint8_t c = *pattern;

		if (c == '*') {
			glob->stars |= glob->end;
			continue;
		}
		if (glob->end >> FILTER_MAX_GLOB)
			break;

		for (int half = 0; half < 16; half++) {
			if (c == '?' || half == c >> 4)
				glob->high[half] |= glob->end;
			if (c == '?' || half == (c & 15))
				glob->low[half] |= glob->end;
		}
		glob->end <<= 1;
	}
	return pattern;
}

const struct filter_long_glob *filter_long_glob__new(const char *pattern,
						     struct filter_arena *arena)
{
	size_t room = strlen(pattern) / FILTER_MAX_GLOB + 1;
	struct filter_long_glob *glob;

	glob = filter_arena__alloc(arena, 1, sizeof(*glob) + room * sizeof(*glob->pieces));
	if (!glob)
		return NULL;

	do
		pattern = filter_glob__compile(&glob->pieces[glob->nr_pieces++], pattern);
	while (*pattern);
	return glob;
}

/* The usual case, with its state in a register. */
static bool match_one_piece(const struct filter_glob *glob, const char *text, size_t len)
{
	uint64_t state = FILTER_GLOB_START;

	for (size_t at = 0; at < len && state; at++)
		state = filter_glob__step(glob, state, text[at]);
	return state & glob->end;
}

bool filter_long_glob__match(const struct filter_long_glob *glob, const char *text, size_t len)
{
	const struct filter_glob *pieces = glob->pieces;
	int last = glob->nr_pieces - 1;
	uint64_t states[MAX_PIECES];

	if (!last)
		return match_one_piece(pieces, text, len);

	memset(states, 0, glob->nr_pieces * sizeof(*states));
	states[0] = FILTER_GLOB_START;
	for (size_t at = 0; at < len; at++) {
		for (int i = 0; i <= last; i++) {
			states[i] = filter_glob__step(&pieces[i], states[i], text[at]);
			if (i && (states[i - 1] & pieces[i - 1].end))
				states[i] |= FILTER_GLOB_START;
		}
	}
	return states[last] & pieces[last].end;
}
