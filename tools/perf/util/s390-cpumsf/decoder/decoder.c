// SPDX-License-Identifier: GPL-2.0
#include "decoder.h"

#include <errno.h>
#include <stdlib.h>

#include "entry.h"

void cpumsf_decoder__exit(struct cpumsf_decoder *dec)
{
	for (size_t i = 0; i < dec->nr_streams; i++) {
		cpumsf_timeline__exit(&dec->streams[i]->timeline);
		free(dec->streams[i]);
	}
	free(dec->streams);
	free(dec->heap);
}

struct cpumsf_stream *cpumsf_decoder__stream(struct cpumsf_decoder *dec, int cpu, int tid,
					     bool create)
{
	struct cpumsf_stream *stream, **streams;
	struct cpumsf_heap_node *heap;

	for (size_t i = 0; i < dec->nr_streams; i++) {
		stream = dec->streams[i];
		if (stream->cpu == cpu && (cpu != -1 || stream->tid == tid))
			return stream;
	}
	if (!create)
		return NULL;

	streams = realloc(dec->streams, (dec->nr_streams + 1) * sizeof(*streams));
	if (!streams)
		return NULL;
	dec->streams = streams;

	heap = realloc(dec->heap, (dec->nr_streams + 1) * sizeof(*heap));
	if (!heap)
		return NULL;
	dec->heap = heap;

	stream = calloc(1, sizeof(*stream));
	if (!stream)
		return NULL;
	stream->cpu = cpu;
	stream->tid = tid;
	streams[dec->nr_streams++] = stream;
	return stream;
}

int cpumsf_decoder__add_page(struct cpumsf_decoder *dec, struct cpumsf_stream *stream,
			     const uint8_t *bytes, size_t size, uint64_t where, uint64_t aux_end)
{
	struct cpumsf_span span = { .where = where, .aux_end = aux_end };
	struct cpumsf_page page;

	span.damage = cpumsf_page__parse(&page, bytes, size, dec->machine_type);
	page.trailer.has_base &= !dec->other_clock;
	if (!span.damage && !cpumsf_clock__page_time(&dec->clock, &page.trailer, &span.end))
		span.damage = CPUMSF_TOO_EARLY;

	/* A muted stream still counts towards the boot time, so that --cpu changes no times. */
	if (stream->muted && !dec->clock.floating)
		return 0;

	dec->backlog += !stream->muted;
	dec->has_new_pages = true;
	return cpumsf_timeline__push(&stream->timeline, &span);
}

uint64_t cpumsf_decoder__horizon(const struct cpumsf_decoder *dec, size_t nr_streams)
{
	uint64_t horizon = UINT64_MAX;

	if (dec->clock.floating || dec->nr_streams < nr_streams || !dec->nr_streams)
		return 0;

	for (size_t i = 0; i < dec->nr_streams; i++) {
		uint64_t own = cpumsf_timeline__horizon(&dec->streams[i]->timeline);

		if (!dec->streams[i]->muted && own < horizon)
			horizon = own;
	}
	return cpumsf_clock__adjust(&dec->clock, horizon);
}

void cpumsf_decoder__finish(struct cpumsf_decoder *dec)
{
	for (size_t i = 0; i < dec->nr_streams; i++)
		cpumsf_timeline__finish(&dec->streams[i]->timeline);
	dec->has_new_pages = true;
}

void cpumsf_decoder__observe(struct cpumsf_decoder *dec, const struct cpumsf_stream *stream,
			     uint64_t aux_end, uint64_t time)
{
	const struct cpumsf_span *span = cpumsf_timeline__find(&stream->timeline, aux_end);

	if (span)
		cpumsf_clock__observe(&dec->clock, span->end, time,
				      span->end < stream->timeline.last_end);
}

void cpumsf_decoder__settle(struct cpumsf_decoder *dec, uint64_t now)
{
	uint64_t first = UINT64_MAX, last = 0;

	for (size_t i = 0; i < dec->nr_streams; i++) {
		const struct cpumsf_timeline *line = &dec->streams[i]->timeline;

		if (line->nr_good && line->start < first)
			first = line->start;
		if (line->last_end > last)
			last = line->last_end;
	}
	cpumsf_clock__settle(&dec->clock, first, last, now);
}

