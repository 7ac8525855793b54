// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <internal/evsel.h>

#include "file-filter-private.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evswitch.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sample-counts/counts.h"
#include "util/sample-filter/common/event.h"
#include "util/sample-filter/common/option.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/tool.h"

bool file_filter__uses_names(const struct perf_session *session)
{
	return session->filter && session->filter->filter.root.uses_records;
}

bool file_filter__holds_samples(const struct perf_session *session)
{
	return session->filter && !list_empty(&session->filter->held);
}

u64 file_filter__nr_dropped(const struct perf_session *session)
{
	const struct file_filter *ff = session->filter;
	u64 dropped = 0;

	for (int i = 0; ff && i < ff->nr_events; i++)
		dropped += ff->events[i].dropped;
	return dropped;
}

const struct filter *file_filter__parsed(const struct perf_session *session)
{
	return session && session->filter ? &session->filter->filter : NULL;
}

void file_filter__watch_drops(struct perf_session *session, const struct drop_watcher *watcher)
{
	if (session->filter)
		session->filter->watcher = *watcher;
}

void file_filter__spare_switches(struct perf_session *session, const struct evswitch *switches)
{
	if (session && session->filter && (switches->on || switches->off))
		session->filter->switches = switches;
}

/*
 * Latch an error that has been printed, for file_filter__finish() to return. Handed up
 * from a hook, the session would blame it on the record. Returns true, to skip that.
 */
static bool stop(struct file_filter *ff)
{
	ff->refused = true;
	session_done = 1;
	return true;
}

static int no_memory(void)
{
	return file_filter__refuse("out of memory", "");
}

/* A decoder may add events at any time. */
static int add_new_events(struct file_filter *ff)
{
	struct evlist *evlist = ff->session->evlist;
	int nr = evlist__nr_entries(evlist);
	struct filtered_event *events = realloc(ff->events, (nr + 1) * sizeof(*events));
	struct evsel *evsel;

	if (!events)
		return no_memory();

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.idx < ff->nr_events)
			continue;
		events[evsel->core.idx] = (struct filtered_event) {
			.judge.resolver = &ff->resolver,
		};
		recorded_event__describe(evsel, &events[evsel->core.idx].judge.event);
	}
	ff->events = events;
	ff->nr_events = nr;
	return 0;
}

static bool depends_on_place(const struct filter_node *node)
{
	const struct filter_field *field = node->test ? node->test->field : NULL;
	const struct filter_node *child;

	if (field)
		return field->type == FILTER_TYPE_COMM ||
		       (field->source == FILTER_SRC_IP && !field->frames &&
			field->type != FILTER_TYPE_DATA_TYPE);
	filter_node__for_each_child(node, child) {
		if (!depends_on_place(child))
			return false;
	}
	return true;
}

static int list_parts(struct file_filter *ff)
{
	const struct filter_node *part;

	ff->parts = calloc(ff->filter.nr_tests + 1, sizeof(*ff->parts));
	if (!ff->parts)
		return no_memory();

	for (int strings = 0; strings < 2; strings++) {
		ff->nr_numbers = ff->nr_parts;
		filter_node__for_each_child(&ff->filter.root, part) {
			if (part->uses_records == strings)
				ff->parts[ff->nr_parts++] = part;
		}
	}

	ff->by_place = true;
	for (int i = ff->nr_numbers; i < ff->nr_parts; i++)
		ff->by_place &= depends_on_place(ff->parts[i]);
	return 0;
}

int file_filter__check(struct perf_session *session, struct filter *filter,
		       struct filter_error *err)
{
	struct filter_setting setting = { .e_machine = recorded_machine(&session->header.env) };
	int nr_events = evlist__nr_entries(session->evlist), ret;
	struct filter_event *events = calloc(nr_events + 1, sizeof(*events));
	struct evsel *evsel;

	if (!events)
		return filter_error__no_memory(err);

