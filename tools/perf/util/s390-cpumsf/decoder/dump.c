// SPDX-License-Identifier: GPL-2.0
/*
 * The dump is formatted by hand: it is about as big as the recording, and
 * printf() would take nine tenths of the time. Each put_*() function returns
 * the end of what it wrote.
 */
#include "dump.h"

#include <endian.h>
#include <string.h>

#include "entry.h"

#define put_literal(p, text)	put_bytes(p, text, sizeof(text) - 1)

static inline char *put_bytes(char *p, const void *bytes, size_t size)
{
	memcpy(p, bytes, size);
	return p + size;
}

static inline char *put_string(char *p, const char *text)
{
	while (*text)
		*p++ = *text++;
	return p;
}

static inline char *put_flag(char *p, bool set, char letter)
{
	*p = set ? letter : ' ';
	return p + 1;
}

/*
 * Write the last @digits (1 to 8) hex digits of @value, converting all at once:
 * spread the nibbles over the bytes of a word, add '0' to each, and add the gap
 * up to 'a' to those above 9. This always stores 8 bytes.
 */
static inline char *put_digits(char *p, uint32_t value, unsigned int digits)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t x = value << (32 - 4 * digits);

	x = (x | x << 16) & 0x0000ffff0000ffff;
	x = (x | x << 8) & 0x00ff00ff00ff00ff;
	x = (x | x << 4) & 0xf * ones;
	x += '0' * ones + ((x + 6 * ones) >> 4 & ones) * ('a' - '0' - 10);
	x = htobe64(x);
	memcpy(p, &x, sizeof(x));
	return p + digits;
}

/* "%#0*llx" with a @width of 3 to 18. As with printf(), zero gets no "0x". */
static inline char *put_hex(char *p, uint64_t value, unsigned int width)
{
	unsigned int digits = (67 - __builtin_clzll(value | 1)) / 4;

	if (digits < width - 2)
		digits = width - 2;

	*p++ = '0';
	*p++ = value ? 'x' : '0';
	if (digits <= 8)
		return put_digits(p, value, digits);
	return put_digits(put_digits(p, value >> 32, digits - 8), value, 8);
}

static inline char *put_start(char *p, uint64_t offset, const struct cpumsf_colors *colors)
{
	p = put_string(p, colors->on);
	p = put_literal(p, "    [");
	/* The usual case has a constant length, which saves working out each later address. */
	p = offset && offset >> 24 == 0 ? put_digits(put_literal(p, "0x"), offset, 6) :
					  put_hex(p, offset, 8);
	return put_literal(p, "] ");
}

static inline char *put_end(char *p, const struct cpumsf_colors *colors)
{
	return put_string(put_literal(p, "\n"), colors->off);
}

/* The compiler turns this into a few vector instructions. */
static inline void hex_of_basic(char *restrict hex, const uint8_t *restrict bytes)
{
	for (int i = 0; i < CPUMSF_BASIC_SIZE; i++) {
		uint8_t high = bytes[i] >> 4, low = bytes[i] & 0xf;

		hex[2 * i] = high + (high > 9 ? 'a' - 10 : '0');
		hex[2 * i + 1] = low + (low > 9 ? 'a' - 10 : '0');
	}
}

/* As put_hex(), for a @value whose @digits are at @hex. This always stores @room of them. */
static inline char *put_field(char *p, uint64_t value, const char *hex, size_t digits, size_t room)
{
	*p++ = '0';
	*p++ = value ? 'x' : '0';
	memcpy(p, hex, room);
	return p + digits;
}

