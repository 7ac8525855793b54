// SPDX-License-Identifier: GPL-2.0
/* Counts the kept, dropped and lost samples of open events. */
#include <inttypes.h>
#include <string.h>
#include <internal/xyarray.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>

#include "counts.h"
#include "hits.h"
#include "overwritten.h"
#include "ring.h"
#include "util/amd-ibs/open.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/kernel-support/features.h"
#include "util/mmap.h"
#include "util/off_cpu.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"
#include "util/sample-filter/record/backend.h"
#include "util/sample-filter/record/live.h"
#include "util/synthetic-events.h"

/*
 * With PERF_SAMPLE_READ the count would be in every sample, where a perf that
 * does not know of it would take it for the next field.
 */
void evlist__ask_for_drop_counts(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct perf_event_attr *attr = &evsel->core.attr;

		if (!(attr->sample_type & PERF_SAMPLE_READ) && kernel_has(KERNEL_FORMAT_DROPPED))
			attr->read_format |= PERF_FORMAT_DROPPED;
	}
}

/* For the attributes in a file: no sample depends on the bit, and older perfs lack it. */
void perf_event_attr__hide_drop_count(struct perf_event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_READ))
		attr->read_format &= ~(u64)PERF_FORMAT_DROPPED;
}

static void add_kept(struct evlist *evlist, u64 id, u64 count)
{
	struct evsel *evsel = count ? evlist__id2evsel(evlist, id) : NULL;

	/* With --threads, several readers count at once. */
	if (evsel)
		__atomic_fetch_add(&evsel->sample_counts.kept, count, __ATOMIC_RELAXED);
}

static void note_comm(struct evlist *evlist, const struct perf_mmap *map, u64 position)
{
	u64 name[3] = {};

	position += offsetof(struct perf_record_comm, comm);
	name[0] = *(const u64 *)ring_word(map, position);
	if (!memchr(name, '\0', sizeof(*name)))
		name[1] = *(const u64 *)ring_word(map, position + sizeof(*name));
	evlist__filters_saw_comm(evlist, (const char *)name);
}

/*
 * Count the samples that perf_mmap__read_init() has found. They cannot be
 * counted later, as the output may be compressed or a pipe.
 */
void evlist__count_kept(struct evlist *evlist, const struct perf_mmap *map)
{
	u64 size = map->end - map->start, run_id = 0, run = 0;
	size_t id_offset = evlist__id_offset(evlist);
	const struct perf_event_header *header;

	for (u64 done = 0; done < size; done += header->size) {
		u64 position = map->start + done, id;

		header = ring_word(map, position);
		if (!header->size)
			break;
		if (header->type == PERF_RECORD_COMM)
			note_comm(evlist, map, position);
		if (header->type != PERF_RECORD_SAMPLE)
			continue;

		id = ring_sample_id(map, position, id_offset);
		if (id != run_id) {
			add_kept(evlist, run_id, run);
			run_id = id;
			run = 0;
		}
		run++;
	}
	add_kept(evlist, run_id, run);
}

/*
 * Count s390's entries as its driver does in basic mode. Both pieces are whole pages. Their
 * space is about to be given back, so this is when the buffer is fullest.
 */
void evlist__count_aux(struct evlist *evlist, struct mmap *map, const void *data1,
		       size_t len1, const void *data2, size_t len2)
{
	struct cpumsf_decoder dec = { .machine_type = CPUMSF_NO_MACHINE };
	struct evsel *evsel = evlist__cpumsf_pages_event(evlist);
	struct auxtrace_mmap *aux = &map->auxtrace_mmap;
	struct sample_counts *counts;

	if (!evsel)
		return;

	cpumsf_decoder__configure(&dec, &evsel->core.attr);
	for (size_t at = 0; at + CPUMSF_PAGE_SIZE <= len1 + len2; at += CPUMSF_PAGE_SIZE)
		cpumsf_decoder__count_page(&dec, at < len1 ? data1 + at : data2 + (at - len1));

	counts = &evsel->sample_counts;
	counts->kept += dec.counts.samples;
	counts->dropped_in_pages += dec.counts.invalid + dec.counts.wait + dec.counts.excluded;
	counts->lost_in_pages += dec.counts.lost;
	counts->aux_filled += auxtrace_mmap__read_head(aux, /*kernel_is_64_bit=*/1) - aux->prev ==
			      aux->len;
}

