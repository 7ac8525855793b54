// SPDX-License-Identifier: GPL-2.0
/* The back end that needs no privilege: classic BPF, as the event's sample filter. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <linux/perf_sample_filter.h>

#include "live-private.h"
#include "util/bpf-gen/regs.h"
#include "util/sample-filter/backend/classic.h"
#include "util/util.h"

/* The caller frees *@program, even on error. */
static int generate(struct evsel *evsel, struct classic_program **program)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct filter_event event;

	evsel__describe_for_filter(evsel, &event);
	*program = malloc(sizeof(**program));
	if (!*program)
		return -ENOMEM;
	(*program)->e_machine = pt_regs_host_machine();
	(*program)->big_endian = host_is_bigendian();
	(*program)->pc_is_ip = event.pmu && event.pmu->precise_ip_in_regs;
	(*program)->keeps_nameless = evsel__blind_spot(evsel) == FILTER_SEES_WRONG_TASK;
	(*program)->fixed_period = attr->sample_type & PERF_SAMPLE_PERIOD ? 0 : attr->sample_period;
	return classic_program__generate(*program, &evsel->live_filter->plan);
}

/* Globs make the most code, and after them ranges. Give up a quarter of either at a time. */
static bool classic__fits(struct evsel *evsel, struct filter_limits *limits)
{
	const struct filter_plan *plan = &evsel->live_filter->plan;
	struct classic_program *program;
	int globs = 0, ranges = 0, err = generate(evsel, &program);

	free(program);
	if (err != -E2BIG)
		return true;

	for (int i = 0; i < plan->nr_steps; i++) {
		globs += !!plan->steps[i].glob;
		ranges += plan->steps[i].glob ? 0 : plan->steps[i].ranges.nr;
	}
	if (globs)
		limits->globs = min(globs, limits->globs) * 3 / 4;
	else if (ranges > 2 * plan->nr_steps)
		limits->ranges = min(ranges, limits->ranges) * 3 / 4;
	else
		limits->steps = min(plan->nr_steps, limits->steps) * 3 / 4;
	return false;
}

/* The kernel takes a program only for an event, so the first descriptor gets it here. */
static int classic__load(struct evsel *evsel)
{
	struct classic_program *program;
	int index = 0, fd = evsel__next_fd(evsel, &index), err = generate(evsel, &program);

	if (!err && fd >= 0) {
		struct perf_sample_filter_attr attr = {
			.insns = (uintptr_t)&program->code.insns[program->code.start],
			.nr_insns = BPF_MAXINSNS - program->code.start,
		};

		err = ioctl(fd, PERF_EVENT_IOC_SET_SAMPLE_FILTER, &attr) ? -errno : 0;
	}
	free(program);
	return err;
}

static int classic__attach(struct evsel *evsel)
{
	int index = 0, fd;
	struct perf_sample_filter_attr attr = {
		.flags = PERF_SAMPLE_FILTER_SHARE,
		.event_fd = evsel__next_fd(evsel, &index),
	};

	evsel->live_filter->early = !classic_program__is_late(evsel->live_filter->plan.sources);
	while ((fd = evsel__next_fd(evsel, &index)) >= 0) {
		if (ioctl(fd, PERF_EVENT_IOC_SET_SAMPLE_FILTER, &attr))
			return -errno;
	}
	return 0;
}

/* The filter goes with the event, and PERF_FORMAT_DROPPED counts its drops. */
const struct live_backend live_backend_classic = {
	.name		= "classic BPF",
	.may_withhold	= FILTER_SRC(REGS),
	.ahead		= FILTER_AHEAD_SOURCES,
	.split_stamps	= true,
	.fits		= classic__fits,
	.load		= classic__load,
	.attach		= classic__attach,
};
