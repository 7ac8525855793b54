// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/time64.h>

#include "live-private.h"
#include "s390-pages.h"
#include "util/debug.h"
#include "util/kernel-support/features.h"
#include "util/record.h"
#include "util/s390-cpumsf/event.h"
#include "util/sample.h"
#include "util/sample-filter/common/option.h"

/* A z10 has the smallest entries, and so the most of them in a page. */
#define MOST_ENTRIES	(CPUMSF_TRAILER_OFFSET / (CPUMSF_BASIC_SIZE + 64))

static int refuse(const struct filter_test *test, const char *message, const char *hint)
{
	struct filter_error err;

	filter_error__set(&err, test ? &test->span : NULL, "%s", message);
	filter_error__hint(&err, "%s", hint);
	return sample_filter__report(&err);
}

int evsel__check_s390_filter(struct evsel *evsel, const struct record_opts *opts)
{
	bool pages = evsel__records_cpumsf_pages(evsel), names_tasks = false;
	bool wide = opts->target.system_wide || opts->target.cpu_list;
	const struct filter_test *test;
	int i;

	if ((evsel->core.attr.type != PERF_TYPE_HARDWARE &&
	     evsel->core.attr.type != PERF_TYPE_RAW) || !kernel_has_pmu("cpum_sf", "type"))
		return 0;

	live_filter__for_each_test(evsel->live_filter, test, i) {
		u64 bit = filter_field__sample_bit(test->field);

		names_tasks |= bit == PERF_SAMPLE_TID ||
			       filter_type__is_location(test->field->type);
		if (bit == PERF_SAMPLE_CPU && pages && opts->target.per_thread && !wide)
			return refuse(test, "with --per-thread, rbd000 does not note the CPU",
				      "leave --per-thread out");
		/* In basic mode a sample gets the cgroup of the task that takes the interrupt. */
		if (bit == PERF_SAMPLE_CGROUP && (pages || wide))
			return refuse(test, "s390's sampling facility does not note the cgroup",
				      "record one cgroup with -G, or filter on pid or comm");
	}
	if (pages && opts->use_clockid)
		return refuse(NULL, "with -k, rbd000's samples get their times only at the end",
			      "leave -k out, or use 'perf report --filter'");
	if (!pages && wide && names_tasks)
		pr_warning("Note: --filter: the last samples of a task that ends, up to 126 of %s, come without its pid and names. rbd000 keeps those.\n",
			   evsel__name(evsel));
	return 0;
}

/* The driver reports half of the buffer at a time, so this allows for a far slower machine. */
u64 s390_pages__max_delay(const struct evsel *evsel, const struct record_opts *opts)
{
	struct cpumsf_decoder decoder = {};

	cpumsf_decoder__configure(&decoder, &evsel->core.attr);
	return max_t(u64, decoder.interval * MOST_ENTRIES * opts->auxtrace_mmap_pages,
		     NSEC_PER_SEC);
}

/* The decoder's "where" is the address in memory. */
static int fetch(void *context __maybe_unused, uint64_t where, size_t nr_pages, uint8_t *bytes)
{
	memcpy(bytes, (void *)(uintptr_t)where, nr_pages * CPUMSF_PAGE_SIZE);
	return 0;
}

void s390_pages__init(struct s390_pages *pages, struct evsel *evsel, s390_pages_keeps_fn *keeps,
		      void *priv)
{
	*pages = (struct s390_pages) {
		.evsel = evsel, .keeps = keeps, .priv = priv,
		.decoder = { .machine_type = CPUMSF_NO_MACHINE, .fetch = fetch },
	};
	cpumsf_decoder__configure(&pages->decoder, &evsel->core.attr);
}

void s390_pages__exit(struct s390_pages *pages)
{
	cpumsf_decoder__exit(&pages->decoder);
}

int s390_pages__add(struct s390_pages *pages, struct perf_record_auxtrace *record, u64 *last_time)
{
	u8 *bytes = (u8 *)record + record->header.size;
	struct cpumsf_stream *stream;

	if (!pages->evsel)
		return 0;

	stream = cpumsf_decoder__stream(&pages->decoder, record->cpu, record->tid, /*create=*/true);
	if (!stream)
		return -ENOMEM;

	for (u64 at = 0; at + CPUMSF_PAGE_SIZE <= record->size; at += CPUMSF_PAGE_SIZE) {
		if (cpumsf_decoder__add_page(&pages->decoder, stream, bytes + at, CPUMSF_PAGE_SIZE,
					     (uintptr_t)(bytes + at), /*aux_end=*/0))
			return -ENOMEM;
	}
	*last_time = max_t(u64, *last_time, cpumsf_timeline__latest(&stream->timeline));
	return 0;
}

void s390_pages__complete(struct s390_pages *pages)
{
	cpumsf_decoder__finish(&pages->decoder);
}

static void judge_entry(struct s390_pages *pages, const struct cpumsf_item *item)
{
	struct evsel *evsel = pages->evsel;
	struct perf_sample sample;

	perf_sample__init(&sample, /*all=*/true);
	cpumsf_item__fill_sample(item, &sample);
	sample.evsel = evsel__get(evsel);
	sample.period = cpumsf_sample_period(&evsel->core.attr);
	sample.id = evsel->core.id[0];
	sample.stream_id = sample.id;

	if (!pages->keeps(pages->priv, &sample))
		cpumsf_entry__clear((u8 *)(uintptr_t)item->sample.where, item->sample.size);
	perf_sample__exit(&sample);
}

int s390_pages__judge(struct s390_pages *pages, u64 before)
{
	struct cpumsf_item item;
	int ret;

	while ((ret = cpumsf_decoder__next(&pages->decoder, before, &item)) > 0) {
		if (item.kind == CPUMSF_ITEM_SAMPLE)
			judge_entry(pages, &item);
	}
	return ret;
}
