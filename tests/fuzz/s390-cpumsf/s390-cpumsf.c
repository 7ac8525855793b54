// SPDX-License-Identifier: GPL-2.0
/*
 * Random bytes are never a sound page, so the input is a list of commands that
 * make one, change any of its bytes, and hand it to the decoder.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "s390-cpumsf/decoder/decoder.h"
#include "s390-cpumsf/decoder/dump.h"
#include "simulators/cpumsf-pages.h"

#define MAX_PAGES	80
#define NR_STREAMS		4

struct run {
	const uint8_t *input;
	size_t left;
	struct cpumsf_decoder dec;
	uint8_t *pages[MAX_PAGES];
	size_t nr_pages;
	uint64_t entries;	/* of the pages that were fetched */
	uint64_t fetched;
	uint64_t damaged;
	uint64_t samples;
	uint64_t time;
};

static uint64_t number(struct run *run, size_t size)
{
	uint64_t value = 0;

	for (; size && run->left; size--, run->left--)
		value = value << 8 | *run->input++;
	return value;
}

static int fetch(void *context, uint64_t where, size_t nr_pages, uint8_t *bytes)
{
	struct run *run = context;
	struct cpumsf_page page;

	for (size_t i = 0; i < nr_pages; i++, bytes += CPUMSF_PAGE_SIZE) {
		memcpy(bytes, run->pages[where / CPUMSF_PAGE_SIZE + i], CPUMSF_PAGE_SIZE);
		assert(!cpumsf_page__parse(&page, bytes, CPUMSF_PAGE_SIZE, run->dec.machine_type));
		run->entries += page.nr_entries;
		run->fetched++;
	}
	return 0;
}

static void take_before(struct run *run, uint64_t time)
{
	struct cpumsf_item item;
	int ret;

	while ((ret = cpumsf_decoder__next(&run->dec, time, &item)) > 0) {
		assert(item.time >= run->time && item.time < time);
		run->time = item.time;
		run->samples += item.kind == CPUMSF_ITEM_SAMPLE;
		run->damaged += item.kind == CPUMSF_ITEM_DAMAGE;
	}
	assert(!ret);
}

static void check_dump(struct run *run, const uint8_t *bytes, size_t size)
{
	static const struct cpumsf_colors colors = { "0123456789abcdef", "0123456789abcdef" };
	static char text[CPUMSF_DUMP_SIZE];
	struct cpumsf_page page;
	enum cpumsf_damage damage = cpumsf_page__parse(&page, bytes, size, run->dec.machine_type);
	uint64_t offset = number(run, 8);

	cpumsf_dump_page(text, &page, damage, offset, &colors);
	assert(damage || dump_matches_printf(&page, offset));
}

static void add_page(struct run *run, const uint8_t *draft, size_t size, int cpu)
{
	struct cpumsf_stream *stream = cpumsf_decoder__stream(&run->dec, cpu, -1, true);
	/* A copy of the exact size, so that the sanitizer sees any read past it. */
	uint8_t *bytes = memcpy(malloc(size), draft, size);

	run->pages[run->nr_pages] = bytes;
	assert(!cpumsf_decoder__add_page(&run->dec, stream, bytes, size,
					 run->nr_pages * CPUMSF_PAGE_SIZE, run->nr_pages));
	run->nr_pages++;
	take_before(run, cpumsf_decoder__horizon(&run->dec, NR_STREAMS));
}

static void run_command(struct run *run, uint8_t *draft)
{
	static const unsigned int sizes[] = { 4, 64, 74, 85, 112, 159, 171, 4000 };
	unsigned int command = number(run, 1), argument = command / 8;
	size_t at;

	switch (command % 8) {
	case 0:
		make_page(draft, sizes[argument % 8], number(run, 1 + argument / 8 * 2));
		break;
	case 1:
	case 2:
		at = command % 8 == 1 ? number(run, 2) % CPUMSF_PAGE_SIZE :
					CPUMSF_TRAILER_OFFSET + number(run, 1) % 64;
		for (argument++; argument && at < CPUMSF_PAGE_SIZE; argument--)
			draft[at++] = number(run, 1);
		break;
	case 3:
		add_page(run, draft, 1 + number(run, 2) % CPUMSF_PAGE_SIZE, argument % NR_STREAMS);
		break;
	case 4:
		check_dump(run, draft, CPUMSF_PAGE_SIZE);
		break;
	default:
		add_page(run, draft, CPUMSF_PAGE_SIZE, argument % NR_STREAMS);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int types[] = { CPUMSF_NO_MACHINE, 2097, 2964, 3906 };
	struct run run = { .input = data, .left = size };
	const struct cpumsf_counts *counts = &run.dec.counts;
	char *cpuid = strndup((const char *)data, size);
	uint8_t draft[CPUMSF_PAGE_SIZE] = {};
	unsigned int setup = number(&run, 1);
	uint64_t first;

	assert(cpumsf_machine_type(cpuid));
	free(cpuid);

	run.dec = (struct cpumsf_decoder){ .fetch = fetch, .context = &run };
	run.dec.machine_type = types[setup % 4];
	run.dec.exclude[setup / 4 % 4] = setup & 16;

	while (run.left && run.nr_pages < MAX_PAGES)
		run_command(&run, draft);

	cpumsf_decoder__finish(&run.dec);
	if (run.dec.clock.floating) {
		for (size_t i = 0; setup & 32 && i < run.nr_pages; i++)
			cpumsf_decoder__observe(&run.dec, run.dec.streams[0], i, setup * i);
		cpumsf_decoder__settle(&run.dec, setup);
	}
	take_before(&run, UINT64_MAX);

	/* Every page and every entry is accounted for, once. */
	assert(run.fetched + run.damaged == run.nr_pages && !run.dec.backlog);
	assert(run.damaged == cpumsf_decoder__damaged(&run.dec, &first));
	assert(run.samples == counts->samples);
	assert(run.entries == counts->samples + counts->wait + counts->invalid + counts->limited +
			      counts->excluded);

	cpumsf_decoder__exit(&run.dec);
	while (run.nr_pages)
		free(run.pages[--run.nr_pages]);
	return 0;
}
