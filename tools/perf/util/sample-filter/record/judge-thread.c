// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "judge.h"
#include "judge-thread.h"
#include "records.h"
#include "s390-pages.h"
#include "spool.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/ordered-events.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"

/* The thread pauses while this much waits to be written. */
#define MAX_JUDGED	(32 << 20)

struct round {
	struct list_head node;
	u64 end;		/* it has the chunks before this one */
	u64 look_ahead;		/* older records may be in those before this one */
	struct list_head chunks;
	size_t size;
};

struct judge_thread {
	struct evlist *evlist;
	struct live_names *names;
	u64 max_backlog;
	pthread_t thread;

	struct mutex lock;	/* for the members down to @err */
	struct cond changed;
	struct spool spool;
	struct list_head waiting, judged;	/* rounds */
	size_t judged_size;
	u64 ended;		/* the end of the last round that was made, */
	u64 finished;		/* of the last that was judged, */
	u64 wanted;		/* and of the last that the main thread waits for */
	u64 hurried;		/* rounds up to here wait for no JIT */
	bool stopping;
	int err;

	/* The thread's own */
	struct ordered_events queue;
	struct list_head queued;	/* the chunks that it points into */
	struct s390_pages pages;	/* which points there too */
	u64 round_end;			/* of the round in hand */
	u64 jit_stale_at;		/* where a map was read that may yet grow; or 0 */
	bool warned_of_backlog;
};

static bool is_needed(const struct judge_thread *judge, const union perf_event *event)
{
	return event->header.type == PERF_RECORD_SAMPLE ||
	       live_tasks__need(&judge->names->tasks, event);
}

static bool keeps(struct judge_thread *judge, struct perf_sample *sample)
{
	struct live_tasks *tasks = &judge->names->tasks;
	bool placed;

	if (!evsel__is_judged(sample->evsel))
		return true;

	placed = live_tasks__place(tasks, sample, judge->round_end);
	if (evsel__judge_sample(sample->evsel, sample, live_tasks__machine_of(tasks, sample)))
		return true;
	tasks->nr_unplaced += !placed;
	return false;
}

static bool keeps_entry(void *priv, struct perf_sample *sample)
{
	struct judge_thread *judge = priv;
	struct live_tasks *tasks = &judge->names->tasks;

	sample->pid = live_tasks__pid_of(tasks, sample->tid, judge->round_end);
	if (keeps(judge, sample))
		return true;
	tasks->nr_unknown += sample->pid == (u32)-1;
	return false;
}

/* A record that cannot be parsed is kept, as it would be without a filter. */
static int parse_and_process(struct judge_thread *judge, union perf_event *event)
{
	struct perf_sample sample;

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(judge->evlist, event, &sample)) {
		if (event->header.type != PERF_RECORD_SAMPLE)
			live_tasks__follow(&judge->names->tasks, event, &sample);
		else if (!keeps(judge, &sample))
			event->header.type = DROPPED_RECORD;
	}
	perf_sample__exit(&sample);
	return name_resolver__failed(&judge->names->resolver) ? -ENOMEM : 0;
}

static int deliver(struct ordered_events *queue, struct ordered_event *queued)
{
	struct judge_thread *judge = queue->data;

	return s390_pages__judge(&judge->pages, queued->timestamp) ?:
	       parse_and_process(judge, queued->event);
}

static int queue_chunk(struct judge_thread *judge, struct spool_chunk *chunk)
{
	int err = spool__load(&judge->spool, chunk);
	union perf_event *event;
	size_t at;

	if (err)
		return err;
	if (records__are_aux_data(chunk->data))
		return s390_pages__add(&judge->pages, chunk->data, &chunk->last_time);

	records__for_each(chunk->data, chunk->size, at, event) {
		u64 time = 0;

		if (!is_needed(judge, event))
			continue;

		evlist__parse_sample_timestamp(judge->evlist, event, &time);
		err = ordered_events__queue(&judge->queue, event, time, 0, NULL);
		if (err == -ETIME)
			err = parse_and_process(judge, event);
		else
			chunk->last_time = max(chunk->last_time, time);
		if (err)
			break;
	}
	return err;
}

