// SPDX-License-Identifier: GPL-2.0
/*
 * The drop counts in a recording. They are stored as PERF_RECORD_LOST_SAMPLES
 * with a flag, which every perf can read, but they are no loss.
 */
#include <inttypes.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "counts.h"
#include "util/tool.h"

bool perf_event__is_drop_count(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_LOST_SAMPLES &&
	       event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF;
}

/* @evsel is NULL if the record names no known event. */
void evlist__account_drops(struct evlist *evlist, const struct perf_tool *tool,
			   struct evsel *evsel, u64 dropped)
{
	u32 *nr_events = evlist__stats(evlist)->nr_events;

	evlist__stats(evlist)->total_dropped_samples += dropped;
	if (evsel)
		evsel->sample_counts.dropped_in_file += dropped;

	if (tool->show_drops)
		printf("%s: dropped %" PRIu64 " samples\n", evsel__name(evsel), dropped);

	/* The record was counted by its type on the way here. */
	if (nr_events[PERF_RECORD_LOST_SAMPLES])
		nr_events[PERF_RECORD_LOST_SAMPLES]--;
}

/* The drops of an event, or of its whole group where the group is shown as one. */
u64 evsel__dropped_in_file(struct evsel *evsel)
{
	u64 dropped = evsel->sample_counts.dropped_in_file;
	struct evsel *member;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			dropped += member->sample_counts.dropped_in_file;
	}
	return dropped;
}

void evlist__explain_no_samples(struct evlist *evlist)
{
	if (evlist__stats(evlist)->total_dropped_samples &&
	    !evlist__stats(evlist)->nr_events[PERF_RECORD_SAMPLE])
		ui__warning("The filter kept nothing: all %" PRIu64 " samples were dropped.\n",
			    evlist__stats(evlist)->total_dropped_samples);
}
