// SPDX-License-Identifier: GPL-2.0
/*
 * --uid. A sample filter on whole CPUs sees every task of the user, also one that
 * logs in later, but it takes privilege and does not apply to every event. Events
 * on the threads that the user has now take neither, and their children inherit them.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <perf/threadmap.h>

#include "util/debug.h"
#include "util/record.h"
#include "live.h"
#include "select-user.h"
#include "util/strbuf.h"
#include "util/target.h"
#include "util/thread_map.h"

static bool is_thread_of(pid_t tid, uid_t uid)
{
	char path[32];
	struct stat st;

	snprintf(path, sizeof(path), "/proc/%d", tid);
	return !stat(path, &st) && st.st_uid == uid;
}

/* Append the user's threads to @list, with a comma between them. */
static int list_threads(uid_t uid, struct strbuf *list)
{
	struct perf_thread_map *all = thread_map__new_str(NULL, NULL, /*all_threads=*/true);
	int err = 0;

	if (!all)
		return -ENOMEM;

	for (int i = 0; !err && i < perf_thread_map__nr(all); i++) {
		pid_t tid = perf_thread_map__pid(all, i);

		/* perf trace would trace its own output, without end. */
		if (tid != getpid() && is_thread_of(tid, uid))
			err = strbuf_addf(list, "%s%d", list->len ? "," : "", tid);
	}
	perf_thread_map__put(all);
	return err;
}

static int select_threads(struct record_opts *opts, uid_t uid)
{
	/* struct target does not own its strings. */
	static struct strbuf list = STRBUF_INIT;
	struct target *target = &opts->target;
	int err = list.len ? 0 : list_threads(uid, &list);

	if (err) {
		ui__error("Cannot list the threads of user %u\n", uid);
		return err;
	}
	if (!list.len) {
		ui__error("User %u has no process to watch.\n", uid);
		return -ESRCH;
	}
	if (target->cpu_list)
		ui__warning("UID switch overriding CPU\n");

	pr_debug("--uid: watching the threads %s\n", list.buf);
	target->tid = list.buf;
	target->cpu_list = NULL;
	target->system_wide = false;
	opts->ignore_missing_thread = true;
	return 0;
}

static int select_by_filter(struct evlist *evlist, struct target *target, uid_t uid)
{
	/* evlist__add_sample_filter() tells options apart by the address of their text. */
	static char filter[32];

	if (target__none(target))
		target->system_wide = true;
	snprintf(filter, sizeof(filter), "uid == %u", uid);
	return evlist__add_sample_filter(evlist, /*evsel=*/NULL, filter);
}

int evlist__select_user(struct evlist *evlist, struct record_opts *opts, uid_t uid,
			bool by_thread)
{
	struct target *target = &opts->target;

	if (!by_thread && !target->per_thread && evlist__may_filter_all(evlist))
		return select_by_filter(evlist, target, uid);

	if (target__has_task(target)) {
		ui__warning("PID/TID switch overriding UID\n");
		return 0;
	}
	return select_threads(opts, uid);
}