/* The entry is big-endian, so the digits of its @bytes are in the order of their fields'. */
static inline char *put_basic(char *p, const struct cpumsf_basic *basic, const uint8_t *bytes)
{
	enum { FORMAT = 0, UNIQUE = 5, ASN_END = 16, ADDRESS = 16, GUEST = 32, HOST = 48 };
	size_t asn_digits = 2 + (basic->asn > 0xff) + (basic->asn > 0xfff);
	char hex[2 * CPUMSF_BASIC_SIZE];

	hex_of_basic(hex, bytes);
	p = put_bytes(put_literal(p, "Basic   Def:"), hex + FORMAT, 4);
	p = put_literal(p, " Inst:0");
	*p++ = basic->unique ? 'x' : '0';
	*p++ = '0';
	*p++ = hex[UNIQUE];
	p = put_flag(put_literal(p, " "), basic->translation, 'T');
	p = put_flag(p, basic->wait, 'W');
	p = put_flag(p, basic->problem_state, 'P');
	p = put_flag(p, basic->invalid, 'I');
	p = put_literal(p, " AS:");
	*p++ = '0' + basic->address_space;
	p = put_literal(p, " ASN:");
	p = put_field(p, basic->asn, hex + ASN_END - asn_digits, asn_digits, 4);
	p = put_field(put_literal(p, " IA:"), basic->address, hex + ADDRESS, 16, 16);
	p = put_literal(p, "\n\t\tCL:");
	*p++ = '0' + basic->level;
	p = put_field(put_literal(p, " HPP:"), basic->host_parameter, hex + HOST, 16, 16);
	return put_field(put_literal(p, " GPP:"), basic->guest_parameter, hex + GUEST, 16, 16);
}

static inline char *put_diag(char *p, struct cpumsf_diag diag)
{
	p = put_digits(put_literal(p, "Diag    Def:"), diag.format, 4);
	return put_flag(put_literal(p, " "), diag.invalid, 'I');
}

/* "%#llx" */
static char *put_bare_hex(char *p, uint64_t value)
{
	return value ? put_hex(p, value, 3) : put_literal(p, "0");
}

/* "%lld" */
static char *put_decimal(char *p, uint64_t value)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;

	if (value > INT64_MAX) {
		*p++ = '-';
		value = -value;
	}
	do {
		*--first = '0' + value % 10;
		value /= 10;
	} while (value);
	return put_bytes(p, first, end - first);
}

static char *put_trailer(char *p, const struct cpumsf_trailer *trailer)
{
	p = put_flag(put_literal(p, "Trailer "), trailer->full, 'F');
	p = put_flag(p, trailer->alert, 'A');
	p = put_flag(p, trailer->extended_clock, 'T');
	p = put_decimal(put_literal(p, " bsdes:"), trailer->basic_size);
	p = put_decimal(put_literal(p, " dsdes:"), trailer->diag_size);
	p = put_decimal(put_literal(p, " Overflow:"), trailer->overflow);
	p = put_bare_hex(put_literal(p, " Time:"), trailer->tod);
	p = put_decimal(put_literal(p, "\n\t\tC:"), trailer->has_base);
	return put_bare_hex(put_literal(p, " TOD:"), trailer->base);
}

/* @page is a copy, which the stores through @p cannot alias. */
static inline __attribute__((always_inline))
char *put_entries(char *p, struct cpumsf_page page, uint64_t offset,
		  const struct cpumsf_colors *colors)
{
	for (unsigned int i = 0; i < page.nr_entries; i++) {
		size_t at = cpumsf_page__entry_offset(&page, i);
		struct cpumsf_diag diag = cpumsf_page__diag(&page, i);
		struct cpumsf_basic basic;

		cpumsf_page__basic(&page, i, &basic);
		p = put_start(p, offset + at, colors);
		p = put_end(put_basic(p, &basic, page.bytes + at), colors);
		p = put_start(p, offset + at + CPUMSF_BASIC_SIZE, colors);
		p = put_end(put_diag(p, diag), colors);
	}
	return p;
}

char *cpumsf_dump_page(char *text, const struct cpumsf_page *page, enum cpumsf_damage damage,
		       uint64_t offset, const struct cpumsf_colors *colors)
{
	char *p = text;

	if (damage) {
		p = put_literal(put_start(p, offset, colors), "Skipped damaged page: ");
		return put_end(put_string(p, cpumsf_damage__describe(damage)), colors);
	}

	/* With constants, the loop for plain text has nothing of the colors left in it. */
	if (*colors->on || *colors->off)
		p = put_entries(p, *page, offset, colors);
	else
		p = put_entries(p, *page, offset, &(const struct cpumsf_colors){ "", "" });
	p = put_start(p, offset + CPUMSF_TRAILER_OFFSET, colors);
	return put_end(put_trailer(p, &page->trailer), colors);
}
