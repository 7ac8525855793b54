// SPDX-License-Identifier: GPL-2.0
/* Finding the workload among the arguments that perf script passes on to perf record. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "command.h"

static int skip_option(const struct option *opt __maybe_unused, const char *arg __maybe_unused,
		       int unset __maybe_unused)
{
	return 0;
}

static struct option *without_callbacks(const struct option *options)
{
	struct option *copy;
	size_t nr = 0;

	while (options[nr].type != OPTION_END)
		nr++;

	copy = memdup(options, (nr + 1) * sizeof(*options));
	for (size_t i = 0; copy && i < nr; i++) {
		if (copy[i].type == OPTION_CALLBACK)
			copy[i].callback = skip_option;
	}
	return copy;
}

int count_words_after_options(int argc, const char **argv, const struct option *options)
{
	const char **words = calloc(argc + 1, sizeof(*words));
	struct option *inert = without_callbacks(options);
	int ret = -ENOMEM;

	if (words && inert) {
		memcpy(words, argv, argc * sizeof(*words));
		ret = parse_options(argc, words, inert, /*usagestr=*/NULL,
				    PARSE_OPT_STOP_AT_NON_OPTION);
	}
	free(inert);
	free(words);
	return ret;
}
