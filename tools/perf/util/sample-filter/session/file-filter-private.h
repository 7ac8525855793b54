/* SPDX-License-Identifier: GPL-2.0 */
/* What file-filter.c, which judges the samples, shares with messages.c. */
#ifndef __PERF_FILE_FILTER_PRIVATE_H
#define __PERF_FILE_FILTER_PRIVATE_H

#include "deferred.h"
#include "file-filter.h"
#include "input-memory.h"
#include "util/fast-report/place-cache.h"
#include "util/sample-filter/common/kept-nothing.h"
#include "util/sample-filter/common/sample.h"
#include "util/sample-filter/names/resolver.h"

struct filtered_event {
	struct sample_judge judge;
	u64 dropped;
};

/* session->filter */
struct file_filter {
	struct perf_session *session;
	unsigned int flags;
	struct filter filter;
	/* Its ANDed parts. The first @nr_numbers need no names, and so no earlier records. */
	const struct filter_node **parts;
	int nr_parts, nr_numbers;
	bool by_place;			/* the others depend on the thread and ip alone */
	struct name_resolver resolver;
	struct seen_comms comms;

	bool checked;			/* against the recording's events */
	bool refused;			/* an error has been printed; no record is wanted now */
	bool warned_of_counts;
	struct filtered_event *events;	/* by the evsel's index */
	int nr_events;
	const struct evswitch *switches;	/* or NULL */
	u64 began;			/* the earliest time so far, or 0 */
	bool marked;			/* perf record has given that time */

	struct awaited_chains chains;
	bool tests_frames;
	struct list_head held;		/* samples that wait for their deferred frames */
	bool releasing;			/* the sample in hand is one of those, and has passed */
	int err;			/* of the tool, for a record that the filter gave it */
	struct drop_watcher watcher;
	struct input_memory memory;
	struct place_cache places;
};

/* Returns FILE_FILTER_REFUSED. */
int file_filter__print_error(const struct filter_error *err);
/* Of those that show only once the whole recording has been read. */
void file_filter__warn_of_near_misses(struct file_filter *ff);

#endif /* __PERF_FILE_FILTER_PRIVATE_H */
