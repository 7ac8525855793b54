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
#include "util/debug.h"
#include "util/kernel-support/features.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/lang/arg-values.h"
#include "util/target.h"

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

/* @text with 0 for each NAME or NAME|NAME that something is compared with. Free it. */
static char *without_names(const char *text)
{
	char *copy = strdup(text), quote = '\0';

	for (char *at = copy; at && *at; at++) {
		char *name = skip_spaces(at + 1);
		int len = 0;

		if (quote || *at == '"' || *at == '\'')
			quote = !quote ? *at : *at == quote ? '\0' : quote;
		if (quote || !strchr("=<>", *at) || !isalpha(*name))
			continue;
		while (isalnum(name[len]) || name[len] == '_' ||
		       (name[len] == '|' && isalpha(name[len + 1])))
			len++;
		memset(name, ' ', len);
		*name = '0';
	}
	return copy;
}

static bool kernel_takes(const struct evsel *evsel, const char *text)
{
	char *numbers;
	bool takes;

	if (evsel->probe)
		return false;
	if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT || try_filter(evsel, text))
		return true;

	numbers = kernel_takes_names ? without_names(text) : NULL;
	takes = numbers && strcmp(numbers, text) && try_filter(evsel, numbers);
	free(numbers);
	return takes;
}

/* The kernel has every argument of a system call as unsigned. */
static void warn_of_sign(struct evsel *evsel, const char *text)
{
	struct filter filter = { .bare_args = true };
	const struct filter_test *test = NULL;
	struct filter_arg_view view;
	struct filter_event event;
	struct filter_error err;

	evsel__describe_for_filter(evsel, &event);
	if (!sample_filter__parse(&filter, text, &err))
		test = filter.tests;
	for (; test; test = test->next) {
		if (!test->path || !test->nr_values ||
		    !filter_event__view_arg(&event, test, &view) || !view.is_signed ||
		    view.arg->ftrace != FILTER_ARG_WIDER_TYPE ||
		    !filter_test__asks_for_sign(test, test->values))
			continue;
		filter_error__set(&err, &test->span,
				  "this is a filter for the kernel, to which '%s' is never negative",
				  view.arg->name);
		filter_error__hint(&err, "for its C type, write args.%s", view.arg->name);
		filter_error__warn(&err, stderr);
		break;
	}
	filter__release(&filter);
}

static struct evsel *last_tracepoint(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry_reverse(evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			return evsel;
	}
	return NULL;
}

/* One option is in one language, for all the events of the -e before it. The last asks first. */
bool evsel__is_kernel_filter(struct evsel *evsel, const char *text)
{
	static bool takes;

	if (evsel != last_tracepoint(evsel->evlist))
		return takes;

	takes = *text != '@' && strcasecmp(text, "help");
	for (struct evsel *pos = evlist__last(evsel->evlist); takes; pos = evsel__prev(pos)) {
		takes = kernel_takes(pos, text);
		if (pos == evlist__first(pos->evlist) || evsel__prev(pos)->cmdline_group_boundary)
			break;
	}
	if (takes)
		warn_of_sign(evsel, text);
	return takes;
}

bool evsel__hits_can_be_counted(struct evsel *evsel, bool per_task)
{
	const char *name = evsel->tp_sys && !strcmp(evsel->tp_sys, "sched") ? evsel->tp_name : "";

	/* The first add a time to the count. The second count for a task that is not running. */
	if (strstarts(name, "sched_stat_") || (per_task && strstarts(name, "sched_wak")))
		return false;
	/* A group that is read has no room for another member. */
	return !evsel__leader(evsel)->sample_read;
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
	if (!evsel__is_tracepoint(evsel) ||
	    (!live->counting && !evsel__hits_can_be_counted(evsel, !target__has_cpu(live->target))))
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
