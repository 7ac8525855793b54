/* SPDX-License-Identifier: GPL-2.0 */
/* Finding, among the symbols of a file, those that a filter names in any spelling. */
#ifndef __PERF_SAMPLE_FILTER_SYMBOLS_H
#define __PERF_SAMPLE_FILTER_SYMBOLS_H

#include "util/sample-filter/lang/clues.h"
#include "util/sample-filter/lang/filter.h"
#include "util/sample-filter/plan/ranges.h"

struct dso;
struct hashmap;

/* The name that is nearest to a misspelt one. Set @word and zero the rest. */
struct nearest_name {
	const char *word;
	char name[128];		/* "" while nothing is near enough */
	int distance;
};

/* One reading of a value: all of it as a symbol's name, or as FILE:SYMBOL. */
struct wanted_name {
	const char *text;
	size_t len;
	const struct filter_long_glob *glob;
	const struct filter_test *test;
	const struct filter_value *value;
	bool in_file;			/* only in a file that value->file names */
	struct wanted_name *next_glob;
};

/* A value that is looked for in debug info too, and what has come closest to it there. */
struct wanted_in_debug_info {
	struct wanted_in_debug_info *next;
	struct wanted_name name;
	struct nearest_name nearest;	/* a function, or the base name of a source file */
	bool has_file;			/* its source file has been seen */
	int nearest_line;		/* there, of those that have code; or 0 */
};

/* Empty when zeroed. One pass over a file's symbols serves thousands of names. */
struct wanted_symbols {
	struct hashmap *exact;
	bool initials[256];		/* of those */
	struct wanted_name *globs;
	struct filter_clues clues;	/* of both */
	struct wanted_in_debug_info *inlines, *sources;
};

struct symbol_match {
	const struct wanted_name *wanted;
	struct filter_range range;	/* as the dso measures it */
	bool no_variants;		/* an indirect function, whose variants have no names */
};

struct symbol_matches {
	struct symbol_match *at;
	int nr;
	bool no_debug_info;		/* it was wanted */
};

/* Without memory these leave too little, and arena->failed says so. */
void wanted_symbols__add(struct wanted_symbols *wanted, const struct filter_test *test,
			 struct filter_arena *arena);
struct symbol_matches wanted_symbols__find(const struct wanted_symbols *wanted, struct dso *dso,
					   struct filter_arena *arena);
/* False only if no value names a symbol that has @name, as its own or as an alias. */
bool wanted_symbols__may_name(const struct wanted_symbols *wanted, const char *name);
/* The values of 'inline' that name a function, as matches without a range. */
struct symbol_matches wanted_symbols__find_inline(const struct wanted_symbols *wanted,
						  const char *name, const char *demangled,
						  struct filter_arena *arena);
void symbol_matches__add(struct symbol_matches *matches, const struct wanted_name *wanted,
			 struct filter_range range, struct filter_arena *arena);
bool symbol_matches__have(const struct symbol_matches *matches, const struct filter_value *value);
void wanted_symbols__exit(struct wanted_symbols *wanted);

/* NULL if @value is not looked for there. */
const struct wanted_in_debug_info *
wanted_symbols__in_debug_info(const struct wanted_symbols *wanted,
			      const struct filter_value *value);

/* Is @value written "*:NAME", for a symbol in any file, even one that is yet to come? */
bool filter_value__is_anywhere(const struct filter_value *value);

void nearest_name__consider(struct nearest_name *nearest, const char *text, size_t len);
/* Each spelling of each symbol that a test of @type can match. */
void nearest_name__consider_symbols(struct nearest_name *nearest, struct dso *dso,
				    enum filter_type type);
/* The same for those of the running kernel. */
void nearest_name__consider_kallsyms(struct nearest_name *nearest, enum filter_type type);

#endif /* __PERF_SAMPLE_FILTER_SYMBOLS_H */
