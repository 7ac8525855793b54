/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf stage of perf record. It stands between the ring buffers and the output, and
 * decides what the kernel has left undecided. So only judged samples are ever written.
 *
 * Without a filter the stage is NULL, which all of these functions take. Those that can
 * fail print why, and return a negative number.
 */
#ifndef __PERF_SAMPLE_FILTER_PERF_STAGE_H
#define __PERF_SAMPLE_FILTER_PERF_STAGE_H

#include <stdbool.h>
#include <linux/compiler.h>

#include "util/mmap.h"

struct evlist;
struct perf_data;
struct perf_stage;
struct record_opts;
union perf_event;

typedef int perf_stage_push_fn(struct mmap *map, void *to, void *data, size_t size);

#ifdef HAVE_LIBBPF_SUPPORT

/*
 * Once the filters have started, but before the ring buffers are mapped. Unless @max_size
 * is 0, something is to happen when that many bytes have been written.
 */
int perf_stage__new(struct perf_stage **stage, struct evlist *evlist, struct record_opts *opts,
		    struct perf_data *output, u64 max_size);
/* Once they are mapped, and the tasks that exist have been described: the recording begins. */
int perf_stage__start(struct perf_stage *stage);
/* Also warns of files without symbols. @cache: add those that are gone to the build id cache. */
void perf_stage__delete(struct perf_stage *stage, bool cache);

/* For each record that perf makes up itself. Returns false for a sample that is dropped. */
bool perf_stage__synthesized(struct perf_stage *stage, union perf_event *event);

/* In place of perf_mmap__push(). What has to wait is held back, for perf_stage__release(). */
int perf_stage__push(struct perf_stage *stage, struct mmap *map, void *to,
		     perf_stage_push_fn push);
/*
 * For AUX data, in two pieces. Returns 0 if the caller is to write it, or 1 if it is held
 * back: it is then released in one piece that starts with @event.
 */
int perf_stage__hold_aux(struct perf_stage *stage, struct mmap *map, const union perf_event *event,
			 const void *data1, size_t len1, const void *data2, size_t len2);
/* Does it hold records back? Then readers must not sleep for longer than the timeout. */
bool perf_stage__holds_back(const struct perf_stage *stage);
int perf_stage__poll_timeout(struct perf_stage *stage);

/* For the main thread, after it has read its buffers. With @all, nothing waits any longer. */
int perf_stage__end_round(struct perf_stage *stage, bool all);
/* Then: @push the next round of what was held back, and return 1; or 0 if none is ready. */
int perf_stage__release(struct perf_stage *stage, void *to, perf_stage_push_fn push);

#else /* !HAVE_LIBBPF_SUPPORT: there are no filters */

#define perf_stage__new(stage, evlist, opts, data, size)	0
#define perf_stage__start(stage)			0
#define perf_stage__delete(stage, cache)		((void)0)
#define perf_stage__push(stage, map, to, push)		perf_mmap__push(map, to, push)
#define perf_stage__hold_aux(stage, ...)		0
#define perf_stage__holds_back(stage)			false
#define perf_stage__poll_timeout(stage)			(-1)
#define perf_stage__end_round(stage, all)		0
#define perf_stage__release(stage, to, push)		0

static inline bool perf_stage__synthesized(struct perf_stage *stage __maybe_unused,
					   union perf_event *event __maybe_unused)
{
	return true;
}

#endif /* HAVE_LIBBPF_SUPPORT */
#endif /* __PERF_SAMPLE_FILTER_PERF_STAGE_H */
