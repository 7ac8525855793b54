/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ruling a symbol out without demangling it or making its spellings.
 *
 * The clue of a name or a glob is a run of letters in it, such as "Scavenge" in
 * "v8::*Scavenge*". Every spelling that matches has that run. Mangling keeps identifiers
 * as they are, so the name in the symbol table has it too, with two exceptions: the run
 * may be one that the demangler supplies, like "allocator", or the name may be escaped.
 */
#ifndef __PERF_FILTER_CLUES_H
#define __PERF_FILTER_CLUES_H

#include <stdbool.h>

#define FILTER_MAX_CLUES	16
#define FILTER_CLUE_SIZE	32

/* Those of several names. It has none when zeroed, and then rules out every symbol. */
struct filter_clues {
	char at[FILTER_MAX_CLUES][FILTER_CLUE_SIZE];
	int nr;
	bool incomplete;	/* a name has no letters, or there are too many */
	bool from_demangler;	/* a clue may show only once a symbol is demangled */
};

/* @text is a name or a glob. */
void filter_clues__add(struct filter_clues *clues, const char *text);

/* These return false only if none of the names can match. */
/* For any spelling of @name as it stands */
bool filter_clues__allow(const struct filter_clues *clues, const char *name);
/* For those of its demangled form too */
bool filter_clues__allow_mangled(const struct filter_clues *clues, const char *name);

#endif /* __PERF_FILTER_CLUES_H */
