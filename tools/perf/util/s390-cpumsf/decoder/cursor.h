/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bounds-checked reader of big-endian bytes, which need no alignment.
 * Past the end it reads zeros and latches @overrun.
 */
#ifndef __PERF_CPUMSF_CURSOR_H
#define __PERF_CPUMSF_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cpumsf_cursor {
	const uint8_t *bytes;
	size_t size;
	size_t pos;
	bool overrun;
};

static inline struct cpumsf_cursor cpumsf_cursor__at(const uint8_t *bytes, size_t size, size_t pos)
{
	return (struct cpumsf_cursor){ .bytes = bytes, .size = size, .pos = pos };
}

static inline uint32_t cpumsf_cursor__u32(struct cpumsf_cursor *cur)
{
	const uint8_t *p;

	if (cur->pos > cur->size || cur->size - cur->pos < sizeof(uint32_t)) {
		cur->overrun = true;
		return 0;
	}
	p = cur->bytes + cur->pos;
	cur->pos += sizeof(uint32_t);
	return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}

static inline uint64_t cpumsf_cursor__u64(struct cpumsf_cursor *cur)
{
	uint64_t high = cpumsf_cursor__u32(cur);

	return high << 32 | cpumsf_cursor__u32(cur);
}

/* Bits @first to @last of @word as IBM numbers them: bit 0 is the top one. */
static inline unsigned int cpumsf_bits(uint64_t word, unsigned int first, unsigned int last)
{
	return word << first >> (63 - last + first);
}

#endif /* __PERF_CPUMSF_CURSOR_H */
