// SPDX-License-Identifier: GPL-2.0
/*
 * The decoder's items as perf's records. The samples belong to the recorded
 * event, as they would in basic mode.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/s390-cpumsf/event.h"
#include "session.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"

#define PLAIN_FIELDS	(CPUMSF_ENTRY_FIELDS | PERF_SAMPLE_PERIOD | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER)

/* Add a copy of @evsel whose sample_type has exactly the fields that the entries provide. */
static int add_synth_event(struct s390_cpumsf *sf, struct evsel *evsel)
{
	struct s390_cpumsf_synth *synth = &sf->synth;
	struct evlist *evlist = sf->session->evlist;
	struct perf_event_attr attr = evsel->core.attr;
	struct evsel *copy;
	int err;

	do {
		synth->id++;
	} while (evlist__id2sid(evlist, synth->id));

	synth->sample_type = CPUMSF_ENTRY_FIELDS | PERF_SAMPLE_PERIOD | PERF_SAMPLE_IDENTIFIER;
	attr.sample_type = synth->sample_type;
	attr.size = sizeof(attr);
	err = perf_session__deliver_synth_attr_event(sf->session, &attr, synth->id);
	if (err)
		return err;

	copy = evlist__last(evlist);
	copy->name = strdup(evsel__name(evsel));
	return copy->name ? 0 : -ENOMEM;
}

static int prepare_inject(struct s390_cpumsf *sf, struct evsel *evsel)
{
	u64 type = evsel->core.attr.sample_type;
	bool plain = !(type & ~PLAIN_FIELDS);

	/* Events with different sample types can share a file only with PERF_SAMPLE_IDENTIFIER. */
	if ((type & PERF_SAMPLE_IDENTIFIER) && (!plain || (~type & CPUMSF_ENTRY_FIELDS)))
		return add_synth_event(sf, evsel);

	if (!plain) {
		pr_err("s390 auxtrace: cannot inject %s: it has sample fields that s390 sampling data lacks\n",
		       evsel__name(evsel));
		return -EINVAL;
	}

	/* With --strip, perf inject's handler would drop the event's synthesized samples. */
	evsel->handler = NULL;
	return 0;
}

int s390_cpumsf_synth__init(struct s390_cpumsf *sf, struct evsel *evsel)
{
	struct s390_cpumsf_synth *synth = &sf->synth;
	struct perf_event_attr *attr = &evsel->core.attr;

	cpumsf_decoder__configure(&sf->decoder, attr);
	synth->period = cpumsf_sample_period(attr);
	synth->id = evsel->core.ids ? evsel->core.id[0] : 0;
	synth->sample_type = attr->sample_type;
	synth->skip = sf->opts.initial_skip;
	synth->generation = 1;

	if (sf->opts.inject)
		return prepare_inject(sf, evsel);

	/* The synthesized samples have no counter values for the session to read. */
	attr->sample_type &= ~PERF_SAMPLE_READ;
	return 0;
}

static u32 find_pid(struct s390_cpumsf *sf, u32 tid)
{
	struct s390_cpumsf_synth *synth = &sf->synth;
	struct s390_cpumsf_pid *slot = &synth->pids[tid % S390_CPUMSF_PID_SLOTS];

	if (slot->generation != synth->generation || slot->tid != tid) {
		slot->generation = synth->generation;
		slot->tid = tid;
		slot->pid = cpumsf_find_pid(&sf->session->machines.host, tid);
	}
	return slot->pid;
}

static void start_sample(const struct s390_cpumsf *sf, const struct cpumsf_item *item,
			 struct perf_sample *sample)
{
	perf_sample__init(sample, /*all=*/true);
	sample->id = sf->synth.id;
	sample->stream_id = sf->synth.id;
	sample->cpu = item->cpu;
	sample->time = item->time;
}

static int deliver_sample(struct s390_cpumsf *sf, const struct cpumsf_item *item)
{
	struct s390_cpumsf_synth *synth = &sf->synth;
	struct perf_sample sample;
	union perf_event event;
	int err = 0;

	if (synth->skip) {
		synth->skip--;
		return 0;
	}

	start_sample(sf, item, &sample);
	cpumsf_item__fill_sample(item, &sample);
	sample.pid = find_pid(sf, sample.tid);
	sample.period = synth->period;

	event.header.type = PERF_RECORD_SAMPLE;
	event.header.misc = sample.misc;
	event.header.size = sizeof(event.header);
	if (sf->opts.inject) {
		event.header.size =
			perf_event__sample_event_size(&sample, synth->sample_type, 0, 0);
		err = perf_event__synthesize_sample(&event, synth->sample_type, 0, 0, &sample);
	}

	if (!err)
		err = perf_session__deliver_synth_event(sf->session, &event, &sample);
	perf_sample__exit(&sample);
	return err;
}

static int deliver_lost(struct s390_cpumsf *sf, const struct cpumsf_item *item)
{
	struct perf_sample sample;
	union perf_event event;
	int err;

	start_sample(sf, item, &sample);
	sample.pid = -1;
	sample.tid = -1;

	event.header.type = PERF_RECORD_LOST_SAMPLES;
	event.header.misc = 0;
	event.header.size = sizeof(event.lost_samples);
	event.lost_samples.lost = item->lost;
	event.header.size += perf_event__synthesize_id_sample((void *)&event + event.header.size,
							      sf->synth.sample_type, &sample);

	err = perf_session__deliver_synth_event(sf->session, &event, &sample);
	perf_sample__exit(&sample);
	return err;
}

static int deliver_error(struct s390_cpumsf *sf, int code, int cpu, pid_t pid, pid_t tid, u64 time,
			 const char *text)
{
	union perf_event event;

	auxtrace_synth_error(&event.auxtrace_error, PERF_AUXTRACE_ERROR_ITRACE, code, cpu, pid, tid,
			     /*ip=*/0, text, time);
	return perf_session__deliver_synth_event(sf->session, &event, NULL);
}

static int deliver_damage(struct s390_cpumsf *sf, const struct cpumsf_item *item)
{
	const char *why = cpumsf_damage__describe(item->damage.kind);
	char text[MAX_AUXTRACE_ERROR_MSG];

	if (perf_data__is_pipe(sf->session->data))
		scnprintf(text, sizeof(text), "damaged page: %s", why);
	else
		scnprintf(text, sizeof(text), "damaged page at offset %#" PRIx64 ": %s",
			  item->damage.where, why);
	return deliver_error(sf, S390_CPUMSF_ERR_DAMAGE, item->cpu, -1, -1, item->time, text);
}

int s390_cpumsf_synth__item(struct s390_cpumsf *sf, const struct cpumsf_item *item)
{
	if (item->kind == CPUMSF_ITEM_DAMAGE)
		return sf->synth.errors ? deliver_damage(sf, item) : 0;
	if (!sf->synth.samples)
		return 0;
	return item->kind == CPUMSF_ITEM_SAMPLE ? deliver_sample(sf, item) : deliver_lost(sf, item);
}

int s390_cpumsf_synth__lost_buffer(struct s390_cpumsf *sf, const struct perf_sample *sample)
{
	return deliver_error(sf, S390_CPUMSF_ERR_LOST_BUFFER, sample->cpu, sample->pid, sample->tid,
			     sample->time, "Lost Auxiliary Trace Buffer");
}
