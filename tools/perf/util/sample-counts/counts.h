/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_COUNTS_H
#define __PERF_SAMPLE_COUNTS_H

#include <stdio.h>
#include <linux/types.h>

struct evlist;
struct evsel;
struct mmap;
struct perf_event_attr;
struct perf_mmap;
struct perf_record_lost_samples_and_ids;
struct perf_tool;
struct perf_sample;
struct machine;
union perf_event;

/*
 * What became of an event's samples. One that was rejected on purpose is
 * dropped, and one that the ring buffer had no room for is lost.
 */
struct sample_counts {
	struct hit_counter *hits;	/* see hits.c; or NULL */
	u64 kept;		/* taken from the ring buffers; the perf stage may drop some */
	u64 dropped_written;	/* drops that have been written to the output */
	u64 written;		/* seen in buffers that are overwritten; see overwritten.c */
	u64 overwritten_written;
	/* What s390's pages hold beside samples, and how often they have filled the AUX buffer */
	u64 dropped_in_pages;
	u64 lost_in_pages;
	unsigned int aux_filled;

	/* While reading a file */
	u64 dropped_in_file;	/* all drops */
	u64 dropped_later;	/* of those, the ones after the recording */
	u64 dropped_now;	/* of those, the ones by this command's --filter */
	u64 overwritten_in_file;
	u64 delivered;		/* samples that the command was given */
	u64 hidden_guests;	/* of those, the ones that it does not show for being a guest's */
	/* What the samples of @dropped_now would have added to the totals of the hists */
	u64 dropped_period;
	u64 dropped_latency;
};

/* While recording: record.c */
void evlist__ask_for_drop_counts(struct evlist *evlist);
void perf_event_attr__hide_drop_count(struct perf_event_attr *attr);
void evlist__count_kept(struct evlist *evlist, const struct perf_mmap *map);
void evlist__count_aux(struct evlist *evlist, struct mmap *map, const void *data1,
		       size_t len1, const void *data2, size_t len2);
int evsel__scnprintf_dropped(struct evsel *evsel, char *buf, size_t size);
int evlist__synthesize_drops(struct evlist *evlist, const struct perf_tool *tool,
			     int (*process)(const struct perf_tool *, union perf_event *,
					    struct perf_sample *, struct machine *));
int evlist__synthesize_beginning(struct evlist *evlist, const struct perf_tool *tool,
				 int (*process)(const struct perf_tool *, union perf_event *,
						struct perf_sample *, struct machine *));
void evlist__fprintf_sample_counts(struct evlist *evlist, FILE *fp);

/* While reading a file: report.c */
/*
 * Make a record of @dropped samples of @evsel, and the @sample that goes with it. Only one
 * that counts none has a @time: it marks when a recording began whose first samples are gone.
 */
void evsel__make_drop_count(const struct evsel *evsel, u64 dropped, u64 time,
			    struct perf_record_lost_samples_and_ids *record,
			    struct perf_sample *sample);
/* A count of overwritten samples is one too. */
bool perf_event__is_drop_count(const union perf_event *event);
void evlist__account_drops(struct evlist *evlist, const struct perf_tool *tool,
			   struct evsel *evsel, const union perf_event *event);
size_t evsel__fprintf_drops(struct evsel *evsel, FILE *fp);
int evsel__scnprintf_drops(struct evsel *evsel, char *buf, size_t size);
/* Samples that were recorded, and dropped by a filter on the file before this command's */
u64 evlist__dropped_by_inject(struct evlist *evlist);
void evlist__explain_no_samples(struct evlist *evlist);

#endif /* __PERF_SAMPLE_COUNTS_H */
