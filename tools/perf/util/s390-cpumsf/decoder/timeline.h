/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pages of one CPU, in a queue that judges their times. A page's verdict
 * waits for the next page, and the first good page's start for the second.
 */
#ifndef __PERF_CPUMSF_TIMELINE_H
#define __PERF_CPUMSF_TIMELINE_H

#include "page.h"

/* All that is kept of a page until its samples are due. */
struct cpumsf_span {
	uint64_t where;		/* the caller's way to find the bytes again */
	uint64_t aux_end;	/* the position in the AUX stream behind the page */
	uint64_t end;		/* when it filled */
	enum cpumsf_damage damage;
};

/* Starts as all zeros. The indexes count from @spans. */
struct cpumsf_timeline {
	struct cpumsf_span *spans;
	size_t capacity;
	size_t nr;
	size_t head;		/* the next to leave */
	size_t judged;		/* the first without a verdict */
	unsigned int nr_good;	/* counts up to 2, when the first page's start is known */
	bool finished;
	uint64_t start;		/* of the next good page to leave */
	uint64_t last_end;	/* of the newest good page */
	uint64_t nr_damaged;
	uint64_t first_damaged;	/* the lowest @where */
};

void cpumsf_timeline__exit(struct cpumsf_timeline *line);

/* Returns 0 or -ENOMEM. */
int cpumsf_timeline__push(struct cpumsf_timeline *line, const struct cpumsf_span *span);

/* Give the open verdicts, as no further page is expected. */
void cpumsf_timeline__finish(struct cpumsf_timeline *line);

/* Take the next page, if it is ready. One that is damaged ends where it starts. */
bool cpumsf_timeline__pop(struct cpumsf_timeline *line, struct cpumsf_span *span, uint64_t *start);

/* How many of the next pages, up to @max, are good and lie end to end after that at @where. */
size_t cpumsf_timeline__run(const struct cpumsf_timeline *line, uint64_t where, size_t max);

/* No page that is not yet ready starts before this time. */
uint64_t cpumsf_timeline__horizon(const struct cpumsf_timeline *line);

/* The good page in the queue that ends at @aux_end, or NULL. */
const struct cpumsf_span *cpumsf_timeline__find(const struct cpumsf_timeline *line,
						uint64_t aux_end);

#endif /* __PERF_CPUMSF_TIMELINE_H */
