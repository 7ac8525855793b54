/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of a parsed page. These are inline, so that a caller pays for the fields it uses. */
#ifndef __PERF_CPUMSF_ENTRY_H
#define __PERF_CPUMSF_ENTRY_H

#include "cursor.h"
#include "page.h"

#define CPUMSF_LEVEL_HOST	1
#define CPUMSF_LEVEL_GUEST	2
#define CPUMSF_HOST_ASN		0xffff

static inline size_t cpumsf_page__entry_offset(const struct cpumsf_page *page, unsigned int index)
{
	return (size_t)index * (CPUMSF_BASIC_SIZE + page->trailer.diag_size);
}

static inline struct cpumsf_cursor cpumsf_page__entry(const struct cpumsf_page *page,
						      unsigned int index, size_t skip)
{
	return cpumsf_cursor__at(page->bytes, CPUMSF_TRAILER_OFFSET,
				 cpumsf_page__entry_offset(page, index) + skip);
}

static inline void cpumsf_page__basic(const struct cpumsf_page *page, unsigned int index,
				      struct cpumsf_basic *basic)
{
	struct cpumsf_cursor cur = cpumsf_page__entry(page, index, 0);
	uint64_t word = cpumsf_cursor__u64(&cur);

	basic->format = cpumsf_bits(word, 0, 15);
	basic->unique = cpumsf_bits(word, 20, 23);
	basic->translation = cpumsf_bits(word, 26, 26);
	basic->wait = cpumsf_bits(word, 27, 27);
	basic->problem_state = cpumsf_bits(word, 28, 28);
	basic->address_space = cpumsf_bits(word, 29, 30);
	basic->invalid = cpumsf_bits(word, 31, 31);
	basic->level = cpumsf_bits(word, 32, 33);
	basic->limited = cpumsf_bits(word, 35, 35);
	basic->asn = cpumsf_bits(word, 48, 63);
	basic->address = cpumsf_cursor__u64(&cur);
	basic->guest_parameter = cpumsf_cursor__u64(&cur);
	basic->host_parameter = cpumsf_cursor__u64(&cur);
}

static inline struct cpumsf_diag cpumsf_page__diag(const struct cpumsf_page *page,
						   unsigned int index)
{
	struct cpumsf_cursor cur = cpumsf_page__entry(page, index, CPUMSF_BASIC_SIZE);
	uint32_t word = cpumsf_cursor__u32(&cur);

	return (struct cpumsf_diag){ .format = word >> 16, .invalid = word & 1 };
}

static inline unsigned int cpumsf_basic__mode(const struct cpumsf_basic *basic)
{
	bool guest = basic->level == CPUMSF_LEVEL_GUEST;

	/* Old machines give no level; the driver makes the same guess. */
	if (!guest && basic->level != CPUMSF_LEVEL_HOST)
		guest = basic->guest_parameter || basic->asn != CPUMSF_HOST_ASN;

	return (guest ? CPUMSF_MODE_GUEST : 0) | (basic->problem_state ? CPUMSF_MODE_USER : 0);
}

#endif /* __PERF_CPUMSF_ENTRY_H */
