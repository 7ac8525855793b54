// SPDX-License-Identifier: GPL-2.0
/* Makes events sample what their filters test, so that the file can be filtered the same way. */
#include "util/bpf-gen/regs.h"
#include "live-private.h"
#include "util/debug.h"
#include "util/record.h"

static void note(const struct filter_test *test)
{
	const struct filter_sample_bit *bit;

	bit = filter_sample_bit__find(filter_field__sample_bit(test->field));
	pr_warning("Note: --filter tests '%s', so %s is turned on%s%s\n",
		   FILTER_QUOTE(&test->span), bit->name, bit->option ? ", as by " : "",
		   bit->option ?: "");
}

/* A file needs PERF_RECORD_CGROUP for the names, and perf decides that before evsel__config(). */
void evlist__track_cgroups_for_filters(struct evlist *evlist, struct record_opts *opts)
{
	const struct filter_test *test;
	struct evsel *evsel;
	int i;

	evlist__for_each_filtered(evlist, evsel) {
		live_filter__for_each_test(evsel->live_filter, test, i) {
			if (test->field->type == FILTER_TYPE_CGROUP && !opts->record_cgroup) {
				opts->record_cgroup = true;
				note(test);
			}
		}
	}
}

static void track_data_mappings(struct evlist *evlist, struct record_opts *opts)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		evsel->core.attr.mmap_data |= evsel->tracking;
	/* The events are configured, but the synthesis of existing mappings still reads this. */
	opts->record_data_mmap = true;
}

static void turn_on(struct evsel *evsel, struct record_opts *opts, const struct filter_test *test)
{
	u64 bit = filter_field__sample_bit(test->field);

	if (bit == PERF_SAMPLE_ID) {
		evsel__set_sample_id(evsel, false);
	} else if (bit == PERF_SAMPLE_WEIGHT) {
		arch_evsel__set_sample_weight(evsel);
	} else {
		if (bit == PERF_SAMPLE_WEIGHT_STRUCT)
			evsel__reset_sample_bit(evsel, WEIGHT);
		__evsel__set_sample_bit(evsel, bit);
	}

	if (bit == PERF_SAMPLE_ADDR)
		track_data_mappings(evsel->evlist, opts);
}

/* *@noted has the bits that need no further note. */
static void sample_field(struct evsel *evsel, struct record_opts *opts,
			 const struct filter_test *test, u64 *noted)
{
	struct filter_event event;

	evsel__describe_for_filter(evsel, &event);
	if (!filter_field__suits(test->field, &event))
		return;
	if (test->reg)
		evsel->core.attr.sample_regs_intr |= 1ULL << test->reg->perf_reg;
	if (filter_field__sampled(test->field, &event))
		return;

	turn_on(evsel, opts, test);
	if (!(*noted & filter_field__sample_bit(test->field)))
		note(test);
	*noted |= filter_field__sample_bit(test->field);
}

void evlist__config_sample_filters(struct evlist *evlist, struct record_opts *opts)
{
	bool has_ids = evlist__nr_entries(evlist) > 1 || opts->sample_id || opts->sample_identifier;
	u64 noted = has_ids ? PERF_SAMPLE_ID : 0;
	const struct filter_test *test;
	struct evsel *evsel;
	int i;

	/* For commands that have not checked; a failure shows when the filters are to start. */
	if (!*evlist__sample_filters(evlist) || evlist__check_sample_filters(evlist, opts, NULL))
		return;

	evlist__for_each_filtered(evlist, evsel) {
		struct evsel *leader = evsel__leader(evsel);

		live_filter__for_each_test(evsel->live_filter, test, i) {
			sample_field(evsel, opts, test, &noted);
			/* A member of a ':S' group is about to get the leader's sample_type. */
			if (leader->sample_read)
				sample_field(leader, opts, test, &noted);
		}
	}
}
