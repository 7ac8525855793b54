/* SPDX-License-Identifier: GPL-2.0 */
/* A field is the bits of a word under a mask, which may have gaps. */
#ifndef __PERF_FILTER_BITS_H
#define __PERF_FILTER_BITS_H

#include <stdint.h>

#define FILTER_ARRAY_SIZE(array)	((int)(sizeof(array) / sizeof(*(array))))

/* @nr bits from bit @first up. */
#define FILTER_BITS(first, nr)		(UINT64_MAX >> (64 - (nr)) << (first))

/* The bits of @word under @mask, moved together. */
static inline uint64_t filter_bits__gather(uint64_t word, uint64_t mask)
{
	int shift = __builtin_ctzll(mask);
	uint64_t value = 0;

	if (!((mask >> shift) & ((mask >> shift) + 1)))
		return (word & mask) >> shift;

	for (int i = 0; mask; mask &= mask - 1, i++)
		value |= (word >> __builtin_ctzll(mask) & 1) << i;
	return value;
}

/* The opposite: the low bits of @value, spread out under @mask. It keeps values in order. */
static inline uint64_t filter_bits__scatter(uint64_t value, uint64_t mask)
{
	uint64_t word = 0;

	for (; mask && value; mask &= mask - 1, value >>= 1)
		word |= (value & 1) << __builtin_ctzll(mask);
	return word;
}

/* The largest value that fits under @mask. */
static inline uint64_t filter_bits__max(uint64_t mask)
{
	return FILTER_BITS(0, __builtin_popcountll(mask));
}

#endif /* __PERF_FILTER_BITS_H */
