/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --filter for the commands that read a recording. The session asks about each
 * sample before the tool sees it, and in the end hands the tool a count of the
 * rejected ones, as if they had been dropped while recording.
 *
 * A command has one filter, for one session at a time. Without the option, none
 * of these functions does anything.
 */
#ifndef __PERF_FILE_FILTER_H
#define __PERF_FILE_FILTER_H

#include <stdbool.h>
#include <linux/compiler.h>

struct evlist;
struct machine;
struct option;
struct perf_sample;
struct perf_session;
union perf_event;

int file_filter__parse_option(const struct option *opt, const char *text, int unset);

#define OPT_FILE_FILTER()								\
	OPT_CALLBACK(0, "filter", NULL, "expression",					\
		     "keep only the samples that match; 'help' lists the fields",	\
		     file_filter__parse_option)

bool file_filter__given(void);
/* If so, the records must be delivered in the order of time. */
bool file_filter__uses_names(void);

/* What the filter needs to know of the session's tool. */
enum file_filter_flags {
	/* It does not process all of the task, map, cgroup and feature records. */
	FILE_FILTER_BARE_TOOL	= 1 << 0,
	/* It writes the samples to another recording. */
	FILE_FILTER_COPYING	= 1 << 1,
	/* It calls evlist__explain_no_samples() itself. */
	FILE_FILTER_EXPLAINS	= 1 << 2,
};

/*
 * Filter @session. If the filter does not suit the recording, say why and exit,
 * as for any bad option: now, or at the first sample where the events are
 * not all known before.
 */
void file_filter__attach(struct perf_session *session, unsigned int flags);
void __noreturn file_filter__refuse(const char *message, const char *hint);

/* For the session: true means that the record is to be passed over. */
bool file_filter__on_read(struct perf_session *session, union perf_event *event);
bool file_filter__on_delivery(struct evlist *evlist, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine);
/* After the last record. Returns what the tool does. */
int file_filter__finish(struct perf_session *session);

#endif /* __PERF_FILE_FILTER_H */
