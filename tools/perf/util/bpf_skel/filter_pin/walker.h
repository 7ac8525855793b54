/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The walker is the filter: it runs the table of the process that opened the event.
 *
 * That process can store another table while this runs, so nothing here relies
 * on the gatekeeper's checks: every index is masked, and every loop bounded.
 * The verifier checks a global function once, however many paths lead to it.
 */
#ifndef __PERF_FILTER_PIN_WALKER_H
#define __PERF_FILTER_PIN_WALKER_H

#include "owners.h"
#include "sample.h"

/* 2^10 covers FILTER_TABLE_RANGES. */
#define BISECTIONS	10

static __always_inline uint64_t bound(const struct filter_table_bounds *bounds, uint64_t index)
{
	index %= 1 << BISECTIONS;
	barrier_var(index);
	return index < FILTER_TABLE_RANGES ? bounds->at[index] : 0;
}

/* A binary search for the last range that starts at or below @value. */
__noinline int pin_in_ranges(const struct filter_table_bounds *lows,
			     const struct filter_table_bounds *highs, uint64_t first, uint64_t nr,
			     uint64_t value)
{
	if (!lows || !highs)
		return false;

#pragma clang loop unroll(disable)
	for (int i = 0; i < BISECTIONS && nr > 1; i++) {
		if (bound(lows, first + nr / 2) <= value)
			first += nr / 2;
		nr -= nr / 2;
	}
	return bound(lows, first) <= value && value <= bound(highs, first);
}

__noinline int pin_match(const struct filter_glob *glob, const struct pin_sample *s, int comm)
{
	uint64_t state = FILTER_GLOB_START;

	if (!glob || !s)
		return false;

#pragma clang loop unroll(disable)
	for (int i = 0; i < FILTER_NAME_SIZE; i++) {
		uint8_t c = comm ? s->comm[i % FILTER_COMM_SIZE] : s->name.s[i];

		if (!c)
			break;
		state = filter_glob__step(glob, state, c);
	}
	return !!(state & glob->end);
}

/*
 * What changes from step to step. It is kept out of struct pin_walk, which holds the
 * pointers: pin_read() is a global function, and the verifier forgets all that it knew
 * of memory that is passed to one. That must not happen to a pointer.
 */
struct pin_progress {
	uint32_t next;
	uint32_t globs_run;
	struct pin_sample sample;
};

struct pin_walk {
	struct bpf_perf_event_data *ctx;
	struct filter_pin_home *home;
	const struct filter_table_bounds *lows, *highs;
	const struct filter_table_globs *globs;
	struct pin_progress *progress;
};

/* A walk that stops before FILTER_TABLE_KEEP or FILTER_TABLE_DROP leaves the sample undecided. */
static long take_step(uint64_t count, struct pin_walk *walk)
{
	struct pin_progress *progress = walk->progress;
	const struct filter_table_step *step;
	int holds;

	step = &walk->home->code.steps[progress->next % FILTER_TABLE_STEPS];
	if (!pin_read(walk->ctx, step, &progress->sample))
		return 1;

	if (step->nr_ranges) {
		holds = pin_in_ranges(walk->lows, walk->highs, step->first, step->nr_ranges,
				      progress->sample.value & step->mask);
	} else {
		if (progress->globs_run++ >= FILTER_TABLE_GLOBS)
			return 1;
		holds = pin_match(&walk->globs->at[step->first % FILTER_TABLE_GLOBS],
				  &progress->sample, step->source == FILTER_SRC_COMM);
	}

	progress->next = holds ? step->if_true : step->if_false;
	return progress->next >= FILTER_TABLE_STEPS;
}

static __always_inline bool find_table(struct pin_walk *walk, struct task_struct *owner)
{
	/* A BPF program runs under RCU, which keeps the owner, its leader and the storage alive. */
	struct task_struct *process = find_process(owner);

	if (!process)
		return false;

	walk->home = bpf_task_storage_get(&pin_home, process, NULL, 0);
	walk->lows = bpf_task_storage_get(&pin_lows, process, NULL, 0);
	walk->highs = bpf_task_storage_get(&pin_highs, process, NULL, 0);
	walk->globs = bpf_task_storage_get(&pin_globs, process, NULL, 0);
	return walk->home && walk->lows && walk->highs && walk->globs;
}

SEC("perf_event")
int pin_walker(struct bpf_perf_event_data *ctx)
{
	const struct bpf_perf_event_data_kern *kctx = bpf_cast_to_kern_ctx(ctx);
	/* An inherited event has its parent's program, but no cookie and no owner. */
	const struct perf_event *event = kctx->event->parent ?: kctx->event;
	uint64_t filter = event->bpf_cookie - FILTER_PIN_COOKIE(0);
	struct pin_progress progress = {};
	struct pin_walk walk = { .ctx = ctx, .progress = &progress };
	struct task_struct *owner = event->owner;
	struct filter_pin_counts *counts;

	if (!owner || !find_table(&walk, owner) || filter >= walk.home->code.nr.filters)
		return 1;

	barrier_var(filter);
	filter %= FILTER_TABLE_FILTERS;
	counts = &walk.home->counts[filter];
	progress.next = walk.home->code.starts[filter];
	progress.sample.bss = walk.home->code.bss[filter];
	if (progress.next < FILTER_TABLE_STEPS)
		bpf_loop(FILTER_TABLE_STEPS, take_step, &walk, 0);

	if (progress.next == FILTER_TABLE_DROP) {
		if (!(event->attr.read_format & PERF_FORMAT_DROPPED))
			__sync_fetch_and_add(&counts->dropped, 1);
		return 0;
	}
	if (progress.next != FILTER_TABLE_KEEP)
		__sync_fetch_and_add(&counts->undecided, 1);
	return 1;
}

#endif /* __PERF_FILTER_PIN_WALKER_H */