	evlist__for_each_entry(session->evlist, evsel) {
		if (!evsel__is_dummy_event(evsel) || nr_events == 1)
			recorded_event__describe(evsel, &events[setting.nr_events++]);
	}
	setting.events = events;
	ret = filter__check(filter, &setting, err);
	if (!ret) {
		sample_filter__warn(filter, &setting);
		sample_filter__warn_of_events(filter, &setting);
	}
	free(events);
	return ret;
}

static int check(struct file_filter *ff)
{
	struct filter_error err;
	int ret = add_new_events(ff);

	if (ret)
		return ret;
	if (file_filter__check(ff->session, &ff->filter, &err))
		return file_filter__print_error(&err);

	ff->checked = true;
	return 0;
}

int file_filter__attach(struct perf_session *session, unsigned int flags)
{
	const struct perf_header *header = &session->header;
	const struct filter_test *test;
	struct filter_error err;
	struct file_filter *ff;

	if (!file_filter__given())
		return 0;

	ff = zalloc(sizeof(*ff));
	if (!ff)
		return no_memory();
	ff->session = session;
	ff->flags = flags;
	INIT_LIST_HEAD(&ff->held);
	session->filter = ff;
	name_resolver__init(&ff->resolver);
	seen_comms__init(&ff->comms);
	if (file_filter__parse_given(&ff->filter, &err))
		return file_filter__print_error(&err);
	name_resolver__add(&ff->resolver, &ff->filter);
	filter__for_each_test(&ff->filter, test)
		ff->tests_frames |= test->field->frames != FILTER_FRAMES_NONE;
	/* A thread is still sampled for a while after its exit record. */
	symbol_conf.keep_exited_threads |= ff->filter.root.uses_records;
	if (list_parts(ff))
		return FILE_FILTER_REFUSED;

	if (verbose > 0) {
		fputs("filter: ", stderr);
		filter_node__print(&ff->filter.root, stderr);
		fputs("\nfilter: the evaluator runs all of it\n", stderr);
	}

	/*
	 * A pipe, and a file that was made from one, describe their machine in records,
	 * and the decoder of a hardware trace adds events. Then wait for the first sample.
	 */
	if (perf_data__is_pipe(session->data) || !perf_header__has_feat(header, HEADER_ARCH) ||
	    perf_header__has_feat(header, HEADER_AUXTRACE))
		return 0;
	return check(ff);
}

void file_filter__detach(struct perf_session *session)
{
	struct file_filter *ff = session->filter;

	if (!ff)
		return;

	awaited_chains__exit(&ff->chains);
	held_samples__exit(&ff->held);
	name_resolver__exit(&ff->resolver);
	seen_comms__exit(&ff->comms);
	free(ff->parts);
	filter__release(&ff->filter);
	free(ff->events);
	zfree(&session->filter);
}

static int deliver_drop_count(struct perf_session *session, struct evsel *evsel, u64 dropped,
			      u64 time)
{
	struct perf_record_lost_samples_and_ids record;
	struct perf_sample sample;
	int err;

	evsel__make_drop_count(evsel, dropped, time, &record, &sample);
	record.lost.header.misc |= PERF_RECORD_MISC_LOST_SAMPLES_LATER;
	err = perf_session__deliver_synth_event(session, (union perf_event *)&record, &sample);
	perf_sample__exit(&sample);
	return err;
}

/* Like stop(), for what the tool has returned. */
static void stop_on(struct file_filter *ff, int err)
{
	ff->err = ff->err ?: err;
	session_done |= !!err;
}

/*
 * A recording begins where perf record has marked that, which the records of tasks may come
 * before; or else with its first record that has a time. Returns true for the first so far.
 */
