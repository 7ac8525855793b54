/* SPDX-License-Identifier: GPL-2.0 */
/* Makes s390 sampling pages, and says with printf() what their dump is. */
#ifndef SUPPORT_CPUMSF_PAGES_H
#define SUPPORT_CPUMSF_PAGES_H

#include "s390-cpumsf/decoder/page.h"

#define TEST_BOOT_TOD	0xd9c15a3e77001234ULL

/* Bit @n of an entry's or a trailer's first word. */
#define IBM_BIT(n)	(1ULL << (63 - (n)))
#define ENTRY_WAIT	IBM_BIT(27)
#define ENTRY_USER	IBM_BIT(28)
#define ENTRY_INVALID	IBM_BIT(31)
#define ENTRY_GUEST	IBM_BIT(32)
#define ENTRY_HOST	IBM_BIT(33)
#define ENTRY_LIMITED	IBM_BIT(35)

void put_be(uint8_t *at, size_t size, uint64_t value);

/* A page that filled @ns after the boot. Entry i is the host's, at address i, of thread 100 + i. */
void make_page(uint8_t *page, unsigned int diag_size, uint64_t ns);

/* Replace the flags and the ASN of an entry. */
void set_entry(uint8_t *page, unsigned int diag_size, unsigned int index, uint64_t bits);

/* Whether the decoder's dump of a sound page is what printf() makes of it. */
bool dump_matches_printf(const struct cpumsf_page *page, uint64_t offset);

#endif /* SUPPORT_CPUMSF_PAGES_H */
