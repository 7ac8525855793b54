// SPDX-License-Identifier: GPL-2.0
/* Makes events sample what their filters test, so that the file can be filtered the same way. */
#include <elf.h>
#include <linux/zalloc.h>

#include "util/bpf-gen/regs.h"
#include "judge.h"
#include "live-private.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/evsel_config.h"
#include "util/record.h"

static void note(const struct filter_test *test)
{
	const struct filter_sample_bit *bit;

	bit = filter_sample_bit__find(filter_field__sample_bit(test->field));
	pr_warning("Note: --filter tests '%s', so %s is turned on%s%s\n",
		   FILTER_QUOTE(&test->span), bit->name, bit->option ? ", as by " : "",
		   bit->option ?: "");
}

static bool names_data(const struct filter_test *test)
{
	return test->field->source == FILTER_SRC_ADDR &&
	       filter_type__is_location(test->field->type);
}

/*
 * The records of tasks and mappings need an event of their own if the sampling one is
 * paused at times, or if its buffer is overwritten, where they would be the first to go.
 */
static int track_apart(struct evlist *evlist, const struct record_opts *opts)
{
	struct evsel *tracker = evlist__get_tracking_event(evlist);
	struct evsel_config_term *term = evsel__get_config_term(tracker, OVERWRITE);

	if (!(term ? term->val.overwrite : opts->overwrite) && opts->ctl_fd <= 0 &&
	    !evlist__event_enable_timer(evlist))
		return 0;

	tracker = evlist__findnew_tracking_event(evlist, /*system_wide=*/false);
	term = tracker ? zalloc(sizeof(*term)) : NULL;
	if (!term)
		return -ENOMEM;
	term->type = EVSEL__CONFIG_TERM_OVERWRITE;
	list_add_tail(&term->list, &tracker->config_terms);
	return 0;
}

/* A file needs PERF_RECORD_CGROUP for the names. */
void evlist__track_cgroups_for_filters(struct evlist *evlist, struct record_opts *opts)
{
	const struct live_options *options = *evlist__sample_filters(evlist);
	const struct live_option *option;
	const struct filter_test *test;

	for (option = options ? options->first : NULL; option; option = option->next) {
		filter__for_each_test(&option->filter, test) {
			if (test->field->type == FILTER_TYPE_CGROUP && !opts->record_cgroup) {
				opts->record_cgroup = true;
				note(test);
			}
		}
	}
}

int evlist__track_for_filters(struct evlist *evlist, struct record_opts *opts)
{
	const struct filter_test *test;
	struct evsel *evsel;
	int i;

	evlist__track_cgroups_for_filters(evlist, opts);
	evlist__for_each_filtered(evlist, evsel) {
		live_filter__for_each_test(evsel->live_filter, test, i)
			opts->record_data_mmap |= names_data(test);
	}
	return evlist__is_judged_by_tasks(evlist) ? track_apart(evlist, opts) : 0;
}

static void track_data_mappings(struct evlist *evlist, struct record_opts *opts)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		evsel->core.attr.mmap_data |= evsel->tracking;
	/* The events are configured, but the synthesis of existing mappings still reads this. */
	opts->record_data_mmap = true;
}

/* As -g does, but for this event alone. */
static void turn_on_frames(struct evsel *evsel, struct record_opts *opts)
{
	struct callchain_param param = callchain_param;

	if (param.record_mode == CALLCHAIN_NONE)
		parse_callchain_record(pt_regs_host_machine() == EM_S390 ? "dwarf" : "fp", &param);
	param.enabled = true;
	param.defer = false;
	evsel__config_callchain(evsel, opts, &param);
	if (param.record_mode == CALLCHAIN_DWARF)
		track_data_mappings(evsel->evlist, opts);
}

/* A thread may sleep for any time before the kernel gives the frames that it has put off. */
static void undefer_frames(struct evsel *evsel)
{
	if (!evsel->core.attr.defer_callchain)
		return;
	evsel->core.attr.defer_callchain = 0;
	pr_warning("Note: --filter tests the call chains of %s, so they are not deferred\n",
		   evsel__name(evsel));
}

static void turn_on(struct evsel *evsel, struct record_opts *opts, const struct filter_test *test)
{
	u64 bit = filter_field__sample_bit(test->field);

	if (bit == PERF_SAMPLE_ID) {
		evsel__set_sample_id(evsel, false);
	} else if (bit == PERF_SAMPLE_CALLCHAIN) {
		turn_on_frames(evsel, opts);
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

	/* An event that has arguments always records them. */
	if (test->path)
		return;

	evsel__describe_for_filter(evsel, &event);
	/* The program that makes these samples gives them a fixed set of fields. */
	if (!filter_field__suits(test->field, &event) || evsel__is_offcpu_event(evsel))
		return;
	if (test->reg)
		evsel->core.attr.sample_regs_intr |= 1ULL << test->reg->perf_reg;
	if (names_data(test))
		track_data_mappings(evsel->evlist, opts);
	if (test->field->frames)
		undefer_frames(evsel);
	if (filter_field__sampled(test->field, &event))
		return;

	turn_on(evsel, opts, test);
	if (!(*noted & filter_field__sample_bit(test->field)))
		note(test);
	*noted |= filter_field__sample_bit(test->field);
}

/* Any wakeup_events does that. With a large one, perf is still woken by the watermark alone. */
static void prevent_batches(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	if (!evsel->live_filter->backend || evsel__blind_spot(evsel) != FILTER_MISSES_BATCHES)
		return;
	if (attr->watermark || !attr->wakeup_events)
		attr->wakeup_events = INT_MAX;
	attr->watermark = 0;
}

/* A sample has the names that the records before it give, and those are in other buffers too. */
static void sample_times(struct evlist *evlist)
{
	bool noted = false;
	struct evsel *evsel;

	if (!evlist__is_judged_by_tasks(evlist))
		return;

	evlist__for_each_entry(evlist, evsel) {
		if ((evsel->core.attr.sample_type & PERF_SAMPLE_TIME) ||
		    (!evsel->tracking && !evsel->live_filter))
			continue;
		evsel__set_sample_bit(evsel, TIME);
		if (!noted)
			pr_warning("Note: --filter tests names, so PERF_SAMPLE_TIME is turned on, as by -T\n");
		noted = true;
	}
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

	sample_times(evlist);
	evlist__for_each_filtered(evlist, evsel) {
		struct evsel *leader = evsel__leader(evsel);

		prevent_batches(evsel);
		live_filter__for_each_test(evsel->live_filter, test, i) {
			sample_field(evsel, opts, test, &noted);
			/* A member of a ':S' group is about to get the leader's sample_type. */
			if (leader->sample_read)
				sample_field(leader, opts, test, &noted);
		}
	}
}
