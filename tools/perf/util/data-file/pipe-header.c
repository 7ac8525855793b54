// SPDX-License-Identifier: GPL-2.0
#include "pipe-header.h"

#include <errno.h>

#include "util/debug.h"
#include "util/header.h"
#include "util/session.h"
#include "util/tool.h"

/*
 * A pipe's features end with an empty one. Its number is the writer's
 * HEADER_LAST_FEATURE, which for an older perf is a real feature of this one.
 * HEADER_STAT is the last feature that is empty by design.
 */
static bool ends_features(const union perf_event *event)
{
	u64 id = event->feat.feat_id;

	return id >= HEADER_LAST_FEATURE ||
	       (event->header.size == sizeof(event->feat) && id > HEADER_STAT);
}

static int process_feature(const struct perf_tool *tool, struct perf_session *session,
			   union perf_event *event)
{
	if (!ends_features(event))
		return perf_event__process_feature(tool, session, event);

	session_done = 1;
	return 0;
}

int perf_session__read_pipe_header(struct perf_session *session, struct perf_tool *tool)
{
	const struct perf_tool saved = *tool;
	int err;

	tool->sample = process_event_sample_stub;
	tool->feature = process_feature;
	err = perf_session__process_events(session);
	if (!err && !session_done()) {
		pr_err("The pipe does not describe the machine: header features are missing.\n");
		err = -ENODATA;
	}

	tool->sample = saved.sample;
	tool->feature = saved.feature;
	ordered_events__reinit(&session->ordered_events);
	session_done = 0;
	return err;
}
