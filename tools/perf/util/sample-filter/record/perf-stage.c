// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "judge.h"
#include "judge-thread.h"
#include "live-private.h"
#include "perf-stage.h"
#include "records.h"
#include "s390-pages.h"
#include "spool.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/record.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"
#include "util/synthetic-events.h"
#include "util/time-utils.h"

/* How soon a file must be opened, to catch a short-lived process in a container. */
#define POLL_MS		25
/* No JIT is waited for once this much has piled up. */
#define MAX_BACKLOG	(1ULL << 30)

#define HEAD_SOURCES	(FILTER_SRC(IP) | FILTER_SRC(TASK) | FILTER_SRC(TIME) | FILTER_SRC(ADDR) | \
			 FILTER_SRC(ID) | FILTER_SRC(CPU) | FILTER_SRC(PERIOD) | FILTER_SRC(MODE))

struct ring {
	struct mmap *map;
	void *copy;		/* of what one read has found, in one piece */
	size_t size;
	u64 read_at;		/* the spool's position before the last read that has ended */
};

struct perf_stage {
	struct evlist *evlist;
	struct record_opts *opts;
	struct live_names *names;
	bool judges;			/* some sample is left to it */
	bool heads_only;		/* no filter tests more than HEAD_SOURCES */
	struct judge_thread *thread;	/* NULL if all is decided on the sample alone */
	char *folder;			/* for its spool */

	bool started;
	struct ring *rings;		/* the forward ones, then those that are overwritten */
	int nr_rings;

	/* If AUX data is judged; see wait_for_aux() */
	u64 aux_delay;			/* else 0 */
	u64 marked_at;			/* a time, */
	u64 marked;			/* the spool's position then, */
	u64 aux_complete;		/* and that of the mark before */
};

static int report(const struct perf_stage *stage, int err)
{
	char reason[STRERR_BUFSIZE];

	if (err == -ENOMEM)
		pr_err("Error: --filter: out of memory\n");
	else if (err < 0)
		pr_err("Error: --filter: cannot keep the samples that wait for their names in %s: %s\n",
		       stage->folder, str_error_r(-err, reason, sizeof(reason)));
	return err;
}

/* Beside the output, where there is room for a recording; /tmp is often in memory. */
static char *spool_folder(struct perf_data *output)
{
	struct stat st;
	char *path, *folder;

	if (perf_data__is_pipe(output) || fstat(perf_data__fd(output), &st) || !S_ISREG(st.st_mode))
		return strdup(getenv("TMPDIR") ?: "/var/tmp");

	path = strdup(output->path);
	folder = path ? strdup(dirname(path)) : NULL;
	free(path);
	return folder;
}

static bool tests_only_head(struct evsel *evsel)
{
	const struct filter_test *test;
	int i;

	if (!evsel__is_judged(evsel))
		return true;
	live_filter__for_each_test(evsel->live_filter, test, i) {
		if (!(FILTER_SRC_BIT(test->field->source) & HEAD_SOURCES))
			return false;
	}
	/* Its fields are in its raw data. */
	return !evsel__is_offcpu_event(evsel);
}

int perf_stage__new(struct perf_stage **result, struct evlist *evlist, struct record_opts *opts,
		    struct perf_data *output, u64 max_size)
{
	struct live_names *names = NULL;
	bool judges = false, heads_only = true;
	struct perf_stage *stage;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		names = evsel->live_filter ? evsel->live_filter->names : names;
		judges |= evsel__is_judged(evsel);
		heads_only &= tests_only_head(evsel);
	}
	if (!names)
		return 0;

	stage = zalloc(sizeof(*stage));
	if (!stage)
		return report(stage, -ENOMEM);
	*stage = (struct perf_stage) {
		.evlist = evlist, .opts = opts, .names = names, .judges = judges,
		.heads_only = heads_only,
	};
	*result = stage;
	if (!evlist__is_judged_by_tasks(evlist))
		return 0;

	/* The spool does the job of --aio, and a buffer that is left unread would hold it up. */
	opts->nr_cblocks = 0;
	opts->mmap_flush = 1;

	evsel = evlist__cpumsf_pages_event(evlist);
	if (evsel && evsel__is_judged(evsel))
		stage->aux_delay = s390_pages__max_delay(evsel, opts);
	if (!max_size || max_size > MAX_BACKLOG)
		max_size = MAX_BACKLOG;
	names->tasks.with_data = opts->record_data_mmap;
	stage->folder = spool_folder(output);
	if (!stage->folder)
		return report(stage, -ENOMEM);
	return report(stage, judge_thread__start(&stage->thread, evlist, names, stage->folder,
						 max_size));
}

