// SPDX-License-Identifier: GPL-2.0
/*
 * Filters on tracepoints. One that the kernel understands as it is written is the
 * kernel's. Of any other, the kernel is given what can be said in its language.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "live-private.h"
#include "perf-sys.h"
#include "util/bpf-gen/regs.h"
#include "util/debug.h"
#include "util/kernel-support/features.h"
#include "util/sample-filter/common/option.h"

/* Closing a tracepoint's last event waits for a grace period, so trials outlast the options. */
static int *trials;
static int nr_trials;

static bool kernel_takes_names;

void sample_filters__allow_named_values(void)
{
	kernel_takes_names = true;
}

void tracepoint_trials__close(void)
{
	while (nr_trials)
		close(trials[--nr_trials]);
	free(trials);
	trials = NULL;
}

/* Returns 1 if the kernel takes @text as a filter of @evsel, 0 if not, or -1 if it cannot say. */
static int try_filter(const struct evsel *evsel, const char *text)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT,
		.config = evsel->core.attr.config, .disabled = 1, .exclude_kernel = 1,
	};
	int *more = realloc(trials, (nr_trials + 1) * sizeof(*trials));
	int fd;

	if (!more)
		return -1;
	trials = more;
	fd = sys_perf_event_open(&attr, /*pid=*/0, /*cpu=*/-1, /*group_fd=*/-1,
				 PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -1;
	trials[nr_trials++] = fd;
	return !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, text);
}

static bool compares_with_name(const char *text)
{
	while ((text = strpbrk(text, "=<>"))) {
		if (isalpha(*skip_spaces(++text)))
			return true;
	}
	return false;
}

static bool is_valid(struct evsel *evsel, const char *text)
{
	struct filter filter = { .bare_args = true };
	struct filter_event event;
	struct filter_setting setting = { &event, 1, pt_regs_host_machine(), true };
	struct filter_error err;
	bool valid;

	evsel__describe_for_filter(evsel, &event);
	valid = !sample_filter__parse(&filter, text, &err) &&
		!filter__check(&filter, &setting, &err);
	filter__release(&filter);
	return valid;
}

bool evsel__is_kernel_filter(struct evsel *evsel, const char *text)
{
	if (evsel->probe || *text == '@' || !strcasecmp(text, "help"))
		return false;
	if (try_filter(evsel, text))
		return true;
	return kernel_takes_names && compares_with_name(text) && !is_valid(evsel, text);
}

bool evsel__hits_can_be_counted(struct evsel *evsel)
{
	/* These add a time to the count, and a group that is read has no room for a member. */
	return !(evsel->tp_sys && !strcmp(evsel->tp_sys, "sched") &&
		 strstarts(evsel->tp_name, "sched_stat_")) && !evsel__leader(evsel)->sample_read;
}

static char *write_filter(struct live_filter *live, const struct filter_event *event)
{
	const struct filter_ftrace ftrace = { event, kernel_renumbers_pids() };
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (int i = 0; i < live->nr_parts; i++) {
		live->ftrace[i] = filter_ftrace__share(&ftrace, live->parts[i]);
		if (live->ftrace[i] == FILTER_FTRACE_NONE)
			continue;
		fputs(ftell(out) ? " && " : "", out);
		filter_ftrace__write(&ftrace, live->parts[i], out);
	}
	if (fclose(out))
		zfree(&text);
	return text;
}

int evsel__push_to_tracepoint(struct evsel *evsel, const struct filter_event *event)
{
	struct live_filter *live = evsel->live_filter;
	bool taken = false;
	int err = 0;
	char *text;

	/* perf counts what it drops itself. */
	if (!evsel__is_tracepoint(evsel) || (!live->counting && !evsel__hits_can_be_counted(evsel)))
		return 0;

	live->ftrace = calloc(live->nr_parts, sizeof(*live->ftrace));
	text = live->ftrace ? write_filter(live, event) : NULL;
	if (!text)
		return -ENOMEM;

	if (*text) {
		taken = try_filter(evsel, text) > 0;
		pr_debug("filter on %s: the kernel %s: %s\n", evsel__name(evsel),
			 taken ? "takes" : "refuses", text);
	}
	if (taken)
		err = evsel__append_tp_filter(evsel, text) ? -ENOMEM : 0;
	else
		zfree(&live->ftrace);
	free(text);
	return err;
}