static bool kernel_counts_drops(const struct evsel *evsel)
{
	return evsel->core.attr.read_format & PERF_FORMAT_DROPPED;
}

/* The event's lost and dropped samples so far, over all CPUs and threads. */
static struct perf_counts_values read_totals(struct evsel *evsel)
{
	struct perf_counts_values total = {}, one;
	struct xyarray *fds = evsel->core.fd;
	/* These are read first, so that a hit in between is not taken for a drop. */
	u64 hits = evsel__count_of_hits(evsel);

	for (int cpu = 0; fds && cpu < xyarray__max_x(fds); cpu++) {
		/* For each thread that exits while events are opened, @fds has a stale column. */
		for (int thread = 0; thread < perf_thread_map__nr(evsel->core.threads); thread++) {
			/* A thread may have gone before its event was opened. */
			if (perf_evsel__read(&evsel->core, cpu, thread, &one) < 0)
				continue;
			total.val += one.val;
			total.lost += one.lost;
			total.dropped += one.dropped;
		}
	}
	if (!kernel_counts_drops(evsel))
		total.dropped = evsel__filter_dropped_count(evsel);
	/* On a probe, the difference includes what the kernel has counted. */
	if (hits > total.val)
		total.dropped = hits - total.val + (evsel->probe ? 0 : total.dropped);
	total.dropped += evsel->sample_counts.dropped_in_pages + evsel__dropped_by_perf(evsel);
	total.lost += evsel->sample_counts.lost_in_pages;
	return total;
}

/* For the end of a live display's heading. Nothing while there are no drops. */
int evsel__scnprintf_dropped(struct evsel *evsel, char *buf, size_t size)
{
	u64 dropped = read_totals(evsel).dropped;

	return dropped ? scnprintf(buf, size, " dropped by filter: %" PRIu64, dropped) : 0;
}

/* Of a @total so far, count what goes beyond *@written. */
static int synthesize_growth(struct evsel *evsel, u64 total, u64 *written, u16 flag,
			     const struct perf_tool *tool, perf_event__handler_t process)
{
	struct perf_record_lost_samples_and_ids record;
	struct perf_sample sample;

	if (total <= *written)
		return 0;

	evsel__make_drop_count(evsel, total - *written, /*time=*/0, &record, &sample);
	record.lost.header.misc |= flag;
	*written = total;
	return process(tool, (union perf_event *)&record, &sample, NULL);
}

/* Give @process records of each event's dropped and overwritten samples since the last call. */
int evlist__synthesize_drops(struct evlist *evlist, const struct perf_tool *tool,
			     perf_event__handler_t process)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		struct sample_counts *counts = &evsel->sample_counts;
		int err;

		err = synthesize_growth(evsel, read_totals(evsel).dropped, &counts->dropped_written,
					/*flag=*/0, tool, process);
		if (err)
			return err;
		err = synthesize_growth(evsel, evsel__overwritten(evsel, /*exact=*/NULL),
					&counts->overwritten_written,
					PERF_RECORD_MISC_LOST_SAMPLES_OVERWRITTEN, tool, process);
		if (err)
			return err;
	}
	return 0;
}

/* Give @process the record from which 'elapsed' counts, if the recording has a filter. */
int evlist__synthesize_beginning(struct evlist *evlist, const struct perf_tool *tool,
				 perf_event__handler_t process)
{
	u64 began = evlist__filters_began(evlist);
	struct perf_record_lost_samples_and_ids record;
	struct perf_sample sample;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!began || !evsel->core.attr.sample_id_all ||
		    !(evsel->core.attr.sample_type & PERF_SAMPLE_TIME))
			continue;
		evsel__make_drop_count(evsel, /*dropped=*/0, began, &record, &sample);
		return process(tool, (union perf_event *)&record, &sample, NULL);
	}
	return 0;
}

/* Whether anything but --filter, which has a counter of its own, may reject a sample. */
static bool kernel_may_drop(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel->bpf_fd >= 0)
		return !evsel->probe;
	if (evsel__is_ibs(evsel))
		return evsel__ibs_may_drop(evsel);
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->exclude_user || attr->exclude_kernel || attr->exclude_idle);
}

/*
 * Who made the drops that were counted in the kernel? PERF_FORMAT_DROPPED is one number
 * for the event and the filter, so it belongs to either only if the other cannot drop.
 */
