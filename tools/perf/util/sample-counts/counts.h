/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_COUNTS_H
#define __PERF_SAMPLE_COUNTS_H

#include <stdio.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct perf_event_attr;
struct perf_mmap;
struct perf_tool;
struct perf_sample;
struct machine;
union perf_event;

/*
 * What became of an event's samples. One that was rejected on purpose is
 * dropped, and one that the ring buffer had no room for is lost.
 */
struct sample_counts {
	u64 kept;		/* taken from the ring buffers; the perf stage may drop some */
	u64 dropped_written;	/* drops that have been written to the output */
	u64 dropped_in_file;	/* drops that the file being read has counted */
};

/* While recording: record.c */
void evlist__ask_for_drop_counts(struct evlist *evlist);
void perf_event_attr__hide_drop_count(struct perf_event_attr *attr);
void evlist__count_kept(struct evlist *evlist, const struct perf_mmap *map);
int evsel__scnprintf_dropped(struct evsel *evsel, char *buf, size_t size);
int evlist__synthesize_drops(struct evlist *evlist, const struct perf_tool *tool,
			     int (*process)(const struct perf_tool *, union perf_event *,
					    struct perf_sample *, struct machine *));
void evlist__fprintf_sample_counts(struct evlist *evlist, FILE *fp);

/* While reading a file: report.c */
bool perf_event__is_drop_count(const union perf_event *event);
void evlist__account_drops(struct evlist *evlist, const struct perf_tool *tool,
			   struct evsel *evsel, u64 dropped);
u64 evsel__dropped_in_file(struct evsel *evsel);
void evlist__explain_no_samples(struct evlist *evlist);

#endif /* __PERF_SAMPLE_COUNTS_H */
