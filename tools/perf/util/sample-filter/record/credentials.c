// SPDX-License-Identifier: GPL-2.0
/*
 * Samples hold no uid or gid. perf can test them only if every task that it will sample has
 * the same ones, and cannot get others. Running a set-id program is no way to, as the kernel
 * then takes the task's events away.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/capability.h>
#include <perf/threadmap.h>

#include "live-private.h"
#include "util/kernel-support/features.h"
#include "util/target.h"

/* The real, effective and saved ids on a line of /proc/PID/status, if they are all one. */
static bool read_ids(const char *status, const char *label, u32 *id)
{
	const char *line = strstr(status, label);
	u32 effective, saved;

	return line && sscanf(line + strlen(label), "%u %u %u", id, &effective, &saved) == 3 &&
	       *id == effective && *id == saved;
}

static bool read_fixed_cred(pid_t tid, u64 *cred)
{
	const u64 setters = 1ULL << CAP_SETUID | 1ULL << CAP_SETGID;
	char path[64], *status, *caps;
	u32 uid, gid;
	size_t size;
	bool fixed;

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	if (filename__read_str(path, &status, &size))
		return false;

	caps = strstr(status, "\nCapPrm:");
	fixed = caps && !(strtoull(caps + strlen("\nCapPrm:"), NULL, 16) & setters) &&
		read_ids(status, "\nUid:", &uid) && read_ids(status, "\nGid:", &gid);
	if (fixed)
		*cred = (u64)gid << 32 | uid;
	free(status);
	return fixed;
}

const char *evsel__settle_cred(const struct evsel *evsel, struct target *target, u64 *cred)
{
	struct perf_thread_map *threads = evlist__core(evsel->evlist)->threads;
	int nr = target__has_task(target) ? perf_thread_map__nr(threads) : 1;
	u64 other;

	if (target__has_cpu(target) || evsel->core.system_wide)
		return "the samples of a CPU are of any user";
	if (kernel_renumbers_users())
		return "this user namespace hides the real ones";
	if (!access("/usr/bin/newuidmap", X_OK) || !access("/usr/bin/newgidmap", X_OK))
		return "a task here can get others through newuidmap";

	for (int i = 0; i < nr; i++) {
		pid_t tid = target__has_task(target) ? perf_thread_map__pid(threads, i) : getpid();

		if (!read_fixed_cred(tid, i ? &other : cred))
			return "the target may change them";
		if (i && other != *cred)
			return "the target's threads differ in them";
	}
	return NULL;
}
