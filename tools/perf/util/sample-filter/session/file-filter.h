/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --filter for the commands that read a recording. The session asks about each
 * sample before the tool sees it, and in the end hands the tool a count of the
 * rejected ones, in a record like those of the drops while recording.
 *
 * All state is in session->filter, which is NULL without the option. Then none of
 * these functions does anything.
 */
#ifndef __PERF_FILE_FILTER_H
#define __PERF_FILE_FILTER_H

#include <stdbool.h>
#include <linux/types.h>

#include "option.h"

struct evsel;
struct evswitch;
struct machine;
struct perf_sample;
struct perf_session;
union perf_event;

/*
 * The filter cannot be applied, and the reason has been printed. It is what a command
 * should exit with: the status that parse_options() gives for any bad option.
 */
#define FILE_FILTER_REFUSED	129

/* What the filter needs to know of the session's tool. */
enum file_filter_flags {
	/* It skips some task, map, cgroup or feature records, so the filter processes them. */
	FILE_FILTER_BARE_TOOL	= 1 << 0,
	/* It writes the samples to another recording. */
	FILE_FILTER_COPYING	= 1 << 1,
	/* It calls evlist__explain_no_samples() and file_filter__explain() itself. */
	FILE_FILTER_EXPLAINS	= 1 << 2,
};

/*
 * Filter @session. Returns 0, or FILE_FILTER_REFUSED if the filter does not suit the
 * recording. Where the events are not all known yet, as in a pipe, that shows at the
 * first sample, and perf_session__process_events() stops and returns it.
 */
int file_filter__attach(struct perf_session *session, unsigned int flags);
/* If so, the records must be delivered in the order of time. */
bool file_filter__uses_names(const struct perf_session *session);
/* Does it hold back samples, which the tool may get after later ones? */
bool file_filter__holds_samples(const struct perf_session *session);
/* The samples of all events that it has rejected so far */
u64 file_filter__nr_dropped(const struct perf_session *session);
/* Returns NULL if there is no filter. @session may be NULL. */
const struct filter *file_filter__parsed(const struct perf_session *session);
/* Does @filter, which need not be the session's, suit the events that are known so far? */
int file_filter__check(struct perf_session *session, struct filter *filter,
		       struct filter_error *err);
/* Print an error about --filter. Returns FILE_FILTER_REFUSED. */
int file_filter__refuse(const char *message, const char *hint);

/* For a tool that needs to know more of the rejected samples than their number. */
struct drop_watcher {
	/* A sample that holds counter values makes a call for each, with that counter's growth. */
	void (*dropped)(void *priv, struct evsel *evsel, u64 period, struct perf_sample *sample,
			struct machine *machine);
	void *priv;
	/* Without this, which costs time, samples come in any order and @machine may be NULL. */
	bool in_order;
};

void file_filter__watch_drops(struct perf_session *session, const struct drop_watcher *watcher);

/* A sample that turns the output on or off always passes. @session may be NULL. */
void file_filter__spare_switches(struct perf_session *session, const struct evswitch *switches);

/* For the session: true means that the record is to be skipped. */
bool file_filter__on_read(struct perf_session *session, union perf_event *event);
/* @session may be NULL. */
bool file_filter__on_delivery(struct perf_session *session, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine);
/* After the last record, with the result so far. Returns that, or the filter's own error. */
int file_filter__finish(struct perf_session *session, int err);
/* If the filter has kept nothing, say which tests never held. */
void file_filter__explain(struct perf_session *session);
void file_filter__detach(struct perf_session *session);

#endif /* __PERF_FILE_FILTER_H */