/* @fresh are the chunks up to round->look_ahead that no earlier round has queued. */
static int judge_round(struct judge_thread *judge, struct round *round, struct list_head *fresh)
{
	struct spool_chunk *chunk, *next;
	u64 last_time = 0;
	int err = 0;

	if (judge->jit_stale_at && round->look_ahead > judge->jit_stale_at) {
		name_resolver__forget_jit(&judge->names->resolver);
		judge->jit_stale_at = 0;
	}

	list_for_each_entry_safe(chunk, next, fresh, node) {
		list_move_tail(&chunk->node, &judge->queued);
		err = err ?: queue_chunk(judge, chunk);
	}
	list_for_each_entry_safe(chunk, next, &judge->queued, node) {
		if (chunk->serial >= round->end)
			break;
		last_time = max(last_time, chunk->last_time);
		list_move_tail(&chunk->node, &round->chunks);
	}

	s390_pages__complete(&judge->pages);
	if (!err && last_time)
		err = ordered_events__flush_time(&judge->queue, last_time);
	if (!err)
		err = s390_pages__judge(&judge->pages, last_time + 1);
	if (err)
		return err;

	list_for_each_entry(chunk, &round->chunks, node) {
		if (!records__are_aux_data(chunk->data))
			chunk->size = records__compact(chunk->data, chunk->size);
		chunk->data = realloc(chunk->data, chunk->size + 1) ?: chunk->data;
		round->size += chunk->size;
	}
	return 0;
}

/* A JIT may buffer its map, or write it only as it exits. */
static void await_jit(void *priv, pid_t pid)
{
	struct judge_thread *judge = priv;

	mutex_lock(&judge->lock);
	while (!judge->stopping && (!kill(pid, 0) || errno != ESRCH)) {
		if (judge->round_end > judge->hurried && judge->spool.size > judge->max_backlog) {
			if (!judge->warned_of_backlog)
				pr_warning("Warning: --filter: no more samples can wait for the JIT in process %d to end, so they are judged by what its map has so far\n",
					   pid);
			judge->warned_of_backlog = true;
			judge->hurried = judge->ended;
		}
		if (judge->round_end <= judge->hurried) {
			judge->jit_stale_at = judge->jit_stale_at ?: judge->spool.next_serial;
			break;
		}
		cond_wait(&judge->changed, &judge->lock);
	}
	mutex_unlock(&judge->lock);
}

static void *run(void *priv)
{
	struct judge_thread *judge = priv;

	/* Without this, a thread cannot enter a mount namespace to read symbols there. */
	unshare(CLONE_FS);

	mutex_lock(&judge->lock);
	while (!judge->stopping && !judge->err) {
		struct round *round;
		LIST_HEAD(fresh);
		int err;

		if (list_empty(&judge->waiting) || judge->judged_size > MAX_JUDGED) {
			cond_wait(&judge->changed, &judge->lock);
			continue;
		}
		round = list_first_entry(&judge->waiting, struct round, node);
		judge->round_end = round->end;
		spool__take(&judge->spool, round->look_ahead, &fresh);

		mutex_unlock(&judge->lock);
		err = judge_round(judge, round, &fresh);
		mutex_lock(&judge->lock);

		judge->err = err;
		judge->finished = round->end;
		judge->judged_size += round->size;
		list_move_tail(&round->node, &judge->judged);
		cond_broadcast(&judge->changed);
	}
	mutex_unlock(&judge->lock);
	return NULL;
}

static void free_rounds(struct list_head *rounds)
{
	struct round *round, *next;

	list_for_each_entry_safe(round, next, rounds, node) {
		spool_chunks__free(&round->chunks);
		free(round);
	}
}

static void delete_judge(struct judge_thread *judge)
{
	ordered_events__free(&judge->queue);
	s390_pages__exit(&judge->pages);
	spool_chunks__free(&judge->queued);
	free_rounds(&judge->waiting);
	free_rounds(&judge->judged);
	spool__exit(&judge->spool);
	cond_destroy(&judge->changed);
	mutex_destroy(&judge->lock);
	free(judge);
}

