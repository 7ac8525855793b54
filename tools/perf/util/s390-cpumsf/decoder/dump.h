/* SPDX-License-Identifier: GPL-2.0 */
/* The text that 'perf report -D' shows for a page. People's scripts parse it. */
#ifndef __PERF_CPUMSF_DUMP_H
#define __PERF_CPUMSF_DUMP_H

#include "page.h"

#define CPUMSF_DUMP_MAX_COLOR	16

/* Room for the text of any page: no pair, and no trailer, needs more than 256 bytes. */
#define CPUMSF_DUMP_SIZE	((CPUMSF_MAX_ENTRIES + 1) * (256 + 4 * CPUMSF_DUMP_MAX_COLOR))

/* What goes before and after each entry: at most CPUMSF_DUMP_MAX_COLOR bytes each. */
struct cpumsf_colors {
	const char *on;
	const char *off;
};

/*
 * Write the lines for a page that lies at @offset in its record, or the one
 * line for its @damage, to @text. Return their end; they get no NUL.
 */
char *cpumsf_dump_page(char *text, const struct cpumsf_page *page, enum cpumsf_damage damage,
		       uint64_t offset, const struct cpumsf_colors *colors);

#endif /* __PERF_CPUMSF_DUMP_H */
