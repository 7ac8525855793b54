/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Globs, in which '*' stands for any bytes and '?' for one, matched without
 * backtracking by the shift-and method.
 *
 * Leave the stars out, and number the characters of the glob from 0. Bit i of a
 * state word says that the first i characters can match the text so far, so
 * matching starts with bit 0. For each byte of text, bit i moves up if character i
 * matches the byte, and also stays if a star comes before character i. The text
 * matches if the bit after the last character is set at its end.
 *
 * The evaluator and the pinned program call filter_glob__step(), so this file may
 * use nothing of libc. backend/ebpf-glob.c emits the same step as instructions.
 */
#ifndef __PERF_FILTER_GLOB_H
#define __PERF_FILTER_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The characters, stars aside, that one state word can follow. */
#define FILTER_MAX_GLOB		63
#define FILTER_GLOB_START	1

/* Its layout is part of the pinned interface. */
struct filter_glob {
	/*
	 * The characters that match a byte with these high four bits, and with these low
	 * four. ANDed, they do the work of a table of 256 words in an eighth of its size.
	 */
	uint64_t high[16];
	uint64_t low[16];
	uint64_t stars;		/* the bits that stay */
	uint64_t end;		/* the bit after the last character */
};

static inline uint64_t filter_glob__step(const struct filter_glob *glob, uint64_t state, uint8_t c)
{
	return (state & glob->high[c >> 4] & glob->low[c & 15]) << 1 | (state & glob->stars);
}

/* Compile up to FILTER_MAX_GLOB characters of @pattern. Returns what is left of it. */
const char *filter_glob__compile(struct filter_glob *glob, const char *pattern);

/* A glob of any length: each piece starts where the one before it has reached its end. */
struct filter_long_glob {
	int nr_pieces;
	struct filter_glob pieces[];
};

struct filter_arena;

/* NULL without memory. @pattern is no longer than FILTER_MAX_TEXT. */
const struct filter_long_glob *filter_long_glob__new(const char *pattern,
						     struct filter_arena *arena);
bool filter_long_glob__match(const struct filter_long_glob *glob, const char *text, size_t len);

#endif /* __PERF_FILTER_GLOB_H */