void perf_stage__delete(struct perf_stage *stage, bool cache)
{
	if (!stage)
		return;

	if (stage->thread) {
		judge_thread__stop(stage->thread);
		if (!quiet) {
			name_resolver__warn_of_unread(&stage->names->resolver, stderr);
			name_resolver__warn_of_unknown(&stage->names->resolver, stderr);
		}
		if (stage->names->tasks.nr_unplaced)
			pr_warning("Warning: --filter: %lu samples were dropped in mappings that perf had no record of\n",
				   stage->names->tasks.nr_unplaced);
		if (stage->names->tasks.nr_unknown)
			pr_warning("Warning: --filter: %lu samples were dropped of threads that perf had no record of\n",
				   stage->names->tasks.nr_unknown);
		if (cache)
			elf_files__cache_unreachable(&stage->names->resolver.mapped.files);
	}
	for (int i = 0; i < stage->nr_rings; i++)
		free(stage->rings[i].copy);
	free(stage->rings);
	free(stage->folder);
	free(stage);
}

/*
 * Parsing a small sample takes longer than writing it would, mostly to clear the struct.
 * So read only the words at its head, which every sample of an event has in the same place.
 */
static void parse_head(const struct perf_event_attr *attr, const union perf_event *event,
		       struct perf_sample *sample)
{
	const __u64 *word = event->sample.array;
	u64 type = attr->sample_type;

