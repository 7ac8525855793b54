// SPDX-License-Identifier: GPL-2.0
#include "cpumsf-pages.h"

#include <stdio.h>
#include <string.h>

#include "s390-cpumsf/decoder/dump.h"
#include "s390-cpumsf/decoder/entry.h"

void put_be(uint8_t *at, size_t size, uint64_t value)
{
	for (; size--; value >>= 8)
		at[size] = value;
}

void set_entry(uint8_t *page, unsigned int diag_size, unsigned int index, uint64_t bits)
{
	put_be(page + index * (32 + diag_size), 8, 1ULL << 48 | bits);
}

void make_page(uint8_t *page, unsigned int diag_size, uint64_t ns)
{
	uint8_t *trailer = page + 4032;

	memset(page, 0, 4096);
	for (unsigned int i = 0; i < 4032 / (32 + diag_size); i++) {
		uint8_t *entry = page + i * (32 + diag_size);

		set_entry(page, diag_size, i, ENTRY_HOST);
		put_be(entry + 8, 8, i);
		put_be(entry + 24, 8, IBM_BIT(0) | (100 + i));
		put_be(entry + 32, 2, 0x8005);
	}
	put_be(trailer, 8, IBM_BIT(0) | IBM_BIT(2) | 32 << 16 | diag_size);
	put_be(trailer + 17, 8, TEST_BOOT_TOD + ns / 125 * 512 + (ns % 125 * 512 + 124) / 125);
	put_be(trailer + 48, 8, IBM_BIT(0));
	put_be(trailer + 56, 8, TEST_BOOT_TOD);
}

static char *print_pair(char *p, const struct cpumsf_page *page, unsigned int i,
			unsigned long long at)
{
	struct cpumsf_diag diag = cpumsf_page__diag(page, i);
	struct cpumsf_basic b;

	cpumsf_page__basic(page, i, &b);
	p += sprintf(p, "<    [%#08llx] Basic   Def:%04x Inst:%#04x ", at, b.format, b.unique);
	p += sprintf(p, "%c%c%c%c", " T"[b.translation], " W"[b.wait], " P"[b.problem_state],
		     " I"[b.invalid]);
	p += sprintf(p, " AS:%d ASN:%#04x IA:%#018lx\n", b.address_space, b.asn, b.address);
	p += sprintf(p, "\t\tCL:%d HPP:%#018lx GPP:%#018lx\n>", b.level, b.host_parameter,
		     b.guest_parameter);
	return p + sprintf(p, "<    [%#08llx] Diag    Def:%04x %c\n>", at + 32, diag.format,
			   " I"[diag.invalid]);
}

bool dump_matches_printf(const struct cpumsf_page *page, uint64_t offset)
{
	static char ours[CPUMSF_DUMP_SIZE], theirs[CPUMSF_DUMP_SIZE];
	const struct cpumsf_trailer *t = &page->trailer;
	const struct cpumsf_colors colors = { "<", ">" };
	char *p = theirs;

	for (unsigned int i = 0; i < page->nr_entries; i++)
		p = print_pair(p, page, i, offset + i * (32 + t->diag_size));
	p += sprintf(p, "<    [%#08lx] Trailer %c%c%c", offset + 4032, " F"[t->full],
		     " A"[t->alert], " T"[t->extended_clock]);
	p += sprintf(p, " bsdes:%d dsdes:%d Overflow:%ld Time:%#lx\n", t->basic_size, t->diag_size,
		     t->overflow, t->tod);
	sprintf(p, "\t\tC:%d TOD:%#lx\n>", t->has_base, t->base);

	*cpumsf_dump_page(ours, page, CPUMSF_INTACT, offset, &colors) = '\0';
	return !strcmp(ours, theirs);
}
