/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the TOD clock to perf's time, the nanoseconds since boot.
 *
 * Linux notes the TOD clock at boot, the base, in each trailer. Old kernels do
 * not. If a recording starts with such a page, its clock floats: pages are
 * timed from the TOD epoch, and the time of the boot is estimated afterwards.
 */
#ifndef __PERF_CPUMSF_CLOCK_H
#define __PERF_CPUMSF_CLOCK_H

#include "page.h"

struct cpumsf_clock {
	bool started;
	bool floating;
	bool base_missing;	/* from any page */
	bool has_base;
	uint64_t base;		/* the first one seen */
	uint64_t boot;		/* what to take off a floating time */
	uint64_t boot_min;	/* the boot was no earlier than this, */
	uint64_t boot_min_weak;	/* or this, if pages without a successor are right */
};

uint64_t cpumsf_tod_to_ns(uint64_t tod);

/* When the page filled, before cpumsf_clock__adjust(). False if that is before the boot. */
bool cpumsf_clock__page_time(struct cpumsf_clock *clock, const struct cpumsf_trailer *trailer,
			     uint64_t *time);

/* A page of floating time @filled was full by perf's time @seen. */
void cpumsf_clock__observe(struct cpumsf_clock *clock, uint64_t filled, uint64_t seen,
			   bool has_successor);

/* End the floating: pages lie from @first to @last, other records end at perf's time @now. */
void cpumsf_clock__settle(struct cpumsf_clock *clock, uint64_t first, uint64_t last, uint64_t now);

static inline uint64_t cpumsf_clock__adjust(const struct cpumsf_clock *clock, uint64_t time)
{
	return time > clock->boot ? time - clock->boot : 0;
}

#endif /* __PERF_CPUMSF_CLOCK_H */
