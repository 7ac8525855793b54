/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bounds-checked reader of big-endian bytes, which need no alignment.
 * Past the end it reads zeros and latches @overrun.
 */
#ifndef __PERF_CPUMSF_CURSOR_H
#define __PERF_CPUMSF_CURSOR_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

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

static inline void cpumsf_cursor__read(struct cpumsf_cursor *cur, void *to, size_t size)
{
	if (cur->size < size || cur->pos > cur->size - size) {
		cur->overrun = true;
		memset(to, 0, size);
		return;
	}
	memcpy(to, cur->bytes + cur->pos, size);
	cur->pos += size;
}

static inline uint32_t cpumsf_cursor__u32(struct cpumsf_cursor *cur)
{
	uint32_t word;

	cpumsf_cursor__read(cur, &word, sizeof(word));
	return be32toh(word);
}

static inline uint64_t cpumsf_cursor__u64(struct cpumsf_cursor *cur)
{
	uint64_t word;

	cpumsf_cursor__read(cur, &word, sizeof(word));
	return be64toh(word);
}

/* Bits @first to @last of @word as IBM numbers them: bit 0 is the top one. */
static inline unsigned int cpumsf_bits(uint64_t word, unsigned int first, unsigned int last)
{
	return word << first >> (63 - last + first);
}

#endif /* __PERF_CPUMSF_CURSOR_H */