static struct cpumsf_item *add_item(struct cpumsf_stream *stream, enum cpumsf_item_kind kind,
				    uint64_t time)
{
	struct cpumsf_item *item = &stream->items[stream->nr_items++];

	item->kind = kind;
	item->cpu = stream->cpu;
	item->time = time;
	return item;
}

/*
 * Move *@index to the next entry that gives a sample, and read it. This skips and counts
 * the same entries as the driver does in basic mode. Returns false at the page's end.
 */
static inline bool next_sample(struct cpumsf_decoder *dec, const struct cpumsf_page *page,
			       unsigned int *index, struct cpumsf_basic *basic)
{
	for (; *index < page->nr_entries; ++*index) {
		cpumsf_page__basic(page, *index, basic);

		if (basic->limited) {
			dec->counts.limited += page->nr_entries - *index;
			break;
		} else if (basic->invalid) {
			dec->counts.invalid++;
		} else if (basic->wait) {
			dec->counts.wait++;
		} else if (dec->exclude[cpumsf_basic__mode(basic)]) {
			dec->counts.excluded++;
		} else {
			dec->counts.samples++;
			return true;
		}
	}
	dec->counts.lost += page->trailer.overflow;
	return false;
}

void cpumsf_decoder__count_page(struct cpumsf_decoder *dec, const uint8_t *bytes)
{
	struct cpumsf_basic basic;
	struct cpumsf_page page;
	unsigned int index = 0;

	if (cpumsf_page__parse(&page, bytes, CPUMSF_PAGE_SIZE, dec->machine_type) ||
	    !page.trailer.full)
		return;
	while (next_sample(dec, &page, &index, &basic))
		index++;
}

/*
 * A CPU pauses between two pages while it runs no recorded task, or while its buffer is
 * full. Spread over that pause, a page's entries would come before their own task's fork
 * and exec. The driver starts a page afresh after each pause, so it took its usual time.
 */
static uint64_t start_after_pause(const struct cpumsf_decoder *dec, const struct cpumsf_page *page,
				  uint64_t start, uint64_t end)
{
	uint64_t usual = dec->interval * page->nr_entries;

	return usual && end - start > usual + usual / 2 ? end - usual : start;
}

/* Space the entries evenly in time. */
static void add_samples(struct cpumsf_decoder *dec, struct cpumsf_stream *stream,
			const struct cpumsf_page *page, uint64_t where, uint64_t start,
			uint64_t end)
{
	const unsigned int n = page->nr_entries, size = cpumsf_page__entry_offset(page, 1);
	/* start + (end - start) * (i + 1) / n, in steps that cannot overflow */
	const uint64_t step = (end - start) / n;
	const unsigned int rest = (end - start) % n;
	struct cpumsf_basic basic;

	for (unsigned int i = 0; next_sample(dec, page, &i, &basic); i++) {
		struct cpumsf_item *item = add_item(stream, CPUMSF_ITEM_SAMPLE,
						    start + step * (i + 1) + rest * (i + 1) / n);

		item->sample.ip = basic.address;
		item->sample.where = where + i * size;
		item->sample.tid = basic.host_parameter;
		item->sample.size = size;
		item->sample.mode = cpumsf_basic__mode(&basic);
	}
}

/* Fetch and parse the good page that was just popped from the timeline. */
static int load_page(struct cpumsf_decoder *dec, struct cpumsf_stream *stream, uint64_t where,
		     struct cpumsf_page *page)
{
	if (stream->next_page == stream->nr_pages) {
		size_t nr = 1 + cpumsf_timeline__run(&stream->timeline, where,
						     CPUMSF_READ_AHEAD - 1);
		int err = dec->fetch(dec->context, where, nr, (uint8_t *)stream->pages);

		if (err)
			return err;
		stream->next_page = 0;
		stream->nr_pages = nr;
	}

	/* The page was intact when it was added, but the file may have changed since. */
	return cpumsf_page__parse(page, stream->pages[stream->next_page++], CPUMSF_PAGE_SIZE,
				  dec->machine_type) ? -ESTALE : 0;
}

