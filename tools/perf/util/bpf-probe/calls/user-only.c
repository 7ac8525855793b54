// SPDX-License-Identifier: GPL-2.0
/*
 * A uprobe's sample has no kernel address, not even in its call chain. If all events are
 * uprobes, perf need not read through kallsyms, which is most of the time that it takes to
 * start: twice for the end of the kernel, once for its entry code, once for BPF trampolines.
 */
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample-filter/common/probe.h"
#include "call-events.h"

static bool user_only;

bool call_events__note_user_only(struct evlist *evlist)
{
	struct evsel *evsel;

	user_only = false;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel))
			continue;
		user_only = evsel->probe && evsel->probe->uprobe;
		if (!user_only)
			break;
	}
	return user_only;
}

bool call_events__user_only(void)
{
	return user_only;
}
