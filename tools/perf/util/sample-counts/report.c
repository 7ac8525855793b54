// SPDX-License-Identifier: GPL-2.0
/*
 * The drop counts in a recording. They are stored as PERF_RECORD_LOST_SAMPLES
 * with a flag, which every perf can read, but they are no loss.
 */
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "counts.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

void evsel__make_drop_count(const struct evsel *evsel, u64 dropped, u64 time,
			    struct perf_record_lost_samples_and_ids *record,
			    struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	*sample = (struct perf_sample) {
		.pid = -1, .tid = -1, .time = time, .id = evsel->core.ids ? evsel->core.id[0] : 0,
	};
	*record = (struct perf_record_lost_samples_and_ids) {
		.lost.header.type = PERF_RECORD_LOST_SAMPLES,
		.lost.header.misc = PERF_RECORD_MISC_LOST_SAMPLES_BPF,
		.lost.header.size = sizeof(record->lost),
		.lost.lost = dropped,
	};
	if (attr->sample_id_all)
		record->lost.header.size += perf_event__synthesize_id_sample(record->sample_ids,
									     attr->sample_type,
									     sample);
}

bool perf_event__is_drop_count(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_LOST_SAMPLES &&
	       event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF;
}

/* @evsel is NULL if the record names no known event. */
void evlist__account_drops(struct evlist *evlist, const struct perf_tool *tool,
			   struct evsel *evsel, const union perf_event *event)
{
	u32 *nr_events = evlist__stats(evlist)->nr_events;
	u64 dropped = event->lost_samples.lost;

	/* The record was counted by its type on the way here. */
	if (nr_events[PERF_RECORD_LOST_SAMPLES])
		nr_events[PERF_RECORD_LOST_SAMPLES]--;

	if (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_TRUNCATED && evlist__session(evlist))
		perf_header__set_truncated(&evlist__session(evlist)->header);

	if (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_OVERWRITTEN) {
		if (evsel)
			evsel->sample_counts.overwritten_in_file += dropped;
		if (tool->show_drops)
			printf("%s: overwrote %" PRIu64 " samples\n", evsel__name(evsel), dropped);
		return;
	}

	evlist__stats(evlist)->total_dropped_samples += dropped;
	if (evsel)
		evsel->sample_counts.dropped_in_file += dropped;
	if (evsel && event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_LATER)
		evsel->sample_counts.dropped_later += dropped;

	if (tool->show_drops && dropped)
		printf("%s: dropped %" PRIu64 " samples\n", evsel__name(evsel), dropped);
}

u64 evlist__dropped_by_inject(struct evlist *evlist)
{
	struct evsel *evsel;
	u64 dropped = 0;

	evlist__for_each_entry(evlist, evsel)
		dropped += evsel->sample_counts.dropped_later - evsel->sample_counts.dropped_now;
	return dropped;
}

enum drop_origin { BY_RECORD, BY_INJECT, BY_OPTION, NR_ORIGINS };

static u64 add_drops(const struct evsel *evsel, u64 *drops)
{
	const struct sample_counts *counts = &evsel->sample_counts;

	drops[BY_RECORD] += counts->dropped_in_file - counts->dropped_later;
	drops[BY_INJECT] += counts->dropped_later - counts->dropped_now;
	drops[BY_OPTION] += counts->dropped_now;
	return counts->dropped_in_file;
}

/*
 * Returns the drops of an event, or of its whole group where the group is shown as one.
 * @origins says who dropped them. It is empty if that goes without saying, as they are
 * all the recording's or all this command's.
 */
static u64 describe_drops(struct evsel *evsel, char *origins, size_t size)
{
	static const char * const names[NR_ORIGINS] = {
		[BY_RECORD] = "while recording",
		[BY_INJECT] = "by perf inject",
		[BY_OPTION] = "by --filter",
	};
	u64 drops[NR_ORIGINS] = {}, total = add_drops(evsel, drops);
	struct evsel *member;
	int len = 0;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			total += add_drops(member, drops);
	}

	origins[0] = '\0';
	if (total == drops[BY_RECORD] || total == drops[BY_OPTION])
		return total;

	for (int i = 0; i < NR_ORIGINS; i++) {
		if (drops[i])
			len += scnprintf(origins + len, size - len, "%s%" PRIu64 " %s",
					 len ? ", " : "", drops[i], names[i]);
	}
	return total;
}

static u64 count_overwritten(struct evsel *evsel)
{
	u64 total = evsel->sample_counts.overwritten_in_file;
	struct evsel *member;

	if (evsel__is_group_event(evsel)) {
		for_each_group_member(member, evsel)
			total += member->sample_counts.overwritten_in_file;
	}
	return total;
}

/* For the heading of a table: each line comes after a newline, and has none at its end. */
size_t evsel__fprintf_drops(struct evsel *evsel, FILE *fp)
{
	char origins[128];
	u64 total = describe_drops(evsel, origins, sizeof(origins));
	size_t printed = 0;

	if (total)
		printed += fprintf(fp, "\n# Dropped samples: %" PRIu64, total);
	if (origins[0])
		printed += fprintf(fp, "\n# Of those: %s", origins);
	total = count_overwritten(evsel);
	if (total)
		printed += fprintf(fp, "\n# Overwritten samples: %" PRIu64, total);
	return printed;
}

/* For the title of a browser. */
int evsel__scnprintf_drops(struct evsel *evsel, char *buf, size_t size)
{
	char origins[128];
	u64 total = describe_drops(evsel, origins, sizeof(origins));
	int len = 0;

	if (total)
		len += scnprintf(buf, size, ", Dropped: %" PRIu64, total);
	if (origins[0])
		len += scnprintf(buf + len, size - len, " (%s)", origins);
	total = count_overwritten(evsel);
	if (total)
		len += scnprintf(buf + len, size - len, ", Overwritten: %" PRIu64, total);
	return len;
}

void evlist__explain_no_samples(struct evlist *evlist)
{
	if (evlist__stats(evlist)->total_dropped_samples &&
	    !evlist__stats(evlist)->nr_events[PERF_RECORD_SAMPLE])
		ui__warning("The filter kept nothing: all %" PRIu64 " samples were dropped.\n",
			    evlist__stats(evlist)->total_dropped_samples);
}
