// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "option.h"
#include "util/bpf-gen/regs.h"
#include "util/debug.h"
#include "util/sample-filter/pmu/pmus.h"

/* What parse_options() exits with for a bad option. */
#define EXIT_USAGE	129

void sample_filter__parse_option(struct filter *filter, const char *text)
{
	struct filter_error err;

	if (!strcasecmp(text, "help")) {
		filter__print_help(stdout, filter_all_fields, pt_regs_host_machine());
		exit(0);
	}
	if (filter__parse(filter, text, filter_all_fields, &err)) {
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

/* It is not an error, as one expression may be meant for several generations. */
void sample_filter__warn_of_cpu(const struct filter *filter, const struct filter_setting *setting)
{
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (cpu_lacks(test->field, setting) && is_first_of_field(filter, test))
			pr_warning("Warning: --filter: no sample of this CPU and kernel has '%s' (%s)\n",
				   test->field->name, test->field->cpus_text);
	}
}
