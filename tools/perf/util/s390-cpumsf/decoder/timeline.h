/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of one CPU's pages, which checks their times and gives each a start.
 *
 * A trailer holds only the time at which its page filled, so a page starts
 * where the previous good one ended. A page that ends before that is too early.
 * A time that is too late shows only when the next page is earlier, yet in
 * order with those before. So the newest page waits for its successor before it
 * is judged, and one corrupt time costs one page instead of all that follow.
 * The first good page also waits for the second, from which it takes its
 * length.
 */
#ifndef __PERF_CPUMSF_TIMELINE_H
#define __PERF_CPUMSF_TIMELINE_H

#include "page.h"

/* All that is kept of a page until its samples are due. */
struct cpumsf_span {
	uint64_t where;		/* the caller's way to find the bytes again */
	uint64_t aux_end;	/* the offset of the page's end in the AUX stream */
	uint64_t end;		/* when it filled */
	enum cpumsf_damage damage;
};

/* Starts as all zeros. The indexes count from @spans. */
struct cpumsf_timeline {
	struct cpumsf_span *spans;
	size_t capacity;
	size_t nr;
	size_t head;		/* the next to pop */
	size_t judged;		/* the first whose time is not yet checked */
	unsigned int nr_good;	/* counts up to 2, when the first page's start is known */
	bool finished;
	uint64_t start;		/* of the next good page to pop */
	uint64_t last_end;	/* of the newest good page */
	uint64_t nr_damaged;
	uint64_t first_damaged;	/* the lowest @where */
};

void cpumsf_timeline__exit(struct cpumsf_timeline *line);

/* Returns 0 or -ENOMEM. */
int cpumsf_timeline__push(struct cpumsf_timeline *line, const struct cpumsf_span *span);

/* No further page will come: accept the one that is waiting for a successor. */
void cpumsf_timeline__finish(struct cpumsf_timeline *line);

/* Take the next page and its @start, if it is ready. A damaged page has a length of 0. */
bool cpumsf_timeline__pop(struct cpumsf_timeline *line, struct cpumsf_span *span, uint64_t *start);

/* How many of the next pages, up to @max, are good and directly follow the page at @where. */
size_t cpumsf_timeline__run(const struct cpumsf_timeline *line, uint64_t where, size_t max);

/* No page that is not yet ready starts before this time. */
uint64_t cpumsf_timeline__horizon(const struct cpumsf_timeline *line);

/* No page that has been pushed, and may yet be popped as good, ends after this time. */
uint64_t cpumsf_timeline__latest(const struct cpumsf_timeline *line);

/* The good page in the queue that ends at @aux_end, or NULL. */
const struct cpumsf_span *cpumsf_timeline__find(const struct cpumsf_timeline *line,
						uint64_t aux_end);

#endif /* __PERF_CPUMSF_TIMELINE_H */
