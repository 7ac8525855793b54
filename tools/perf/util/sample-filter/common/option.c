// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/perf_event.h>

#include "util/bpf-gen/regs.h"
#include "option.h"
#include "util/debug.h"
#include "util/util.h"

/* What parse_options() exits with for a bad option. */
#define EXIT_USAGE	129

void sample_filter__parse_option(struct filter *filter, const char *text)
{
	struct filter_error err;

	if (!strcasecmp(text, "help")) {
		filter__print_help(stdout, pt_regs_host_machine());
		exit(0);
	}
	if (filter__parse(filter, text, &err)) {
		sample_filter__report(&err);
		exit(EXIT_USAGE);
	}
}

int sample_filter__report(const struct filter_error *err)
{
	filter_error__print(err, stderr);
	return -EINVAL;
}

static bool cpu_lacks(const struct filter_field *field, const struct filter_setting *setting)
{
	for (int i = 0; i < setting->nr_events; i++) {
		if (filter_field__suits(field, &setting->events[i]))
			return !filter_cpus__include(field->cpus, &setting->events[i]);
	}
	return false;
}

static bool is_first_of_field(const struct filter *filter, const struct filter_test *test)
{
	const struct filter_test *first;

	filter__for_each_test(filter, first) {
		if (first->field == test->field)
			break;
	}
	return first == test;
}

/* No error, as one expression may be meant for several generations. */
void sample_filter__warn_of_cpu(const struct filter *filter, const struct filter_setting *setting)
{
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (cpu_lacks(test->field, setting) && is_first_of_field(filter, test))
			pr_warning("Warning: --filter: no sample of this CPU and kernel has '%s' (%s)\n",
				   test->field->name, filter_field__cpus_text(test->field));
	}
}

void sample_filter__describe_event(const struct perf_event_attr *attr, const char *pmu_name,
				   struct filter_event *event)
{
	*event = (struct filter_event) {
		.sample_type = attr->sample_type,
		.regs_mask = attr->sample_regs_intr,
		.clock = attr->type == PERF_TYPE_SOFTWARE &&
			 (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
			  attr->config == PERF_COUNT_SW_TASK_CLOCK),
		.big_endian = host_is_bigendian(),
	};

	/* A sample that does not hold a fixed period has it all the same. */
	if (!attr->freq)
		event->sample_type |= PERF_SAMPLE_PERIOD;

	if (pmu_name && !strcmp(pmu_name, "ibs_op"))
		event->pmu = FILTER_PMU_IBS_OP;
	if (pmu_name && !strcmp(pmu_name, "ibs_fetch"))
		event->pmu = FILTER_PMU_IBS_FETCH;
}
