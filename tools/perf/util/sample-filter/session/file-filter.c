// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <internal/evsel.h>

#include "util/sample-filter/common/option.h"
#include "deferred.h"
#include "file-filter.h"
#include "util/sample-filter/common/sample.h"
#include "ui/ui.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sample-counts/counts.h"
#include "util/session.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

/* What parse_options() exits with for a bad option. */
#define EXIT_USAGE	129

struct filtered_event {
	struct filter_event described;
	u64 dropped;
};

static struct {
	struct filter filter;
	/* Those of its ANDed parts that need no names, and so no order. */
	struct filter numbers;

	struct perf_session *session;
	unsigned int flags;
	bool checked;
	bool warned_of_counts;
	struct filtered_event *events;	/* by the evsel's index */
	int nr_events;
	struct awaited_chains chains;
} ff;

int file_filter__parse_option(const struct option *opt __maybe_unused, const char *text, int unset)
{
	if (unset)
		filter__release(&ff.filter);
	else
		sample_filter__parse_option(&ff.filter, text);
	return 0;
}

bool file_filter__given(void)
{
	return ff.filter.nr_tests;
}

bool file_filter__uses_names(void)
{
	const struct filter_test *test;

	filter__for_each_test(&ff.filter, test) {
		if (filter_type__is_string(test->field->type))
			return true;
	}
	return false;
}

static void __noreturn fail(const struct filter_error *err)
{
	exit_browser(/*wait_for_ok=*/false);
	sample_filter__report(err);
	exit(EXIT_USAGE);
}

void file_filter__refuse(const char *message, const char *hint)
{
	struct filter_error err;

	filter_error__set(&err, NULL, "%s", message);
	filter_error__hint(&err, "%s", hint);
	fail(&err);
}

static void *need(void *memory)
{
	if (!memory)
		file_filter__refuse("out of memory", "");
	return memory;
}

/* A decoder may add events at any time. */
static void add_new_events(struct evlist *evlist)
{
	int nr = evlist__nr_entries(evlist);
	struct evsel *evsel;

	ff.events = need(realloc(ff.events, (nr + 1) * sizeof(*ff.events)));
	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.idx < ff.nr_events)
			continue;
		ff.events[evsel->core.idx].dropped = 0;
		recorded_event__describe(evsel, &ff.events[evsel->core.idx].described);
	}
	ff.nr_events = nr;
}

static void pick_numeric_parts(void)
{
	struct filter_node *part, **tail = &ff.numbers.root.children;

	filter__release(&ff.numbers);
	filter_node__for_each_child(&ff.filter.root, part) {
		if (part->has_strings)
			continue;
		*tail = need(filter_arena__alloc(&ff.numbers.arena, 1, sizeof(*part)));
		**tail = *part;
		tail = &(*tail)->next;
		*tail = NULL;
	}
}

static void check(void)
{
	struct evlist *evlist = ff.session->evlist;
	struct filter_event *events = need(calloc(evlist__nr_entries(evlist) + 1, sizeof(*events)));
	struct filter_setting setting = {
		.events = events,
		.e_machine = recorded_machine(&ff.session->header.env),
	};
	struct filter_error err;
	struct evsel *evsel;

	add_new_events(evlist);
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__is_dummy_event(evsel) || evlist__nr_entries(evlist) == 1)
			events[setting.nr_events++] = ff.events[evsel->core.idx].described;
	}
	if (filter__check(&ff.filter, &setting, &err))
		fail(&err);
	sample_filter__warn_of_cpu(&ff.filter, &setting);
	free(events);

	pick_numeric_parts();
	ff.checked = true;
}

void file_filter__attach(struct perf_session *session, unsigned int flags)
{
	const struct perf_header *header = &session->header;

	if (!file_filter__given())
		return;

	ff.session = session;
	ff.flags = flags;
	ff.checked = false;
	ff.nr_events = 0;

	if (verbose > 0) {
		fputs("filter: ", stderr);
		filter_node__print(&ff.filter.root, stderr);
		fputs("\nfilter: the evaluator runs all of it\n", stderr);
	}

	/* A pipe, and a file that was made from one, describe their machine in records. */
	if (!perf_data__is_pipe(session->data) && perf_header__has_feat(header, HEADER_ARCH) &&
	    !perf_header__has_feat(header, HEADER_AUXTRACE))
		check();
}

/* A sample that holds counter values stands for their growth since the one before. */
static void pass_over_counts(struct evlist *evlist, struct evsel *evsel, struct perf_sample *sample)
{
	u64 format = evsel->core.attr.read_format;
	bool by_thread = perf_evsel__attr_has_per_thread_sample_period(&evsel->core);
	bool group = format & PERF_FORMAT_GROUP;
	struct sample_read_value *value = group ? sample->read.group.values : &sample->read.one;
	u64 nr = group ? sample->read.group.nr : 1;

	for (; nr--; value = next_sample_read_value(value, format)) {
		struct perf_sample_id *sid = evlist__id2sid(evlist, value->id);
		u64 *last = sid ? perf_sample_id__get_period_storage(sid, sample->tid, by_thread) :
				  NULL;

		if (last)
			*last = value->value;
	}

	if ((ff.flags & FILE_FILTER_COPYING) && !ff.warned_of_counts) {
		pr_warning("Warning: --filter: samples of %s hold counter values. In the output, the\n"
			   "counts of a dropped sample go to the next one that is kept.\n",
			   evsel__name(evsel));
		ff.warned_of_counts = true;
	}
}

static bool drop_unless(const struct filter *filter, struct evsel *evsel,
			struct perf_sample *sample, struct machine *machine)
{
	struct evlist *evlist = ff.session->evlist;
	struct filtered_event *event;