static bool note_time(struct file_filter *ff, const union perf_event *event,
		      const struct perf_sample *sample)
{
	if (ff->marked || !sample->time || sample->time == UINT64_MAX)
		return false;

	ff->marked = perf_event__is_drop_count(event) && !event->lost_samples.lost &&
		     !(event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_LATER);
	if (!ff->marked && ff->began && sample->time >= ff->began)
		return false;
	ff->began = sample->time;
	return true;
}

/* A copy must begin when the original did, even if it lacks that @sample. */
static void keep_beginning(struct file_filter *ff, struct evsel *evsel,
			   const struct perf_sample *sample)
{
	if ((ff->flags & FILE_FILTER_COPYING) && evsel->core.attr.sample_id_all)
		stop_on(ff, deliver_drop_count(ff->session, evsel, /*dropped=*/0, sample->time));
}

static void tell_watcher(struct file_filter *ff, struct evsel *evsel, u64 period,
			 struct perf_sample *sample, struct machine *machine)
{
	if (ff->watcher.dropped)
		ff->watcher.dropped(ff->watcher.priv, evsel, period, sample, machine);
}

/*
 * A sample that holds counter values stands for their growth since the one before.
 * Note those of a dropped sample, or the next kept one would be credited with its share.
 */
static void skip_counts(struct file_filter *ff, struct evsel *evsel, struct perf_sample *sample,
			struct machine *machine)
{
	struct evlist *evlist = ff->session->evlist;
	u64 format = evsel->core.attr.read_format;
	bool by_thread = perf_evsel__attr_has_per_thread_sample_period(&evsel->core);
	bool group = format & PERF_FORMAT_GROUP;
	struct sample_read_value *value = group ? sample->read.group.values : &sample->read.one;
	u64 nr = group ? sample->read.group.nr : 1;

	for (; nr--; value = next_sample_read_value(value, format)) {
		struct perf_sample_id *sid = evlist__id2sid(evlist, value->id);
		u64 *last = sid ? perf_sample_id__get_period_storage(sid, sample->tid, by_thread) :
				  NULL;

		if (!last)
			continue;
		if (sid->evsel)
			tell_watcher(ff, container_of(sid->evsel, struct evsel, core),
				     value->value - *last, sample, machine);
		*last = value->value;
	}

	if ((ff->flags & FILE_FILTER_COPYING) && !ff->warned_of_counts) {
		pr_warning("Warning: --filter: samples of %s hold counter values. In the output, the\n"
			   "counts of a dropped sample go to the next one that is kept.\n",
			   evsel__name(evsel));
		ff->warned_of_counts = true;
	}
}

static bool passes_parts(struct file_filter *ff, struct sample_judge *judge, int first, int end,
			 struct perf_sample *sample, struct machine *machine)
{
	judge->parts = ff->parts + first;
	judge->nr_parts = end - first;
	return first == end || sample_judge__passes(judge, sample, machine);
}

static bool passes_names(struct file_filter *ff, struct sample_judge *judge,
			 struct perf_sample *sample, struct machine *machine)
{
	struct place *place = ff->by_place ? place_cache__find_ip(&ff->places, machine, sample) :
					     NULL;
	enum { UNKNOWN, FAILS, PASSES };
	bool passes;

	if (place && place->value != UNKNOWN)
		return place->value == PASSES;

	passes = passes_parts(ff, judge, ff->nr_numbers, ff->nr_parts, sample, machine);
	if (name_resolver__failed(&ff->resolver) && no_memory())
		return !stop(ff);
	if (place)
		place->value = passes ? PASSES : FAILS;
	return passes;
}

/* Without a @machine, judge a sample only by the parts that need no names. */
static bool drop_unless(struct file_filter *ff, struct evsel *evsel, struct perf_sample *sample,
			struct machine *machine)
{
	struct evlist *evlist = ff->session->evlist;
	struct filtered_event *event;
	bool passes;

	if (evsel->core.idx >= ff->nr_events && add_new_events(ff))
		return stop(ff);