int judge_thread__start(struct judge_thread **result, struct evlist *evlist,
			struct live_names *names, const char *folder, u64 max_backlog)
{
	struct judge_thread *judge = zalloc(sizeof(*judge));
	sigset_t all, before;
	struct evsel *evsel;
	int err;

	if (!judge)
		return -ENOMEM;
	judge->evlist = evlist;
	judge->names = names;
	judge->max_backlog = max_backlog;
	evlist__for_each_entry(evlist, evsel)
		names->tasks.keeps_exited |= evsel__is_offcpu_event(evsel);
	mutex_init(&judge->lock);
	cond_init(&judge->changed);
	INIT_LIST_HEAD(&judge->waiting);
	INIT_LIST_HEAD(&judge->judged);
	INIT_LIST_HEAD(&judge->queued);
	ordered_events__init(&judge->queue, deliver, judge);
	evsel = evlist__cpumsf_pages_event(evlist);
	if (evsel && evsel__is_judged(evsel))
		s390_pages__init(&judge->pages, evsel, keeps_entry, judge);

	err = spool__init(&judge->spool, folder);
	if (!err && !live_tasks__machine(&names->tasks, /*with_kernel=*/false))
		err = -ENOMEM;
	if (!err) {
		/* Signals are for the main thread, whose poll() they must end. */
		sigfillset(&all);
		pthread_sigmask(SIG_SETMASK, &all, &before);
		err = -pthread_create(&judge->thread, NULL, run, judge);
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	}
	if (err) {
		delete_judge(judge);
		return err;
	}

	names->resolver.await_jit = await_jit;
	names->resolver.priv = judge;
	*result = judge;
	return 0;
}

void judge_thread__stop(struct judge_thread *judge)
{
	mutex_lock(&judge->lock);
	judge->stopping = true;
	cond_broadcast(&judge->changed);
	mutex_unlock(&judge->lock);

	pthread_join(judge->thread, NULL);
	delete_judge(judge);
}

u64 judge_thread__position(struct judge_thread *judge)
{
	u64 position;

	mutex_lock(&judge->lock);
	position = judge->spool.next_serial;
	mutex_unlock(&judge->lock);
	return position;
}

int judge_thread__add(struct judge_thread *judge, struct mmap *map, void *data, size_t size)
{
	int err;

	mutex_lock(&judge->lock);
	err = spool__add(&judge->spool, map, data, size);
	mutex_unlock(&judge->lock);
	return err;
}

int judge_thread__end_round(struct judge_thread *judge, u64 end, bool now)
{
	struct round *round = end > judge->ended ? zalloc(sizeof(*round)) : NULL;

	if (end > judge->ended && !round)
		return -ENOMEM;

	mutex_lock(&judge->lock);
	if (round) {
		round->end = end;
		round->look_ahead = judge->spool.next_serial;
		INIT_LIST_HEAD(&round->chunks);
		list_add_tail(&round->node, &judge->waiting);
		judge->ended = end;
	}
	if (now) {
		judge->wanted = judge->ended;
		judge->hurried = judge->ended;
	}
	/* With no new round too, as the thread may be waiting for a process to end. */
	if (!list_empty(&judge->waiting))
		cond_broadcast(&judge->changed);
	mutex_unlock(&judge->lock);
	return 0;
}

int judge_thread__next_round(struct judge_thread *judge, struct list_head *chunks)
{
	struct round *round;
	int ret;

	mutex_lock(&judge->lock);
	while (!judge->err && list_empty(&judge->judged) && judge->finished < judge->wanted)
		cond_wait(&judge->changed, &judge->lock);

	ret = judge->err ?: !list_empty(&judge->judged);
	if (ret > 0) {
		round = list_first_entry(&judge->judged, struct round, node);
		list_splice_tail(&round->chunks, chunks);
		judge->judged_size -= round->size;
		list_del(&round->node);
		free(round);
		cond_broadcast(&judge->changed);
	}
	mutex_unlock(&judge->lock);
	return ret;
}

bool judge_thread__has_round(struct judge_thread *judge)
{
	bool has;

	mutex_lock(&judge->lock);
	has = !list_empty(&judge->judged);
	mutex_unlock(&judge->lock);
	return has;
}
