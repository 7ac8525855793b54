/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One page of the s390 CPU-Measurement Sampling Facility (IBM SA23-2260):
 * pairs of a basic and a diagnostic entry, then a trailer.
 */
#ifndef __PERF_CPUMSF_PAGE_H
#define __PERF_CPUMSF_PAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CPUMSF_PAGE_SIZE	4096
#define CPUMSF_TRAILER_OFFSET	4032
#define CPUMSF_BASIC_SIZE	32
#define CPUMSF_MIN_DIAG_SIZE	4
#define CPUMSF_MAX_ENTRIES	(CPUMSF_TRAILER_OFFSET / (CPUMSF_BASIC_SIZE + CPUMSF_MIN_DIAG_SIZE))

/* The machine type of a recording that has no CPUID. */
#define CPUMSF_NO_MACHINE	(-1)

enum cpumsf_damage {
	CPUMSF_INTACT,
	CPUMSF_PARTIAL_PAGE,
	CPUMSF_BAD_SIZES,
	CPUMSF_BAD_BASIC_FORMAT,
	CPUMSF_BAD_DIAG_FORMAT,
	CPUMSF_TOO_EARLY,
	CPUMSF_TOO_LATE,
};

/* An entry's mode is the sum of these; 0 is the host's kernel. */
#define CPUMSF_MODE_USER	1
#define CPUMSF_MODE_GUEST	2
#define CPUMSF_NR_MODES		4

struct cpumsf_basic {
	uint64_t address;
	uint64_t guest_parameter;
	uint64_t host_parameter;
	uint16_t format;
	uint16_t asn;
	uint8_t unique;
	uint8_t address_space;
	uint8_t level;
	bool translation;
	bool wait;
	bool problem_state;
	bool invalid;
	bool limited;
};

struct cpumsf_diag {
	uint16_t format;
	bool invalid;
};

/* The sizes are the ones in use, also where an old machine stored zeros. */
struct cpumsf_trailer {
	uint64_t overflow;
	uint64_t tod;
	uint64_t base;
	uint16_t basic_size;
	uint16_t diag_size;
	bool full;
	bool alert;
	bool extended_clock;
	bool has_base;
};

struct cpumsf_page {
	const uint8_t *bytes;
	struct cpumsf_trailer trailer;
	unsigned int nr_entries;
};

/* The second field of a string like "IBM,2964,...", which may be NULL. */
int cpumsf_machine_type(const char *cpuid);

/* Parse a page and validate all but its time. @size is how much of it the record holds. */
enum cpumsf_damage cpumsf_page__parse(struct cpumsf_page *page, const uint8_t *bytes, size_t size,
				      int machine_type);

/* Clear the @size bytes of a basic and a diagnostic entry, and mark both as invalid. */
void cpumsf_entry__clear(uint8_t *bytes, size_t size);

const char *cpumsf_damage__describe(enum cpumsf_damage damage);

#endif /* __PERF_CPUMSF_PAGE_H */
