// SPDX-License-Identifier: GPL-2.0
/* Says which of perf_event_paranoid's rules has denied an event. */
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/kernel.h>

#include "advice.h"
#include "util/event.h"
#include "util/evsel.h"
#include "features.h"
#include "refusal.h"
#include "util/target.h"

/* Scripts look for this line. */
#define LIMITED "Access to performance monitoring and observability operations is limited.\n"

struct denial {
	int level;		/* the highest perf_event_paranoid that allows it */
	const char *what;
	const char *instead;
};

static const struct denial whole_cpus = {
	0, "Watching whole CPUs, with every user's tasks,",
	"Name a program of your own, and no CPUs:\n    perf record -- PROGRAM\n"
};

static const struct denial kernel = {
	1, "Watching the kernel",
	"Watch user space, with the modifier u on the event, as in:\n"
	"    perf record -e cycles:u -- PROGRAM\n"
};

static const struct denial physical = {
	1, "Recording physical addresses",
	"Record virtual addresses alone:\n    perf record -d -- PROGRAM\n"
};

/* The rule that needs the lowest perf_event_paranoid, of those that apply to the event. */
static const struct denial *strictest_rule(struct evsel *evsel, struct target *target)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (target__has_cpu(target) && !target__has_per_thread(target))
		return &whole_cpus;
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR)
		return &physical;
	return attr->exclude_kernel ? NULL : &kernel;
}

int evsel__explain_denial(struct evsel *evsel, struct target *target, int err,
			  char *msg, size_t size)
{
	const struct denial *rule = strictest_rule(evsel, target);
	int paranoid = perf_event_paranoid();

	if (err != EACCES || paranoid == INT_MAX)
		return 0;

	if (paranoid > 2 && !kernel_grants(CAP_SYS_ADMIN))
		return scnprintf(msg, size, LIMITED
				 "kernel.perf_event_paranoid is %d. Above 2, as on Debian by default, only root\n"
				 "may use perf. To allow this command:\n"
				 "    sudo sysctl kernel.perf_event_paranoid=%d\n"
				 "A line in /etc/sysctl.d/ keeps the setting.",
				 paranoid, rule ? rule->level : 2);

	if (!rule || perf_event_paranoid_check(rule->level))
		return 0;

	return scnprintf(msg, size, LIMITED
			 "%s needs root or CAP_PERFMON,\n"
			 "as kernel.perf_event_paranoid is %d.\n"
			 "%sOr run the command with sudo, or allow it to everyone:\n"
			 "    sudo sysctl kernel.perf_event_paranoid=%d",
			 rule->what, paranoid, advice__for_this_perf(rule->instead), rule->level);
}
