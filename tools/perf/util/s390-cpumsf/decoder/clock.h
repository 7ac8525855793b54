/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Conversion from the time-of-day (TOD) clock to perf's time, the nanoseconds
 * since boot.
 *
 * Linux stores the TOD clock at boot, the base, in each trailer. Old kernels do
 * not. If a recording starts with such a page, its clock is "floating": pages
 * are timed from the TOD epoch until the input ends. The clock is then
 * "settled" by estimating the boot time and subtracting it.
 *
 * The estimate comes from PERF_RECORD_AUX. The kernel writes that record, with
 * a timestamp in perf's time, some time after a page has filled. So each gives
 * a lower bound, boot >= filled - seen, and the greatest bound is the closest.
 * A CPU's last page is unconfirmed: no later page shows that its time is not
 * corrupt. Its bound is used only if it is near the others', or there is no
 * other.
 */
#ifndef __PERF_CPUMSF_CLOCK_H
#define __PERF_CPUMSF_CLOCK_H

#include "page.h"

struct cpumsf_clock {
	bool started;
	bool floating;
	bool base_missing;	/* some page had no base */
	bool has_base;
	uint64_t base;		/* the first one seen */
	uint64_t boot;		/* subtracted from floating times, once settled */
	uint64_t boot_min;	/* the greatest bound from confirmed pages */
	uint64_t boot_min_weak;	/* the greatest from unconfirmed ones */
};

uint64_t cpumsf_tod_to_ns(uint64_t tod);

/*
 * Set @time to when the page filled; pass it through cpumsf_clock__adjust()
 * before use. Returns false if that is before the boot.
 */
bool cpumsf_clock__page_time(struct cpumsf_clock *clock, const struct cpumsf_trailer *trailer,
			     uint64_t *time);

/* Note that a page which filled at floating time @filled was reported at perf's time @seen. */
void cpumsf_clock__observe(struct cpumsf_clock *clock, uint64_t filled, uint64_t seen,
			   bool has_successor);

/*
 * Fix the boot time. The pages span the floating times @first to @last, and the
 * other records end at perf's time @now.
 */
void cpumsf_clock__settle(struct cpumsf_clock *clock, uint64_t first, uint64_t last, uint64_t now);

static inline uint64_t cpumsf_clock__adjust(const struct cpumsf_clock *clock, uint64_t time)
{
	return time > clock->boot ? time - clock->boot : 0;
}

#endif /* __PERF_CPUMSF_CLOCK_H */
