// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

/*
 * The TOD clock wraps in 2042. A time below the base is taken for a wrap if
 * that gives an uptime of less than about four years, and otherwise for damage.
 */
#define MAX_TOD_ACROSS_WRAP	(1ULL << 59)

/* How far, in ns, an unconfirmed page may raise the estimated boot time. */
#define MAX_WEAK_CORRECTION	100000000

uint64_t cpumsf_tod_to_ns(uint64_t tod)
{
	/* In two parts, as tod * 125 overflows 64 bits after 417 days. */
	return tod / 512 * 125 + tod % 512 * 125 / 512;
}

bool cpumsf_clock__page_time(struct cpumsf_clock *clock, const struct cpumsf_trailer *trailer,
			     uint64_t *time)
{
	uint64_t base = trailer->has_base ? trailer->base : clock->base;

	if (trailer->tod < base && trailer->tod - base > MAX_TOD_ACROSS_WRAP)
		return false;

	if (!clock->started) {
		clock->started = true;
		clock->floating = !trailer->has_base;
	}
	if (!trailer->has_base) {
		clock->base_missing = true;
	} else if (!clock->has_base) {
		clock->has_base = true;
		clock->base = base;
	}

	if (clock->floating || clock->boot)
		base = 0;
	*time = cpumsf_tod_to_ns(trailer->tod - base);
	return true;
}

void cpumsf_clock__observe(struct cpumsf_clock *clock, uint64_t filled, uint64_t seen,
			   bool has_successor)
{
	uint64_t *bound = has_successor ? &clock->boot_min : &clock->boot_min_weak;

	/* The page that was seen soonest after it filled gives the closest bound. */
	if (filled > seen && filled - seen > *bound)
		*bound = filled - seen;
}

void cpumsf_clock__settle(struct cpumsf_clock *clock, uint64_t first, uint64_t last, uint64_t now)
{
	uint64_t boot = clock->boot_min;

	if (!boot || clock->boot_min_weak - boot <= MAX_WEAK_CORRECTION)
		boot = clock->boot_min_weak;

	/* Without AUX records, align the last page with the last record. */
	if (!boot) {
		boot = last > now ? last - now : 0;
		if (boot > first)
			boot = first;
	}

	clock->boot = clock->has_base ? cpumsf_tod_to_ns(clock->base) : boot;
	clock->floating = false;
}
