// SPDX-License-Identifier: GPL-2.0
/*
 * The auxtrace callbacks for the s390 CPU-Measurement Sampling Facility; see
 * Documentation/perf-s390-cpumsf.txt.
 *
 * Before the session delivers a record, all earlier samples are delivered, so
 * that each sample is resolved against the threads and maps of its own time.
 * But a CPU's pages can reach the file many rounds after the other records of
 * the same time. The session is therefore told to hold back all records past
 * the horizon, which is the time up to which every CPU's pages have been read.
 */
#include "s390-cpumsf.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <string.h>

#include "data.h"
#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "s390-cpumcf-kernel.h"
#include "s390-cpumsf/session.h"
#include "sample.h"
#include "session.h"
#include "symbol_conf.h"
#include "symsrc.h"
#include "tool.h"
#include "ui/progress.h"
#include "ui/ui.h"

/* The TUI would erase a plain message. Outside it, ui__warning() would add a "Warning:" line. */
#define warn_user(fmt, ...)							\
	(use_browser > 0 ? ui__warning("s390 auxtrace: " fmt "\n", ##__VA_ARGS__) :	\
			   pr_warning("s390 auxtrace: " fmt "\n", ##__VA_ARGS__))

static struct s390_cpumsf *to_cpumsf(struct perf_session *session)
{
	return container_of(session->auxtrace, struct s390_cpumsf, auxtrace);
}

static void set_horizon(struct s390_cpumsf *sf)
{
	sf->horizon = cpumsf_decoder__horizon(&sf->decoder, sf->nr_streams);
	if (!dump_trace)
		sf->session->ordered_events.round_limit = sf->horizon;
}

/* Use the timestamp of a PERF_RECORD_AUX to estimate the boot time; see decoder/clock.h. */
static void observe_aux(struct s390_cpumsf *sf, union perf_event *event)
{
	struct evlist *evlist = sf->session->evlist;
	const struct cpumsf_stream *stream;
	struct perf_sample sample;

	perf_sample__init(&sample, /*all=*/false);
	if (!evlist__parse_sample(evlist, event, &sample)) {
		const struct perf_sample_id *sid = evlist__id2sid(evlist, sample.id);
		int cpu = sample.cpu == (u32)-1 && sid ? sid->cpu.cpu : (int)sample.cpu;

		stream = cpumsf_decoder__stream(&sf->decoder, cpu, 0, /*create=*/false) ?:
			 cpumsf_decoder__stream(&sf->decoder, -1, sample.tid, /*create=*/false);
		if (stream)
			cpumsf_decoder__observe(&sf->decoder, stream,
						event->aux.aux_offset + event->aux.aux_size,
						sample.time);
	}
	perf_sample__exit(&sample);
}

/*
 * No more pages will come. If the clock is floating, estimate the boot time
 * now: the horizon has stayed at 0, so all AUX records are still in the
 * session's queue.
 */
static void finish_pages(struct s390_cpumsf *sf)
{
	struct ordered_events *oe = &sf->session->ordered_events;
	struct ordered_event *queued;

	cpumsf_decoder__finish(&sf->decoder);
	sf->horizon = ULLONG_MAX;
	if (!sf->decoder.clock.floating)
		return;

	list_for_each_entry(queued, &oe->events, list) {
		if (queued->event->header.type == PERF_RECORD_AUX)
			observe_aux(sf, queued->event);
	}
	cpumsf_decoder__settle(&sf->decoder, oe->max_timestamp);
}

static int deliver_before(struct s390_cpumsf *sf, u64 time, struct ui_progress *progress)
{
	struct cpumsf_item item;

	while (!session_done()) {
		int err = cpumsf_decoder__next(&sf->decoder, time, &item);

		if (err < 0)
			pr_err("s390 auxtrace: cannot reread a data page: %s\n", strerror(-err));
		if (err <= 0)
			return err;

		err = s390_cpumsf_synth__item(sf, &item);
		if (err)
			return err < 0 ? err : -EINVAL;

		if (progress)
			ui_progress__update(progress, progress->total - sf->decoder.backlog -
					    progress->curr);
	}
	return 0;
}

static bool is_counter_set(struct perf_session *session, const struct perf_sample *sample)
{
	const struct evsel *evsel = evlist__id2evsel(session->evlist, sample->id);

	return evsel && evsel->core.attr.config == PERF_EVENT_CPUM_CF_DIAG;
}

static int process_event(struct perf_session *session, union perf_event *event,
			 struct perf_sample *sample, const struct perf_tool *tool)
{
	struct s390_cpumsf *sf = to_cpumsf(session);
	int err = 0;

	if (dump_trace)
		return 0;

	if (!tool->ordered_events) {
		pr_err("s390 auxtrace: this command does not sort records by time, which decoding needs\n");
		return -EINVAL;
	}

	if (sample->time && sample->time != (u64)-1) {
		/* The session passes the horizon only at the end, or if its queue is full. */
		if (sample->time > sf->horizon)
			finish_pages(sf);
		err = deliver_before(sf, sample->time, NULL);
	}

	if (event->header.type == PERF_RECORD_AUX) {
		if (!err && event->aux.flags & PERF_AUX_FLAG_TRUNCATED)
			err = s390_cpumsf_synth__lost_buffer(sf, sample);
		return err;
	}

	if (event->header.type == PERF_RECORD_SAMPLE && is_counter_set(session, sample))
		s390_cpumsf_logs__counters(&sf->logs, sample);

	/* This record may change the thread table, so invalidate the cache of pids. */
	sf->synth.generation++;
	return err;
}

static int process_auxtrace_event(struct perf_session *session, union perf_event *event,
				  const struct perf_tool *tool __maybe_unused)
{
	struct s390_cpumsf *sf = to_cpumsf(session);
	int err = s390_cpumsf_input__read(sf, &event->auxtrace);

	set_horizon(sf);
	return err;
}

static void print_summary(struct s390_cpumsf *sf)
{
	const struct cpumsf_counts *counts = &sf->decoder.counts;
	u64 first = sf->dump_first_damaged;
	u64 damaged = sf->dump_damaged ?: cpumsf_decoder__damaged(&sf->decoder, &first);
	char where[48] = "";

	if (!perf_data__is_pipe(sf->session->data))
		scnprintf(where, sizeof(where), ", first at offset %#" PRIx64, first);
	if (damaged)
		warn_user("skipped %" PRIu64 " damaged page%s%s", damaged,
			  damaged == 1 ? "" : "s", where);

	if (sf->decoder.clock.base_missing && !sf->decoder.other_clock)
		warn_user("no TOD clock base, so times are estimated");

	if (!dump_trace)
		pr_debug("s390 auxtrace: %" PRIu64 " samples; skipped entries: %" PRIu64 " wait, %"
			 PRIu64 " invalid, %" PRIu64 " limited, %" PRIu64 " excluded\n",
			 counts->samples, counts->wait, counts->invalid, counts->limited,
			 counts->excluded);
}

static int flush_events(struct perf_session *session, const struct perf_tool *tool __maybe_unused)
{
	struct s390_cpumsf *sf = to_cpumsf(session);
	struct ui_progress progress;
	int err;

	finish_pages(sf);
	ui_progress__init(&progress, sf->decoder.backlog ?: 1, "Decoding s390 samples...");
	err = deliver_before(sf, ULLONG_MAX, &progress);
	ui_progress__finish();

	print_summary(sf);
	return err;
}

static void free_events(struct perf_session *session __maybe_unused)
{
}

static void free_cpumsf(struct perf_session *session)
{
	struct s390_cpumsf *sf = to_cpumsf(session);

	s390_cpumsf_logs__exit(&sf->logs);
	s390_cpumsf_input__exit(sf);
	cpumsf_decoder__exit(&sf->decoder);
	free(sf);
	session->auxtrace = NULL;
}

static bool evsel_is_auxtrace(struct perf_session *session __maybe_unused, struct evsel *evsel)
{
	return evsel->core.attr.type == PERF_TYPE_RAW &&
	       evsel->core.attr.config == PERF_EVENT_CPUM_SF_DIAG;
}

/* Match the config alone: an event given by PMU name does not have PERF_TYPE_RAW. */
static struct evsel *find_event(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.config == PERF_EVENT_CPUM_SF_DIAG)
			return evsel;
	}
	return NULL;
}

static int apply_options(struct s390_cpumsf *sf)
{
	const struct itrace_synth_opts *opts = &sf->opts;
	/* A bare --itrace sets all of these. Unlike a request for one, that is not an error. */
	bool all = opts->branches && opts->transactions && opts->ptwrites && opts->pwr_events &&
		   opts->errors;

	/* In a pipe, the session would not skip the AUX data, and would read it as records. */
	if (opts->dont_decode && perf_data__is_pipe(sf->session->data)) {
		pr_err("s390 auxtrace: --no-itrace needs a file, not a pipe\n");
		return -EINVAL;
	}

	if (!all &&
	    (opts->branches || opts->transactions || opts->ptwrites || opts->pwr_events ||
	     opts->callchain || opts->add_callchain || opts->last_branch ||
	     opts->add_last_branch)) {
		pr_err("Unsupported --itrace options: s390 sampling data has only i, e, d and s\n");
		return -EINVAL;
	}

	sf->synth.errors = opts->errors;
	sf->synth.samples = all || opts->instructions || opts->cycles || !opts->errors;
	return opts->log && !dump_trace ? s390_cpumsf_logs__init(&sf->logs) : 0;
}

int s390_cpumsf_process_auxtrace_info(union perf_event *event, struct perf_session *session)
{
	struct evsel *evsel = find_event(session->evlist);
	struct s390_cpumsf *sf;
	int err;

	if (event->header.size < sizeof(event->auxtrace_info) || session->auxtrace || !evsel) {
		pr_err("s390 auxtrace: %s\n", evsel ? "bad AUXTRACE_INFO record" :
						      "the recording has no rbd000 event");
		return -EINVAL;
	}

	sf = zalloc(sizeof(*sf));
	if (!sf)
		return -ENOMEM;

	sf->auxtrace = (struct auxtrace){
		.process_event = process_event,
		.process_auxtrace_event = process_auxtrace_event,
		.flush_events = flush_events,
		.free_events = free_events,
		.free = free_cpumsf,
		.evsel_is_auxtrace = evsel_is_auxtrace,
	};
	session->auxtrace = &sf->auxtrace;
	sf->session = session;
	if (session->itrace_synth_opts)
		sf->opts = *session->itrace_synth_opts;
	sf->decoder.machine_type = cpumsf_machine_type(perf_session__env(session)->cpuid);
	/* There is one AUX buffer for each CPU or thread, and at least as many event IDs. */
	sf->nr_streams = evsel->core.ids ?: SIZE_MAX;
	s390_cpumsf_input__init(sf);

	err = apply_options(sf) ?: s390_cpumsf_synth__init(sf, evsel);
	if (err) {
		free_cpumsf(session);
		return err;
	}

	/*
	 * An entry can name a thread after its exit record. perf keeps exited
	 * threads if the header has HEADER_AUXTRACE, but pipes and truncated
	 * files lack that feature.
	 */
	symbol_conf.keep_exited_threads = true;

	/* Without a build ID, perf would look up s390 addresses in this machine's kernel. */
	if (strcmp(perf_env__arch(NULL) ?: "", "s390"))
		symsrc__ignore_running_kernel();

	set_horizon(sf);
	return 0;
}
