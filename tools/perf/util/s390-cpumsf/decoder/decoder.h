/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder takes pages in file order, and returns their samples in time
 * order.
 *
 * One CPU's pages can lie far behind another's in the file, and keeping them
 * all would take as much memory as the recording. So the decoder validates a
 * page when it is added, keeps only a struct cpumsf_span in that CPU's
 * timeline, and fetches the bytes again when the page's samples are due. Each
 * CPU is a stream with one decoded page, and a min-heap merges the streams by
 * the time of their next item.
 */
#ifndef __PERF_CPUMSF_DECODER_H
#define __PERF_CPUMSF_DECODER_H

#include "clock.h"
#include "page.h"
#include "timeline.h"

#define CPUMSF_READ_AHEAD	8

enum cpumsf_item_kind {
	CPUMSF_ITEM_SAMPLE,
	CPUMSF_ITEM_LOST,
	CPUMSF_ITEM_DAMAGE,
};

struct cpumsf_item {
	enum cpumsf_item_kind kind;
	int cpu;
	uint64_t time;
	union {
		struct {
			uint64_t ip;
			uint64_t where;		/* of the entry */
			uint32_t tid;
			uint16_t size;		/* with its diagnostic entry */
			uint8_t mode;
		} sample;
		uint64_t lost;
		struct {
			uint64_t where;
			enum cpumsf_damage kind;
		} damage;
	};
};

/* The entries of the good pages, by outcome. Each entry is counted once. */
struct cpumsf_counts {
	uint64_t samples;
	uint64_t limited;
	uint64_t invalid;
	uint64_t wait;
	uint64_t excluded;
	uint64_t lost;		/* those that found no room */
};

/* The pages of one CPU or, with a @cpu of -1, of the thread @tid. */
struct cpumsf_stream {
	int cpu;
	int tid;
	bool muted;		/* set by the caller to get no items or counts from it */
	bool in_heap;
	struct cpumsf_timeline timeline;

	/* The items of one page. */
	unsigned int next_item;
	unsigned int nr_items;
	struct cpumsf_item items[CPUMSF_MAX_ENTRIES + 1];

	/* Read-ahead: one read for each page would cost more than decoding it. */
	unsigned int next_page;
	unsigned int nr_pages;
	uint8_t pages[CPUMSF_READ_AHEAD][CPUMSF_PAGE_SIZE];
};

struct cpumsf_heap_node {
	uint64_t time;
	uint64_t rank;
	struct cpumsf_stream *stream;
};

/* The caller fills in the first group of fields and zeros the others. */
struct cpumsf_decoder {
	int machine_type;
	bool exclude[CPUMSF_NR_MODES];
	uint64_t interval;	/* the least time between two entries, in ns; or 0 if unknown */
	bool other_clock;	/* the other records' times do not count from the trailers' base */
	/* Read @nr_pages consecutive pages, starting at @where. Returns 0 or -errno. */
	int (*fetch)(void *context, uint64_t where, size_t nr_pages, uint8_t *bytes);
	void *context;

	struct cpumsf_clock clock;
	struct cpumsf_counts counts;
	uint64_t backlog;	/* pages still to decode */
	struct cpumsf_stream **streams;
	size_t nr_streams;
	struct cpumsf_heap_node *heap;
	size_t heap_size;
	bool has_new_pages;	/* streams outside the heap may have items again */
};

void cpumsf_decoder__exit(struct cpumsf_decoder *dec);

/* The stream of a CPU or thread; NULL if there is none, or no memory to @create it. */
struct cpumsf_stream *cpumsf_decoder__stream(struct cpumsf_decoder *dec, int cpu, int tid,
					     bool create);

/*
 * Add a page; @size is less than CPUMSF_PAGE_SIZE if its record ends inside it.
 * @where is for fetch(), and @aux_end is the offset of the page's end in its
 * AUX stream. Returns 0 or -ENOMEM.
 */
int cpumsf_decoder__add_page(struct cpumsf_decoder *dec, struct cpumsf_stream *stream,
			     const uint8_t *bytes, size_t size, uint64_t where, uint64_t aux_end);

/* In place of adding it, only count the entries of a page that is intact and full. */
void cpumsf_decoder__count_page(struct cpumsf_decoder *dec, const uint8_t *bytes);

/* The time before which all items are known: 0 until @nr_streams streams have pages. */
uint64_t cpumsf_decoder__horizon(const struct cpumsf_decoder *dec, size_t nr_streams);

/* No further page is expected: make all of them ready. */
void cpumsf_decoder__finish(struct cpumsf_decoder *dec);

/*
 * For a floating clock (see clock.h), after cpumsf_decoder__finish(): observe
 * each AUX record, which reported the data up to @aux_end at @time. Then settle
 * the clock, with @now the time of the recording's last record.
 */
void cpumsf_decoder__observe(struct cpumsf_decoder *dec, const struct cpumsf_stream *stream,
			     uint64_t aux_end, uint64_t time);
void cpumsf_decoder__settle(struct cpumsf_decoder *dec, uint64_t now);

/* Take the earliest item if its time is less than @before. Returns 1, 0 for none, or -errno. */
int cpumsf_decoder__next(struct cpumsf_decoder *dec, uint64_t before, struct cpumsf_item *item);

/* How many pages were damaged, and the lowest @where among them. */
uint64_t cpumsf_decoder__damaged(const struct cpumsf_decoder *dec, uint64_t *first);

#endif /* __PERF_CPUMSF_DECODER_H */
