/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pages in, in the order of the file; samples out, in the order of time.
 *
 * One CPU's pages can lie far behind another's in the file. So the decoder
 * checks a page when it comes, keeps only a small note of it, and asks for its
 * bytes again when its samples are due.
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
			uint32_t tid;
			unsigned int mode;
		} sample;
		uint64_t lost;
		struct {
			uint64_t where;
			enum cpumsf_damage kind;
		} damage;
	};
};

/* What became of the entries of the good pages. Each is counted once. */
struct cpumsf_counts {
	uint64_t samples;
	uint64_t limited;
	uint64_t invalid;
	uint64_t wait;
	uint64_t excluded;
};

/* The pages of one CPU or, with a @cpu of -1, of the thread @tid. */
struct cpumsf_stream {
	int cpu;
	int tid;
	bool muted;		/* for the caller to set: gives no items and no counts */
	bool in_heap;
	struct cpumsf_timeline timeline;

	/* The items of one page. */
	unsigned int next_item;
	unsigned int nr_items;
	struct cpumsf_item items[CPUMSF_MAX_ENTRIES + 1];

	/* The next good pages, as one read for each would cost more than to decode it. */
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
	/* Read pages whose @where are CPUMSF_PAGE_SIZE apart. Returns 0 or -errno. */
	int (*fetch)(void *context, uint64_t where, size_t nr_pages, uint8_t *bytes);
	void *context;

	struct cpumsf_clock clock;
	struct cpumsf_counts counts;
	uint64_t backlog;	/* pages still to decode */
	struct cpumsf_stream **streams;
	size_t nr_streams;
	struct cpumsf_heap_node *heap;
	size_t heap_size;
	bool has_news;
};

void cpumsf_decoder__exit(struct cpumsf_decoder *dec);

/* The stream of a CPU or thread; NULL if there is none, or no memory to @create it. */
struct cpumsf_stream *cpumsf_decoder__stream(struct cpumsf_decoder *dec, int cpu, int tid,
					     bool create);

/* Add the @size bytes that a record has of a page. Returns 0 or -ENOMEM. */
int cpumsf_decoder__add_page(struct cpumsf_decoder *dec, struct cpumsf_stream *stream,
			     const uint8_t *bytes, size_t size, uint64_t where, uint64_t aux_end);

/* All items before this time are known, if the recording has @nr_streams streams. */
uint64_t cpumsf_decoder__horizon(const struct cpumsf_decoder *dec, size_t nr_streams);

/* No further page is expected: make all of them ready. */
void cpumsf_decoder__finish(struct cpumsf_decoder *dec);

/*
 * A floating clock needs these after cpumsf_decoder__finish(): tell it at what
 * @time each AUX record saw data up to @aux_end, then settle it, with @now the
 * time of the recording's last record.
 */
void cpumsf_decoder__observe(struct cpumsf_decoder *dec, const struct cpumsf_stream *stream,
			     uint64_t aux_end, uint64_t time);
void cpumsf_decoder__settle(struct cpumsf_decoder *dec, uint64_t now);

/* Take the earliest item if it comes @before a time. Returns 1, 0 for none, or -errno. */
int cpumsf_decoder__next(struct cpumsf_decoder *dec, uint64_t before, struct cpumsf_item *item);

/* How many pages were damaged, and the lowest @where among them. */
uint64_t cpumsf_decoder__damaged(const struct cpumsf_decoder *dec, uint64_t *first);

#endif /* __PERF_CPUMSF_DECODER_H */
