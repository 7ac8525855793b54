// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel does not count the samples that it overwrites, but a buffer's head tells how many
 * bytes it has written. So perf wakes as it would for any buffer, and counts the new samples
 * where they lie. If it comes a whole buffer late, the bytes that it has missed are shared out
 * as samples, in the proportions of those that it has seen.
 */
#include <asm/barrier.h>
#include <linux/kernel.h>

#include "overwritten.h"
#include "ring.h"
#include "util/evsel.h"
#include "util/mmap.h"

/* So many records are read before the head is asked whether they were still there. */
#define MAX_RUN	64

/* Records in a row, whose samples all have one id */
struct run {
	u64 id, nr_samples;
	u64 bytes, sample_bytes;
};

static struct run read_run(const struct perf_mmap *map, u64 start, u64 room, size_t id_offset)
{
	struct run run = {};

	for (int i = 0; i < MAX_RUN && run.bytes < room; i++) {
		struct perf_event_header header;
		u64 position = start + run.bytes;

		header = *(const struct perf_event_header *)ring_word(map, position);
		if (!header.size || header.size % sizeof(u64) || header.size > room - run.bytes)
			break;
		if (header.type == PERF_RECORD_SAMPLE) {
			u64 id = ring_sample_id(map, position, id_offset);

			if (run.nr_samples && id != run.id)
				break;
			run.id = id;
			run.nr_samples++;
			run.sample_bytes += header.size;
		}
		run.bytes += header.size;
	}
	return run;
}

/* The buffer is written backwards: the newest record is at the head, and the oldest goes first. */
void mmap__count_written(struct mmap *map)
{
	struct evlist *evlist = map->count_for;
	struct ring_tally *tally = &map->tally;
	u64 head, fresh, intact, done = 0;

	if (!map->core.base)
		return;

	head = perf_mmap__read_head(&map->core);
	fresh = tally->head - head;
	tally->head = head;

	/* The head moves only once a record is whole, so leave room for one that is under way. */
	intact = map->core.mask + 1;
	if (evlist__bkw_mmap_state(evlist) == BKW_MMAP_RUNNING)
		intact -= min_t(u64, intact / 4, PERF_SAMPLE_MAX_SIZE);

	while (done < fresh) {
		struct run run = read_run(&map->core, head + done, min(fresh, intact) - done,
					  evlist__id_offset(evlist));
		struct evsel *evsel;

		smp_rmb(); /* the records before the head; pairs with perf_output_put_handle() */
		if (!run.bytes ||
		    head + done + run.bytes - perf_mmap__read_head(&map->core) > intact)
			break;

		evsel = run.nr_samples ? evlist__id2evsel(evlist, run.id) : NULL;
		/* With --threads, several readers count at once. */
		if (evsel)
			__atomic_fetch_add(&evsel->sample_counts.written, run.nr_samples,
					   __ATOMIC_RELAXED);
		tally->samples += run.sample_bytes;
		done += run.bytes;
	}
	tally->missed += fresh - done;
}

u64 evsel__overwritten(struct evsel *evsel, bool *exact)
{
	const struct sample_counts *counts = &evsel->sample_counts;
	struct mmap *maps = evlist__overwrite_mmap(evsel->evlist);
	u64 samples = 0, missed = 0, written = counts->written;

	if (!maps || !evsel->core.attr.write_backward)
		return 0;

	for (int i = 0; i < evlist__core(evsel->evlist)->nr_mmaps; i++) {
		samples += maps[i].tally.samples;
		missed += maps[i].tally.missed;
	}
	if (exact)
		*exact = !missed;
	if (samples)
		written += (u64)((double)missed * counts->written / samples + 0.5);
	return written > counts->kept ? written - counts->kept : 0;
}