	sample->cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (type & PERF_SAMPLE_IDENTIFIER)
		sample->id = *word++;
	if (type & PERF_SAMPLE_IP)
		sample->ip = *word++;
	if (type & PERF_SAMPLE_TID) {
		memcpy(&sample->pid, word, sizeof(u32));
		memcpy(&sample->tid, (const char *)word++ + sizeof(u32), sizeof(u32));
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = *word++;
	if (type & PERF_SAMPLE_ADDR)
		sample->addr = *word++;
	if (type & PERF_SAMPLE_ID)
		sample->id = *word++;
	if (type & PERF_SAMPLE_STREAM_ID)
		word++;
	if (type & PERF_SAMPLE_CPU)
		memcpy(&sample->cpu, word++, sizeof(u32));
	sample->period = type & PERF_SAMPLE_PERIOD ? *word : attr->sample_period;
}

/* Mark a sample as dropped if the parts that are left to perf say so. */
static void judge_sample(struct perf_stage *stage, union perf_event *event)
{
	struct evsel *evsel = evlist__event2evsel(stage->evlist, event);
	struct perf_sample sample;

	if (!evsel || !evsel__is_judged(evsel))
		return;

	perf_sample__init(&sample, /*all=*/false);
	if (!evsel__parse_sample(evsel, event, &sample)) {
		struct machine *machine = stage->thread ? &stage->names->tasks.machines.host : NULL;

		if (!evsel__judge_sample(evsel, &sample, machine))
			event->header.type = DROPPED_RECORD;
	}
	perf_sample__exit(&sample);
}

bool perf_stage__synthesized(struct perf_stage *stage, union perf_event *event)
{
	if (!stage)
		return true;

	/* Those are the sums of the time off the CPU, which come when all else is written. */
	if (event->header.type == PERF_RECORD_SAMPLE) {
		struct evsel *evsel = evlist__event2evsel(stage->evlist, event);

		if (evsel)
			evsel->sample_counts.kept++;
		judge_sample(stage, event);
		if (event->header.type == PERF_RECORD_SAMPLE)
			return true;
		event->header.type = PERF_RECORD_SAMPLE;
		return false;
	}

	if (event->header.type == PERF_RECORD_COMM)
		seen_comms__add(&stage->names->comms, event->comm.comm);
	/* Later ones, for the next file of --switch-output, tell it nothing new. */
	if (stage->thread && !stage->started)
		live_tasks__describe(&stage->names->tasks, event);
	return true;
}

/* The output may be told of the tasks at its end, or not at all. */
static int describe_tasks(struct perf_stage *stage)
{
	const int needed = PERF_SYNTH_TASK | PERF_SYNTH_MMAP;
	struct record_opts *opts = stage->opts;

	if (!opts->tail_synthesize && (opts->synth & needed) == needed)
		return 0;
	return live_tasks__describe_target(&stage->names->tasks, &opts->target,
					   evlist__core(stage->evlist)->threads);
}

static int start_rings(struct perf_stage *stage)
{
	struct mmap *forward, *backward;
	int nr;

	forward = evlist__mmap(stage->evlist);
	backward = evlist__overwrite_mmap(stage->evlist);
	nr = evlist__core(stage->evlist)->nr_mmaps;
	stage->rings = calloc(2 * nr, sizeof(*stage->rings));
	if (!stage->rings)
		return report(stage, -ENOMEM);
	stage->nr_rings = 2 * nr;

	for (int i = 0; i < stage->nr_rings; i++) {
		struct mmap *maps = i < nr ? forward : backward;
		struct ring *ring = &stage->rings[i];

		if (!maps || !maps[i % nr].core.base)
			continue;
		ring->map = &maps[i % nr];
		ring->copy = malloc(mmap__mmap_len(ring->map));
		if (!ring->copy)
			return report(stage, -ENOMEM);
		/* Its last reader would unmap it, with the buffers for compression and --aio. */
		perf_mmap__get(&ring->map->core);
	}
	return stage->thread ? describe_tasks(stage) : 0;
}

int perf_stage__start(struct perf_stage *stage)
{
	int err;

	if (!stage)
		return 0;
	err = stage->judges ? start_rings(stage) : 0;
	return err ?: evlist__begin_for_filters(stage->evlist);
}

static struct ring *ring_of(struct perf_stage *stage, const struct mmap *map)
{
	struct ring *backward = stage->rings + stage->nr_rings / 2;