	if (evsel->core.idx >= ff.nr_events)
		add_new_events(evlist);
	event = &ff.events[evsel->core.idx];
	if (recorded_sample__passes(filter, &event->described, sample, machine))
		return false;

	event->dropped++;
	evlist__stats(evlist)->nr_events[0]--;
	evlist__stats(evlist)->nr_events[PERF_RECORD_SAMPLE]--;
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		pass_over_counts(evlist, evsel, sample);
	return true;
}

/* Putting a sample in order costs more than judging it, so judge first where that can be done. */
static bool drop_unsorted(struct perf_session *session, union perf_event *event)
{
	struct perf_sample sample;
	struct evsel *evsel;
	bool drop;

	/* A foreign sample can be parsed only once, and a decoder keeps time by all of them. */
	if (!ff.checked || !ff.numbers.root.children || !session->tool->ordered_events ||
	    session->header.needs_swap || session->auxtrace)
		return false;

	evsel = evlist__event2evsel(session->evlist, event);
	if (!evsel || (evsel->core.attr.sample_type & PERF_SAMPLE_READ))
		return false;

	perf_sample__init(&sample, /*all=*/false);
	drop = !evsel__parse_sample(evsel, event, &sample) &&
	       drop_unless(&ff.numbers, evsel, &sample, /*machine=*/NULL);
	perf_sample__exit(&sample);
	return drop;
}

static bool is_needed_feature(u64 feature)
{
	return feature == HEADER_ARCH || feature == HEADER_CPUID ||
	       feature == HEADER_PMU_MAPPINGS || feature == HEADER_PMU_CAPS ||
	       feature == HEADER_COMPRESSED;
}

bool file_filter__on_read(struct perf_session *session, union perf_event *event)
{
	if (session != ff.session)
		return false;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		return drop_unsorted(session, event);
	case PERF_RECORD_HEADER_FEATURE:
		if ((ff.flags & FILE_FILTER_BARE_TOOL) &&
		    event->header.size >= sizeof(event->feat) &&
		    is_needed_feature(event->feat.feat_id))
			perf_event__process_feature(session->tool, session, event);
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		if ((ff.flags & FILE_FILTER_COPYING) && !session->itrace_synth_opts)
			file_filter__refuse("the recording holds a hardware trace",
					    "turn it into samples with 'perf inject --itrace --filter'");
		break;
	case PERF_RECORD_COMPRESSED:
	case PERF_RECORD_COMPRESSED2:
		if (perf_tool__compressed_is_stub(session->tool))
			file_filter__refuse("the recording is compressed",
					    "this perf was built without libzstd");
		break;
	default:
		break;
	}
	return false;
}

static bool gives_names(u32 type, const struct perf_tool *tool)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_CGROUP:
		return true;
	case PERF_RECORD_KSYMBOL:
		return tool->ksymbol != perf_event__process_ksymbol;
	default:
		return false;
	}
}

/* A tool that merges call chains into their samples shows no record that it cannot match. */
static bool drops_deferred_chains(void)
{
	const struct perf_tool *tool = ff.session->tool;

	return tool->ordered_events && !tool->merge_deferred_callchains;
}

static bool drop_sample(struct perf_sample *sample, struct machine *machine)
{
	if (drop_unless(&ff.filter, sample->evsel, sample, machine))
		return true;

	if (sample->deferred_callchain && drops_deferred_chains() &&
	    awaited_chains__add(&ff.chains, sample->tid, sample->deferred_cookie))
		file_filter__refuse("out of memory", "");
	return false;
}

bool file_filter__on_delivery(struct evlist *evlist, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine)
{
	if (!ff.session || evlist != ff.session->evlist || !machine)
		return false;

	if (event->header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return drops_deferred_chains() &&
		       !awaited_chains__has(&ff.chains, sample->tid,
					    event->callchain_deferred.cookie);

	if (event->header.type != PERF_RECORD_SAMPLE) {
		if ((ff.flags & FILE_FILTER_BARE_TOOL) && ff.filter.root.has_strings &&
		    gives_names(event->header.type, ff.session->tool))
			machine__process_event(machine, event, sample);
		return false;
	}

	if (!ff.checked)
		check();
	return sample->evsel && drop_sample(sample, machine);
}

static int deliver_drop_count(struct perf_session *session, struct evsel *evsel, u64 dropped)
{
	struct perf_sample sample = { .pid = -1, .tid = -1 };
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct perf_record_lost_samples_and_ids record = {
		.lost.header.type = PERF_RECORD_LOST_SAMPLES,
		.lost.header.misc = PERF_RECORD_MISC_LOST_SAMPLES_BPF,
		.lost.header.size = sizeof(record.lost),
		.lost.lost = dropped,
	};
	int err;

	if (evsel->core.ids)
		sample.id = evsel->core.id[0];
	if (attr->sample_id_all)
		record.lost.header.size +=
			perf_event__synthesize_id_sample(record.sample_ids, attr->sample_type,
							 &sample);
	err = perf_session__deliver_synth_event(session, (union perf_event *)&record, &sample);
	perf_sample__exit(&sample);
	return err;
}

int file_filter__finish(struct perf_session *session)
{
	struct evsel *evsel;
	int err = 0;

	if (session != ff.session)
		return 0;
	if (!ff.checked && evlist__nr_entries(session->evlist) && !session_done())
		check();

	evlist__for_each_entry(session->evlist, evsel) {
		int idx = evsel->core.idx;

		if (!err && idx < ff.nr_events && ff.events[idx].dropped)
			err = deliver_drop_count(session, evsel, ff.events[idx].dropped);
	}
	if (!(ff.flags & FILE_FILTER_EXPLAINS))
		evlist__explain_no_samples(session->evlist);

	awaited_chains__exit(&ff.chains);
	zfree(&ff.events);
	ff.session = NULL;
	return err;
}
