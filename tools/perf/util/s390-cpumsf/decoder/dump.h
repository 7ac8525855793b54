/* SPDX-License-Identifier: GPL-2.0 */
/* The text that 'perf report -D' shows for a page. People's scripts parse it. */
#ifndef __PERF_CPUMSF_DUMP_H
#define __PERF_CPUMSF_DUMP_H

#include "page.h"

#define CPUMSF_DUMP_MAX_COLOR	16

/* Room for any page's text: a pair of entries, or the trailer, needs at most 256 bytes. */
#define CPUMSF_DUMP_SIZE	((CPUMSF_MAX_ENTRIES + 1) * (256 + 4 * CPUMSF_DUMP_MAX_COLOR))

/* What goes before and after each entry: at most CPUMSF_DUMP_MAX_COLOR bytes each. */
struct cpumsf_colors {
	const char *on;
	const char *off;
};

/*
 * Write to @text the lines for a page that lies at @offset in its record, or
 * one line if it has @damage. Returns the end of the text, which is not
 * NUL-terminated.
 */
char *cpumsf_dump_page(char *text, const struct cpumsf_page *page, enum cpumsf_damage damage,
		       uint64_t offset, const struct cpumsf_colors *colors);

#endif /* __PERF_CPUMSF_DUMP_H */