	if (map->core.overwrite)
		return &backward[map - evlist__overwrite_mmap(stage->evlist)];
	return &stage->rings[map - evlist__mmap(stage->evlist)];
}

static int collect(struct mmap *map __maybe_unused, void *to, void *data, size_t size)
{
	struct ring *ring = to;

	memcpy(ring->copy + ring->size, data, size);
	ring->size += size;
	return 0;
}

/* This gives the ring buffer's space back before any sample is looked at. */
static int read_ring(struct ring *ring)
{
	ring->size = 0;
	return perf_mmap__push(ring->map, ring, collect);
}

static int spool_ring(struct perf_stage *stage, struct ring *ring)
{
	u64 position = judge_thread__position(stage->thread);
	int err = read_ring(ring);
	union perf_event *event;
	size_t at;

	if (err < 0)
		return err;

	if (ring->size) {
		records__for_each(ring->copy, ring->size, at, event)
			live_tasks__open_mapped(&stage->names->tasks, event);
		err = judge_thread__add(stage->thread, ring->map, ring->copy, ring->size);
		if (err)
			return report(stage, err);
	}
	__atomic_store_n(&ring->read_at, position, __ATOMIC_RELEASE);
	return 0;
}

static void judge_ring(struct perf_stage *stage, struct ring *ring)
{
	struct perf_sample head = {};
	union perf_event *event;
	struct evsel *evsel;
	size_t at;

	records__for_each(ring->copy, ring->size, at, event) {
		if (event->header.type != PERF_RECORD_SAMPLE)
			continue;
		if (!stage->heads_only) {
			judge_sample(stage, event);
			continue;
		}

		evsel = evlist__event2evsel(stage->evlist, event);
		if (!evsel)
			continue;
		parse_head(&evsel->core.attr, event, &head);
		if (!evsel__judge_sample(evsel, &head, /*machine=*/NULL))
			event->header.type = DROPPED_RECORD;
	}
}

int perf_stage__push(struct perf_stage *stage, struct mmap *map, void *to, perf_stage_push_fn push)
{
	struct ring *ring;
	size_t size;
	int ret;

	if (!stage || !stage->rings)
		return perf_mmap__push(map, to, push);

	ring = ring_of(stage, map);
	if (stage->thread)
		return spool_ring(stage, ring) ?: 1;

	ret = read_ring(ring);
	if (ret)
		return ret;
	judge_ring(stage, ring);
	size = records__compact(ring->copy, ring->size);
	if (!size)
		return 1;
	return push(map, to, ring->copy, size) < 0 ? -1 : 0;
}

int perf_stage__hold_aux(struct perf_stage *stage, struct mmap *map, const union perf_event *event,
			 const void *data1, size_t len1, const void *data2, size_t len2)
{
	size_t head = event->header.size;
	void *copy;
	int err;

	/* Pages that are not judged wait too, or their rounds would fall among the others. */
	if (!perf_stage__holds_back(stage) || !evlist__cpumsf_pages_event(stage->evlist))
		return 0;

	copy = malloc(head + len1 + len2);
	if (!copy)
		return report(stage, -ENOMEM);
	memcpy(copy, event, head);
	memcpy(copy + head, data1, len1);
	if (len2)
		memcpy(copy + head + len1, data2, len2);

	err = judge_thread__add(stage->thread, map, copy, head + len1 + len2);
	free(copy);
	return report(stage, err) ?: 1;
}

bool perf_stage__holds_back(const struct perf_stage *stage)
{
	return stage && stage->thread;
}

int perf_stage__poll_timeout(struct perf_stage *stage)
{
	if (!perf_stage__holds_back(stage))
		return -1;
	return judge_thread__has_round(stage->thread) ? 1 : POLL_MS;
}

/*
 * AUX data is reported long after the records of its time, and a CPU that has none is
 * silent. So a round may end only where the spool was at least aux_delay ago.
 */
static u64 wait_for_aux(struct perf_stage *stage, u64 position)
{
	u64 now = rdclock();

	if (now - stage->marked_at >= stage->aux_delay) {
		stage->aux_complete = stage->marked;
		stage->marked = position;
		stage->marked_at = now;
	}
	return stage->aux_complete;
}

int perf_stage__end_round(struct perf_stage *stage, bool all)
{
	int err = 0;
	u64 end;

	if (!perf_stage__holds_back(stage))
		return 0;

	stage->started = true;
	end = judge_thread__position(stage->thread);
	if (stage->aux_delay && !all)
		end = wait_for_aux(stage, end);
	for (int i = 0; !err && i < stage->nr_rings; i++) {
		struct ring *ring = &stage->rings[i];

		if (!ring->map)
			continue;
		/* A buffer that is overwritten holds all else up, until its snapshot is taken. */
		if (!all)
			end = min(end, __atomic_load_n(&ring->read_at, __ATOMIC_ACQUIRE));
		else if (!ring->map->core.overwrite)
			err = spool_ring(stage, ring);
	}
	return err ?: report(stage, judge_thread__end_round(stage->thread, end, all));
}

int perf_stage__release(struct perf_stage *stage, void *to, perf_stage_push_fn push)
{
	struct spool_chunk *chunk;
	LIST_HEAD(chunks);
	int ret = 0, err;

	while (!ret && perf_stage__holds_back(stage)) {
		err = judge_thread__next_round(stage->thread, &chunks);
		if (err <= 0)
			return report(stage, err);

		list_for_each_entry(chunk, &chunks, node) {
			if (chunk->size && ret >= 0)
				ret = push(chunk->map, to, chunk->data, chunk->size) < 0 ? -1 : 1;
		}
		spool_chunks__free(&chunks);
	}
	return ret;
}
