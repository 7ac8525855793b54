// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "option.h"
#include "util/bpf-gen/regs.h"
#include "util/debug.h"
#include "util/sample-filter/lang/near-misses.h"
#include "util/sample-filter/pmu/pmus.h"

/* What parse_options() exits with for a bad option. */
#define EXIT_USAGE	129

/* An option is parsed more than once, and its file may be a pipe. */
struct filter_file {
	struct filter_file *next;
	char text[FILTER_MAX_TEXT + 2];	/* room to see that it is too long, and for a NUL */
	char path[];
};

static struct filter_file *files;

static int read_file(struct filter_file *file, struct filter_error *err)
{
	int fd = open(file->path, O_RDONLY | O_CLOEXEC);
	char reason[STRERR_BUFSIZE];
	ssize_t got = fd < 0 ? -1 : 1;
	size_t size = 0;

	while (got > 0 && size <= FILTER_MAX_TEXT) {
		got = read(fd, file->text + size, FILTER_MAX_TEXT + 1 - size);
		size += got > 0 ? got : 0;
	}
	if (got < 0)
		filter_error__set(err, NULL, "cannot read '%.160s': %s", file->path,
				  str_error_r(errno, reason, sizeof(reason)));
	if (fd >= 0)
		close(fd);
	if (got < 0)
		return -EINVAL;

	if (strlen(file->text) < size)
		return filter_error__set(err, NULL, "'%.160s' is not a text file in UTF-8",
					 file->path);
	filter_text__remove_comments(file->text);
	return 0;
}

static const char *text_of_file(const char *path, struct filter_error *err)
{
	struct filter_file *file;

	for (file = files; file; file = file->next) {
		if (!strcmp(file->path, path))
			return file->text;
	}

	file = zalloc(sizeof(*file) + strlen(path) + 1);
	if (!file) {
		filter_error__no_memory(err);
		return NULL;
	}
	strcpy(file->path, path);
	if (read_file(file, err)) {
		free(file);
		return NULL;
	}
	file->next = files;
	files = file;
	return file->text;
}

static int check_build(const struct filter *filter __maybe_unused,
		       struct filter_error *err __maybe_unused)
{
#ifndef HAVE_LIBDW_SUPPORT
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (filter_type__needs_debug_info(test->field->type))
			return filter_error__set(err, &test->span,
						 "this perf was built without libdw");
	}
#endif
	return 0;
}

int sample_filter__parse(struct filter *filter, const char *argument, struct filter_error *err)
{
	const char *text = *argument == '@' ? text_of_file(argument + 1, err) : argument;

	if (!text)
		return -EINVAL;
	return filter__parse(filter, text, filter_all_fields, err) ?: check_build(filter, err);
}

void sample_filter__parse_option(struct filter *filter, const char *text)
{
	struct filter_error err;

	if (!strcasecmp(text, "help")) {
		filter__print_help(stdout, filter_all_fields, pt_regs_host_machine());
		exit(0);
	}
	if (sample_filter__parse(filter, text, &err)) {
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

void sample_filter__warn(const struct filter *filter, const struct filter_setting *setting)
{
	const struct filter_test *test;

	if (verbose >= 0) {
		filter__warn_of_names(filter, stderr);
		filter__warn_of_args(filter, setting, stderr);
	}

	/* It is not an error, as one expression may be meant for several generations. */
	filter__for_each_test(filter, test) {
		if (cpu_lacks(test->field, setting) && is_first_of_field(filter, test))
			pr_warning("Warning: --filter: no sample of this CPU and kernel has '%s' (%s)\n",
				   test->field->name, test->field->cpus_text);
	}
}

void sample_filter__warn_of_events(const struct filter *filter,
				   const struct filter_setting *setting)
{
	if (verbose >= 0)
		filter__warn_of_events(filter, setting, stderr);
}