	event = &ff->events[evsel->core.idx];
	event->judge.began = ff->began;
	/* A pipe may rename an event at any time. */
	event->judge.event.name = evsel->name;
	passes = passes_parts(ff, &event->judge, 0, ff->nr_numbers, sample, machine);
	if (passes && machine && ff->nr_numbers < ff->nr_parts)
		passes = passes_names(ff, &event->judge, sample, machine);
	if (passes || ff->refused)
		return ff->refused;

	event->dropped++;
	evlist__stats(evlist)->nr_events[0]--;
	evlist__stats(evlist)->nr_events[PERF_RECORD_SAMPLE]--;
	if (evsel->core.attr.sample_type & PERF_SAMPLE_READ)
		skip_counts(ff, evsel, sample, machine);
	else
		tell_watcher(ff, evsel, sample->period, sample, machine);
	return true;
}

/* Putting a sample in order costs more than judging it, so judge first where that can be done. */
static bool drop_unsorted(struct file_filter *ff, union perf_event *event)
{
	struct perf_session *session = ff->session;
	struct perf_sample sample;
	struct evsel *evsel;
	bool drop;

	/*
	 * Parsing swaps a foreign sample's bytes in place, so it cannot be done twice, and
	 * a trace decoder advances by the time stamps of all samples.
	 */
	if (!ff->checked || !session->tool->ordered_events || session->header.needs_swap ||
	    session->auxtrace || ff->watcher.in_order || ff->switches)
		return false;

	evsel = evlist__event2evsel(session->evlist, event);
	if (!evsel || (evsel->core.attr.sample_type & PERF_SAMPLE_READ))
		return false;

	perf_sample__init(&sample, /*all=*/false);
	drop = !evsel__parse_sample(evsel, event, &sample) &&
	       drop_unless(ff, evsel, &sample, /*machine=*/NULL);
	if (drop && note_time(ff, event, &sample))
		keep_beginning(ff, evsel, &sample);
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
	struct file_filter *ff = session->filter;

	if (!ff)
		return false;
	if (ff->refused)
		return true;

	input_memory__use(&ff->memory, session, event);
	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		return ff->nr_numbers && drop_unsorted(ff, event);
	case PERF_RECORD_HEADER_FEATURE:
		if ((ff->flags & FILE_FILTER_BARE_TOOL) &&
		    event->header.size >= sizeof(event->feat) &&
		    is_needed_feature(event->feat.feat_id))
			perf_event__process_feature(session->tool, session, event);
		break;
	case PERF_RECORD_EVENT_UPDATE:
		/* That is how a pipe names its events. */
		if (event->event_update.type == PERF_EVENT_UPDATE__NAME &&
		    session->tool->event_update != perf_event__process_event_update)
			perf_event__process_event_update(session->tool, event, &session->evlist);
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		if (!(ff->flags & FILE_FILTER_COPYING) || session->itrace_synth_opts)
			break;
		file_filter__refuse("the recording holds a hardware trace",
				    "turn it into samples with 'perf inject --itrace --filter'");
		return stop(ff);
	case PERF_RECORD_COMPRESSED:
	case PERF_RECORD_COMPRESSED2:
		input_memory__free_unpacked(&ff->memory, session, event);
		if (!perf_tool__compressed_is_stub(session->tool))
			break;
		file_filter__refuse("the recording is compressed",
				    "this perf was built without libzstd");
		return stop(ff);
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

/* A tool that merges call chains into their samples already hides those that match none. */
static bool drops_deferred_chains(const struct file_filter *ff)
{
	const struct perf_tool *tool = ff->session->tool;

	return tool->ordered_events && !tool->merge_deferred_callchains;
}

/* The tool gets it as it would have at first, and then the record of its frames. */
static int judge_held(void *priv, union perf_event *event, struct perf_sample *sample,
		      struct perf_sample *merged)
{
	struct file_filter *ff = priv;
	struct perf_session *session = ff->session;
	int err;

	if (ff->refused || drop_unless(ff, merged->evsel, merged, &session->machines.host))
		return 0;

	/* It was counted when it was read. */
	evlist__stats(session->evlist)->nr_events[0]--;
	evlist__stats(session->evlist)->nr_events[PERF_RECORD_SAMPLE]--;
	ff->releasing = true;
	err = perf_session__deliver_synth_event(session, event, sample);
	ff->releasing = false;
	return err;
}

static bool drop_chain(struct file_filter *ff, struct perf_sample *chain)
{
	stop_on(ff, held_samples__release(&ff->held, ff->session->evlist, chain, judge_held, ff));
	return drops_deferred_chains(ff) &&
	       !awaited_chains__has(&ff->chains, chain->tid, chain->deferred_cookie);
}

static bool drop_sample(struct file_filter *ff, union perf_event *event, struct perf_sample *sample,
			struct machine *machine)
{
	const struct evswitch *sw = ff->switches;
	bool passes = ff->releasing || (sw && sample->evsel == (sw->discarding ? sw->on : sw->off));

	if (!passes && ff->tests_frames && sample->deferred_callchain)
		return held_samples__add(&ff->held, event, sample) ? no_memory() && stop(ff) : true;
	if (!passes && drop_unless(ff, sample->evsel, sample, machine))
		return true;

	if (sample->deferred_callchain && drops_deferred_chains(ff) &&
	    awaited_chains__add(&ff->chains, sample->tid, sample->deferred_cookie)) {
		no_memory();
		return stop(ff);
	}
	return false;
}

bool file_filter__on_delivery(struct perf_session *session, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine)
{
	struct file_filter *ff = session ? session->filter : NULL;
	bool first;

	if (!ff || !machine)
		return false;
	if (ff->refused)
		return true;

	input_memory__use(&ff->memory, session, event);
	first = note_time(ff, event, sample);
	if (event->header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return drop_chain(ff, sample);

	if (event->header.type != PERF_RECORD_SAMPLE) {
		if (event->header.type == PERF_RECORD_COMM && ff->filter.root.uses_records)
			seen_comms__add(&ff->comms, event->comm.comm);
		if ((ff->flags & FILE_FILTER_BARE_TOOL) && ff->filter.root.uses_records &&
		    gives_names(event->header.type, session->tool))
			machine__process_event(machine, event, sample);
		return false;
	}

	if (!ff->checked && check(ff))
		return stop(ff);
	if (!sample->evsel || !drop_sample(ff, event, sample, machine))
		return false;
	if (first && !ff->refused)
		keep_beginning(ff, sample->evsel, sample);
	return true;
}

int file_filter__finish(struct perf_session *session, int err)
{
	struct file_filter *ff = session->filter;
	struct evsel *evsel;

	if (!ff)
		return err;
	input_memory__exit(&ff->memory);
	if (!err && !session_done())
		err = held_samples__release(&ff->held, session->evlist, NULL, judge_held, ff);
	if (ff->refused)
		return FILE_FILTER_REFUSED;
	if (err || ff->err)
		return err ?: ff->err;
	/* There was no sample, but a filter that does not suit the events is still a mistake. */
	if (!ff->checked && evlist__nr_entries(session->evlist) && !session_done() && check(ff))
		return FILE_FILTER_REFUSED;

	evlist__for_each_entry(session->evlist, evsel) {
		int idx = evsel->core.idx;

		if (err || idx >= ff->nr_events || !ff->events[idx].dropped)
			continue;
		evsel->sample_counts.dropped_now = ff->events[idx].dropped;
		err = deliver_drop_count(session, evsel, ff->events[idx].dropped, /*time=*/0);
	}
	file_filter__warn_of_near_misses(ff);
	if (!(ff->flags & FILE_FILTER_EXPLAINS)) {
		evlist__explain_no_samples(session->evlist);
		file_filter__explain(session);
	}
	return err;
}
