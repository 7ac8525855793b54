/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading only those symbols of a file that a filter may name. Demangling and sorting all
 * of them would delay a recording by up to a second, and a filter wants a few.
 *
 * perf's own loaders still do the reading, so the symbols that are read have the names
 * and extents that they have in perf report. The loaders ask here what to leave out.
 */
#ifndef __PERF_SAMPLE_FILTER_SELECTION_H
#define __PERF_SAMPLE_FILTER_SELECTION_H

#include <stdbool.h>
#include <linux/types.h>

struct dso;
struct map;
struct symsrc;
struct wanted_symbols;

/*
 * map__load(), for a @map whose dso is good for nothing but a search for @wanted.
 * Returns true if symbols have been left out: of the kernel's, it is all or none.
 */
bool map__load_selected(struct map *map, const struct wanted_symbols *wanted);

/*
 * Returns a new dso with those symbols of @dso, which is a user's file and stays as it is.
 * NULL if it has none, or if all would have to be read.
 */
struct dso *dso__select(struct dso *dso, const struct wanted_symbols *wanted);

/* For the loaders. Outside that call, these leave nothing out. */
void symbol_selection__choose(struct dso *dso, struct symsrc *symbols, struct symsrc *runtime);
bool symbol_selection__omits(u64 st_value);
bool symbol_selection__omits_kallsyms(const char *filename);

#endif /* __PERF_SAMPLE_FILTER_SELECTION_H */