static const char *kernel_stage_name(struct evsel *evsel)
{
	/* The drivers of some other PMUs reject samples whatever the event excludes. */
	bool known_driver = evsel->core.attr.type == PERF_TYPE_SOFTWARE || evsel__is_ibs(evsel);

	if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
		return "the kernel's filter";
	if (!evsel->live_filter || !evsel->live_filter->backend)
		return "the event";
	if (!kernel_counts_drops(evsel) || (known_driver && !kernel_may_drop(evsel)))
		return "the kernel's filter";
	return "the event or the kernel's filter";
}

static void fprintf_stages(struct evsel *evsel, u64 dropped, FILE *fp)
{
	const struct live_filter *live = evsel->live_filter;
	bool apart = live && live->backend && live->counts_drops;
	const char * const names[] = {
		apart ? "the event" : kernel_stage_name(evsel), "the kernel's filter", "perf",
	};
	u64 drops[] = { 0, 0, evsel__dropped_by_perf(evsel) };
	const char *separator = "";

	if (apart)
		drops[1] = min(evsel__filter_dropped_count(evsel), dropped - drops[2]);
	drops[0] = dropped - drops[1] - drops[2];
	if (!!drops[0] + !!drops[1] + !!drops[2] < 2)
		return;

	fprintf(fp, "[ perf record: %s: dropped", evsel__name(evsel));
	for (size_t i = 0; i < ARRAY_SIZE(drops); i++) {
		if (!drops[i])
			continue;
		fprintf(fp, "%s %" PRIu64 " by %s", separator, drops[i], names[i]);
		separator = ",";
	}
	fprintf(fp, " ]\n");
}

static void fprintf_counts(struct evsel *evsel, FILE *fp)
{
	bool filtered = evsel->live_filter || evsel->bpf_fd >= 0;
	bool partial = filtered && !kernel_counts_drops(evsel) && kernel_may_drop(evsel);
	struct perf_counts_values total = read_totals(evsel);
	u64 kept = evsel->sample_counts.kept - evsel__dropped_by_perf(evsel);
	unsigned int pauses = evsel->sample_counts.aux_filled;
	bool exact = true;
	u64 overwritten = evsel__overwritten(evsel, &exact);

	fprintf(fp, "[ perf record: %s: %" PRIu64 " kept, %" PRIu64 " dropped, %" PRIu64 " lost",
		evsel__name(evsel), kept, total.dropped, total.lost);
	if (overwritten || !exact)
		fprintf(fp, ", %s%" PRIu64 " overwritten", exact ? "" : "about ", overwritten);
	if (evsel__needs_hit_counter(evsel) && !evsel->sample_counts.hits)
		fprintf(fp, " (the drops of the kernel's filter go uncounted)");
	else if (partial && evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		fprintf(fp, " (with :S the kernel's own drops go uncounted)");
	else if (partial)
		fprintf(fp, " (this kernel's own drops go uncounted)");
	fprintf(fp, " ]\n");
	fprintf_stages(evsel, total.dropped, fp);
	if (pauses)
		fprintf(fp, "[ perf record: %s: sampling paused %u time%s, as %s ]\n",
			evsel__name(evsel), pauses, pauses == 1 ? "" : "s",
			"the AUX buffer was full; -m ,PAGES enlarges it");

	/* A lost sample had passed the filter, unless it was lost in s390's pages. */
	if (!kept && !overwritten && exact && total.dropped &&
	    (!total.lost || evsel__records_cpumsf_pages(evsel))) {
		fprintf(fp, "[ perf record: %s: the filter kept nothing ]\n", evsel__name(evsel));
		evsel__explain_empty_filter(evsel, fp);
	}
}

void evlist__fprintf_sample_counts(struct evlist *evlist, FILE *fp)
{
	struct evsel *evsel;

	evlist__warn_of_cut_strings(evlist);
	evlist__for_each_entry(evlist, evsel) {
		/* Leave out the events whose samples have not been counted. */
		if (evsel__is_dummy_event(evsel) ||
		    (evsel__is_aux_event(evsel) && !evsel__records_cpumsf_pages(evsel)) ||
		    (evsel__name_is(evsel, OFFCPU_EVENT) && !evsel->live_filter))
			continue;
		if (evsel->core.attr.sample_period || evsel__is_ibs(evsel))
			fprintf_counts(evsel, fp);
	}
}
