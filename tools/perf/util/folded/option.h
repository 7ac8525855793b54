/* SPDX-License-Identifier: GPL-2.0 */
/* The --folded options of perf script. */
#ifndef __PERF_FOLDED_OPTION_H
#define __PERF_FOLDED_OPTION_H

#include <stdbool.h>

struct option;

#define FOLDED_WORDS	"samples,pid,tid,no-comm,annotate"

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

/*
 * Call this once @options, those of perf script, are parsed. If the user has also asked
 * for other output, it says so and returns the exit status of a bad option.
 */
int folded_opts__check(struct folded_opts *opts, const struct option *options, bool has_script,
		       bool has_fields);

#endif /* __PERF_FOLDED_OPTION_H */
