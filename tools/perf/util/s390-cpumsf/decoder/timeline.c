// SPDX-License-Identifier: GPL-2.0
#include "timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void cpumsf_timeline__exit(struct cpumsf_timeline *line)
{
	free(line->spans);
	memset(line, 0, sizeof(*line));
}

static int make_room(struct cpumsf_timeline *line)
{
	size_t capacity = line->capacity ? 2 * line->capacity : 16;
	struct cpumsf_span *spans;

	if (line->head > line->nr / 2) {
		line->nr -= line->head;
		line->judged -= line->head;
		memmove(line->spans, line->spans + line->head, line->nr * sizeof(*spans));
		line->head = 0;
		return 0;
	}

	if (capacity > SIZE_MAX / sizeof(*spans))
		return -ENOMEM;
	spans = realloc(line->spans, capacity * sizeof(*spans));
	if (!spans)
		return -ENOMEM;
	line->spans = spans;
	line->capacity = capacity;
	return 0;
}

static void reject(struct cpumsf_timeline *line, struct cpumsf_span *span,
		   enum cpumsf_damage damage)
{
	span->damage = damage;
	if (!line->nr_damaged++ || span->where < line->first_damaged)
		line->first_damaged = span->where;
}

static void admit(struct cpumsf_timeline *line, const struct cpumsf_span *span)
{
	if (line->nr_good < 2) {
		/* The first page is taken to last as long as the second, or no time if alone. */
		uint64_t first_end = line->nr_good++ ? line->last_end : span->end;
		uint64_t length = span->end - first_end;

		line->start = first_end > length ? first_end - length : 0;
	}
	line->last_end = span->end;
}

int cpumsf_timeline__push(struct cpumsf_timeline *line, const struct cpumsf_span *span)
{
	struct cpumsf_span *added, *waiting;

	if (line->nr == line->capacity && make_room(line))
		return -ENOMEM;

	waiting = &line->spans[line->judged];
	added = &line->spans[line->nr++];
	*added = *span;

	/* A damaged page is no evidence about the time of the page that is waiting. */
	if (span->damage || span->end < line->last_end) {
		reject(line, added, span->damage ? span->damage : CPUMSF_TOO_EARLY);
		if (waiting == added)
			line->judged++;
	} else if (waiting != added) {
		if (waiting->end > span->end)
			reject(line, waiting, CPUMSF_TOO_LATE);
		else
			admit(line, waiting);
		line->judged = line->nr - 1;
	}
	return 0;
}

void cpumsf_timeline__finish(struct cpumsf_timeline *line)
{
	if (line->judged < line->nr)
		admit(line, &line->spans[line->judged]);
	line->judged = line->nr;
	line->finished = true;
	if (line->nr_good)
		line->nr_good = 2;
}

bool cpumsf_timeline__pop(struct cpumsf_timeline *line, struct cpumsf_span *span, uint64_t *start)
{
	if (line->head == line->judged)
		return false;
	if (line->nr_good < 2 && (line->nr_good || !line->finished))
		return false;

	*span = line->spans[line->head++];
	*start = line->start;
	if (span->damage)
		span->end = line->start;
	line->start = span->end;
	return true;
}

size_t cpumsf_timeline__run(const struct cpumsf_timeline *line, uint64_t where, size_t max)
{
	size_t nr = 0;

	for (size_t i = line->head; i < line->judged && nr < max; i++, nr++) {
		where += CPUMSF_PAGE_SIZE;
		if (line->spans[i].damage || line->spans[i].where != where)
			break;
	}
	return nr;
}

uint64_t cpumsf_timeline__horizon(const struct cpumsf_timeline *line)
{
	return line->nr_good < 2 ? 0 : line->last_end;
}

uint64_t cpumsf_timeline__latest(const struct cpumsf_timeline *line)
{
	return line->judged < line->nr ? line->spans[line->judged].end : line->last_end;
}

const struct cpumsf_span *cpumsf_timeline__find(const struct cpumsf_timeline *line,
						uint64_t aux_end)
{
	size_t low = line->head, high = line->judged;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct cpumsf_span *span = &line->spans[middle];

		if (span->aux_end == aux_end)
			return span->damage ? NULL : span;
		if (span->aux_end < aux_end)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}
