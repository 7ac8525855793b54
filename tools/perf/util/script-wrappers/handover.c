// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "handover.h"
#include "util/debug.h"
#include "util/sample-filter/session/file-filter.h"
#include "util/util.h"

#define ENV_FILTER	"PERF_SCRIPT_FILTER"
#define ENV_INPUT	"PERF_SCRIPT_INPUT"
/* For the script itself, which may read the header of the recording. */
#define ENV_READING	"PERF_SCRIPT_READING"

static int no_memory(void)
{
	pr_err("Error: not enough memory to pass the options on to the script\n");
	return -ENOMEM;
}

static int add_filter(const char *text)
{
	return file_filter__parse_option(/*opt=*/NULL, text, /*unset=*/0) ? FILE_FILTER_REFUSED : 0;
}

/* The variable is removed, as it is not meant for a perf that the script may run in turn. */
static int take_variable(const char *name, char **value)
{
	const char *text = getenv(name);

	if (!text)
		return 0;

	*value = strdup(text);
	unsetenv(name);
	return *value ? 0 : no_memory();
}

int handover__receive(void)
{
	/* Like argv, these last as long as the process. */
	static char *input, *filter;

	if (take_variable(ENV_INPUT, &input) || take_variable(ENV_FILTER, &filter))
		return -ENOMEM;

	if (input && setenv(ENV_READING, input, /*overwrite=*/1))
		return no_memory();
	if (input)
		input_name = input;
	return filter ? add_filter(filter) : 0;
}

int handover__take_filters(int *argc, const char **argv)
{
	int from = 1, to = 1, err = 0;

	while (!err && from < *argc && strcmp(argv[from], "--")) {
		const char *word = argv[from++];

		if (strstarts(word, "--filter="))
			err = add_filter(word + strlen("--filter="));
		else if (strcmp(word, "--filter"))
			argv[to++] = word;
		else if (from < *argc)
			err = add_filter(argv[from++]);
		else
			err = file_filter__refuse("the expression is missing",
						  "'--filter help' lists the fields");
	}

	while (from < *argc)
		argv[to++] = argv[from++];
	argv[to] = NULL;
	*argc = to;
	return err;
}

int handover__send(const char *input)
{
	/* An @FILE is sent as its text, as it may have been a pipe. */
	char *text = file_filter__given_text();
	bool failed = !text || (*text ? setenv(ENV_FILTER, text, /*overwrite=*/1) :
					unsetenv(ENV_FILTER));

	free(text);
	if (failed || (input && setenv(ENV_INPUT, input, /*overwrite=*/1)))
		return no_memory();
	return 0;
}

int handover__refuse_filter(void)
{
	if (!file_filter__given())
		return 0;
	return file_filter__refuse("before 'record' it is for reading, and nothing is read",
				   "to filter while recording, put it among the record options");
}