/* Decode pages until one gives items. Returns 1, 0 if no page is ready, or -errno. */
static int refill(struct cpumsf_decoder *dec, struct cpumsf_stream *stream)
{
	struct cpumsf_span span;
	uint64_t start;

	stream->next_item = 0;
	stream->nr_items = 0;

	while (!stream->nr_items && cpumsf_timeline__pop(&stream->timeline, &span, &start)) {
		uint64_t end = cpumsf_clock__adjust(&dec->clock, span.end);
		struct cpumsf_page page;
		int err;

		dec->backlog--;
		if (span.damage) {
			struct cpumsf_item *item = add_item(stream, CPUMSF_ITEM_DAMAGE, end);

			item->damage.where = span.where;
			item->damage.kind = span.damage;
			break;
		}

		err = load_page(dec, stream, span.where, &page);
		if (err)
			return err;

		start = cpumsf_clock__adjust(&dec->clock, start);
		start = start_after_pause(dec, &page, start, end);
		add_samples(dec, stream, &page, span.where, start, end);
		if (page.trailer.overflow)
			add_item(stream, CPUMSF_ITEM_LOST, end)->lost = page.trailer.overflow;
	}
	return stream->nr_items > 0;
}

static bool precedes(const struct cpumsf_heap_node *a, const struct cpumsf_heap_node *b)
{
	if (a->time == b->time)
		return a->rank < b->rank;
	return a->time < b->time;
}

static void heap_add(struct cpumsf_decoder *dec, struct cpumsf_stream *stream)
{
	/* Break ties by CPU, so that the order does not depend on that in the file. */
	struct cpumsf_heap_node node = {
		.time = stream->items[0].time,
		.rank = (uint64_t)stream->cpu << 32 | (uint32_t)stream->tid,
		.stream = stream,
	};
	size_t at = dec->heap_size++;

	for (; at && precedes(&node, &dec->heap[(at - 1) / 2]); at = (at - 1) / 2)
		dec->heap[at] = dec->heap[(at - 1) / 2];
	dec->heap[at] = node;
	stream->in_heap = true;
}

static void heap_replace_top(struct cpumsf_decoder *dec, struct cpumsf_heap_node node)
{
	struct cpumsf_heap_node *heap = dec->heap;
	size_t at = 0, child;

	for (; (child = 2 * at + 1) < dec->heap_size; at = child) {
		/* A sum, as a branch would be mispredicted half of the time. */
		if (child + 1 < dec->heap_size)
			child += precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &node))
			break;
		heap[at] = heap[child];
	}
	heap[at] = node;
}

/* Put the streams that had run dry back into the heap, if they now have items. */
static int wake_streams(struct cpumsf_decoder *dec)
{
	for (size_t i = 0; i < dec->nr_streams; i++) {
		struct cpumsf_stream *stream = dec->streams[i];
		int ret = stream->in_heap || stream->muted ? 0 : refill(dec, stream);

		if (ret < 0)
			return ret;
		if (ret)
			heap_add(dec, stream);
	}
	dec->has_new_pages = false;
	return 0;
}

int cpumsf_decoder__next(struct cpumsf_decoder *dec, uint64_t before, struct cpumsf_item *item)
{
	/* While the clock is floating, samples cannot be given their times. */
	int ret = dec->has_new_pages && !dec->clock.floating ? wake_streams(dec) : 0;
	struct cpumsf_heap_node node;
	struct cpumsf_stream *stream;

	if (ret || !dec->heap_size || dec->heap[0].time >= before)
		return ret;

	node = dec->heap[0];
	stream = node.stream;
	*item = stream->items[stream->next_item++];

	ret = stream->next_item < stream->nr_items ? 1 : refill(dec, stream);
	if (ret > 0) {
		node.time = stream->items[stream->next_item].time;
	} else {
		stream->in_heap = false;
		node = dec->heap[--dec->heap_size];
	}
	heap_replace_top(dec, node);
	return ret < 0 ? ret : 1;
}

uint64_t cpumsf_decoder__damaged(const struct cpumsf_decoder *dec, uint64_t *first)
{
	uint64_t pages = 0;

	*first = UINT64_MAX;
	for (size_t i = 0; i < dec->nr_streams; i++) {
		const struct cpumsf_timeline *line = &dec->streams[i]->timeline;

		if (dec->streams[i]->muted || !line->nr_damaged)
			continue;
		pages += line->nr_damaged;
		if (line->first_damaged < *first)
			*first = line->first_damaged;
	}
	return pages;
}
