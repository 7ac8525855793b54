// SPDX-License-Identifier: GPL-2.0
#include "page.h"

#include <stdlib.h>
#include <string.h>

#include "entry.h"

#define BASIC_FORMAT		0x0001
#define FIRST_DIAG_FORMAT	0x8001
#define TRAILER_CLOCK		(CPUMSF_TRAILER_OFFSET + 16)
#define TRAILER_BASE		(CPUMSF_TRAILER_OFFSET + 48)

/* The machines that may leave the entry sizes out of the trailer. */
static const struct old_machine {
	int types[2];
	uint16_t diag_size;
} old_machines[] = {
	{ { 2097, 2098 }, 64 },		/* z10 */
	{ { 2817, 2818 }, 74 },		/* z196 */
	{ { 2827, 2828 }, 85 },		/* zEC12 */
	{ { 2964, 2965 }, 112 },	/* z13 */
	{ { 0, 0 }, 0 },
};

int cpumsf_machine_type(const char *cpuid)
{
	/* If a recording has no CPUID, perf supplies this machine's, which need not be IBM's. */
	long type = cpuid && !strncmp(cpuid, "IBM,", 4) ? strtol(cpuid + 4, NULL, 10) : 0;

	return type > 0 && type <= UINT16_MAX ? type : CPUMSF_NO_MACHINE;
}

static bool read_trailer(struct cpumsf_trailer *trailer, const uint8_t *bytes, size_t size)
{
	struct cpumsf_cursor cur = cpumsf_cursor__at(bytes, size, CPUMSF_TRAILER_OFFSET);
	uint64_t word = cpumsf_cursor__u64(&cur);

	trailer->full = cpumsf_bits(word, 0, 0);
	trailer->alert = cpumsf_bits(word, 1, 1);
	trailer->extended_clock = cpumsf_bits(word, 2, 2);
	trailer->basic_size = cpumsf_bits(word, 32, 47);
	trailer->diag_size = cpumsf_bits(word, 48, 63);
	trailer->overflow = cpumsf_cursor__u64(&cur);

	/* The extended format starts with a byte that counts epochs. */
	cur.pos = TRAILER_CLOCK + trailer->extended_clock;
	trailer->tod = cpumsf_cursor__u64(&cur);

	cur.pos = TRAILER_BASE;
	trailer->has_base = cpumsf_bits(cpumsf_cursor__u64(&cur), 0, 0);
	trailer->base = cpumsf_cursor__u64(&cur);
	return !cur.overrun;
}

static enum cpumsf_damage check_entries(struct cpumsf_page *page)
{
	const struct cpumsf_trailer *trailer = &page->trailer;

	if (trailer->basic_size != CPUMSF_BASIC_SIZE || trailer->diag_size < CPUMSF_MIN_DIAG_SIZE)
		return CPUMSF_BAD_SIZES;

	page->nr_entries = CPUMSF_TRAILER_OFFSET / (CPUMSF_BASIC_SIZE + trailer->diag_size);
	if (!page->nr_entries)
		return CPUMSF_BAD_SIZES;

	for (unsigned int i = 0; i < page->nr_entries; i++) {
		struct cpumsf_cursor cur = cpumsf_page__entry(page, i, 0);

		if (cpumsf_cursor__u32(&cur) >> 16 != BASIC_FORMAT)
			return CPUMSF_BAD_BASIC_FORMAT;
		if (cpumsf_page__diag(page, i).format < FIRST_DIAG_FORMAT)
			return CPUMSF_BAD_DIAG_FORMAT;
	}
	return CPUMSF_INTACT;
}

/*
 * The trailer has no entry sizes, so take them from the machine type. A
 * truncated file has lost its type; then try each old machine's sizes until all
 * format codes are valid.
 */
static enum cpumsf_damage check_old_entries(struct cpumsf_page *page, int type)
{
	for (const struct old_machine *old = old_machines; old->diag_size; old++) {
		page->trailer.basic_size = CPUMSF_BASIC_SIZE;
		page->trailer.diag_size = old->diag_size;

		if (type == old->types[0] || type == old->types[1])
			return check_entries(page);
		if (type == CPUMSF_NO_MACHINE && check_entries(page) == CPUMSF_INTACT)
			return CPUMSF_INTACT;
	}
	return CPUMSF_BAD_SIZES;
}

enum cpumsf_damage cpumsf_page__parse(struct cpumsf_page *page, const uint8_t *bytes, size_t size,
				      int machine_type)
{
	page->bytes = bytes;
	page->nr_entries = 0;

	if (!read_trailer(&page->trailer, bytes, size))
		return CPUMSF_PARTIAL_PAGE;
	if (!page->trailer.basic_size && !page->trailer.diag_size)
		return check_old_entries(page, machine_type);
	return check_entries(page);
}

/* Each starts with its format code, which stays, and has I as the last bit of its first word. */
static void clear_part(uint8_t *bytes, size_t size)
{
	memset(bytes + 2, 0, size - 2);
	bytes[3] = 1;
}

void cpumsf_entry__clear(uint8_t *bytes, size_t size)
{
	clear_part(bytes, CPUMSF_BASIC_SIZE);
	clear_part(bytes + CPUMSF_BASIC_SIZE, size - CPUMSF_BASIC_SIZE);
}

const char *cpumsf_damage__describe(enum cpumsf_damage damage)
{
	static const char * const text[] = {
		[CPUMSF_INTACT]		  = "no damage",
		[CPUMSF_PARTIAL_PAGE]	  = "record ends inside it",
		[CPUMSF_BAD_SIZES]	  = "impossible entry sizes",
		[CPUMSF_BAD_BASIC_FORMAT] = "wrong basic format code",
		[CPUMSF_BAD_DIAG_FORMAT]  = "wrong diag format code",
		[CPUMSF_TOO_EARLY]	  = "time is too early",
		[CPUMSF_TOO_LATE]	  = "time is too late",
	};

	return text[damage];
}
