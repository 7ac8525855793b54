/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rule for variables in .bss.
 *
 * The part of a file's .bss that lies beyond the file's last page is mapped as
 * anonymous memory, right after it. So an address in an anonymous mapping is taken
 * as one in whatever is mapped just below, and its offset runs on past the file's end.
 *
 * The evaluator and the pinned program call filter_bss__below(), so this file may
 * use nothing of libc.
 */
#ifndef __PERF_FILTER_BSS_H
#define __PERF_FILTER_BSS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * How far into their anonymous mappings a filter's variables lie: from @start up to,
 * but not including, @end. With interrupts off the kernel allows one look-up of a
 * mapping, and a second leaves the sample undecided. So it looks below a mapping
 * only for these offsets, and not for every access to the heap.
 *
 * Zeros mean no variable. This is part of the pinned interface, for earlier versions
 * of perf; this one leaves the variables of libraries to the evaluator.
 */
struct filter_bss_reach {
	uint32_t start, end;
};

#define FILTER_BSS_NO_END	UINT32_MAX

/*
 * @address is in a mapping that starts at @start, or in none if that is 0. Returns
 * an address in the mapping whose .bss it may be, or 0.
 */
static inline uint64_t filter_bss__below(uint64_t address, uint64_t start, bool has_file,
					 struct filter_bss_reach reach)
{
	uint64_t offset = address - start;

	if (has_file || !start || offset < reach.start)
		return 0;
	return offset < reach.end || reach.end == FILTER_BSS_NO_END ? start - 1 : 0;
}

#endif /* __PERF_FILTER_BSS_H */
