/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the code of inlined functions, source files and lines in a file's DWARF. */
#ifndef __PERF_SAMPLE_FILTER_DEBUG_INFO_H
#define __PERF_SAMPLE_FILTER_DEBUG_INFO_H

#include <linux/compiler.h>

#include "symbols.h"

struct map;

#ifdef HAVE_LIBDW_SUPPORT
/*
 * Add to @matches the ranges of wanted->inlines and ->sources in the file of @map, whose
 * symbols have been read, and note in those what comes closest. The ranges are measured
 * as its symbols are. Without memory it leaves too little, and arena->failed says so.
 */
void debug_info__search(struct wanted_symbols *wanted, struct map *map,
			struct symbol_matches *matches, struct filter_arena *arena);
#else
/* A filter that would need it is refused. */
static inline void debug_info__search(struct wanted_symbols *wanted __maybe_unused,
				      struct map *map __maybe_unused,
				      struct symbol_matches *matches __maybe_unused,
				      struct filter_arena *arena __maybe_unused)
{
}
#endif

#endif /* __PERF_SAMPLE_FILTER_DEBUG_INFO_H */
