/* SPDX-License-Identifier: GPL-2.0 */
/* The --folded options of perf script. */
#ifndef __PERF_FOLDED_OPTION_H
#define __PERF_FOLDED_OPTION_H

#include <stdbool.h>

struct option;

enum folded_flags {
	FOLDED_SAMPLES	= 1 << 0,
	FOLDED_PID	= 1 << 1,
	FOLDED_TID	= 1 << 2,
	FOLDED_NO_COMM	= 1 << 3,
	FOLDED_ANNOTATE	= 1 << 4,
};

struct folded_opts {
	bool enabled;
	unsigned int flags;
	const char *event;
};

int folded_opts__parse(const struct option *opt, const char *words, int unset);

#define OPTS_FOLDED(opts)								\
	OPT_CALLBACK_OPTARG(0, "folded", opts, NULL, "samples,pid,tid,no-comm,annotate",\
			    "Print each distinct stack on one line, for a flame graph",	\
			    folded_opts__parse),					\
	OPT_STRING(0, "folded-event", &(opts)->event, "event",				\
		   "Print the folded stacks of this event")

/*
 * Call this once @options, those of perf script, are parsed. If the user has also asked
 * for other output, it says so and returns the exit status of a bad option.
 */
int folded_opts__check(struct folded_opts *opts, const struct option *options, bool has_script,
		       bool has_fields);

#endif /* __PERF_FOLDED_OPTION_H */
