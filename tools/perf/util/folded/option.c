// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "option.h"
#include "util/debug.h"

/* What parse_options() exits with. */
#define BAD_OPTION	129

static const struct {
	const char *word;
	enum folded_flags flag;
} known_words[] = {
	{ "samples",	FOLDED_SAMPLES },
	{ "pid",	FOLDED_PID },
	{ "tid",	FOLDED_TID },
	{ "no-comm",	FOLDED_NO_COMM },
	{ "annotate",	FOLDED_ANNOTATE },
};

/* With those that start with "show-", these print something else, or style an absent field. */
static const char * const other_output[] = {
	"debug-mode", "deltatime", "dump-raw-trace", "dump-unsorted-raw-trace", "full-source-path",
	"gen-script", "header", "header-only", "Latency", "ns", "per-event-dump",
};

static unsigned int flag_of(const char *word, size_t len)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_words); i++) {
		if (strlen(known_words[i].word) == len && !strncmp(known_words[i].word, word, len))
			return known_words[i].flag;
	}
	return 0;
}

int folded_opts__parse(const struct option *opt, const char *words, int unset)
{
	struct folded_opts *opts = opt->value;

	if (unset) {
		*opts = (struct folded_opts){};
		return 0;
	}

	opts->enabled = true;
	while (words) {
		size_t len = strcspn(words, ",");
		unsigned int flag = flag_of(words, len);

		if (!flag) {
			pr_err("Error: --folded: '%.*s' is not one of %s\n", (int)len, words,
			       FOLDED_WORDS);
			return -EINVAL;
		}
		opts->flags |= flag;
		words = words[len] ? words + len + 1 : NULL;
	}
	return 0;
}

static bool is_other_output(const char *name)
{
	/* This one only lets more samples through. */
	if (!strcmp(name, "show-on-off-events"))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(other_output); i++) {
		if (!strcmp(name, other_output[i]))
			return true;
	}
	return strstarts(name, "show-");
}

static bool is_on(const struct option *opt)
{
	if (opt->type == OPTION_STRING)
		return *(const char **)opt->value;
	return opt->type == OPTION_BOOLEAN && *(bool *)opt->value;
}

static int refuse(const char *prefix, const char *name)
{
	pr_err("Error: --folded prints only stacks and their weights, and cannot be used with %s%s\n",
	       prefix, name);
	return BAD_OPTION;
}

int folded_opts__check(struct folded_opts *opts, const struct option *options, bool has_script,
		       bool has_fields)
{
	if (opts->event)
		opts->enabled = true;
	if (!opts->enabled)
		return 0;

	if (has_script)
		return refuse("", "a script or any other argument");
	if (has_fields)
		return refuse("", "-F or another choice of fields");

	for (const struct option *opt = options; opt->type != OPTION_END; opt++) {
		if (!opt->long_name)
			continue;
		if (is_other_output(opt->long_name) && is_on(opt))
			return refuse("--", opt->long_name);
		if (!strcmp(opt->long_name, "merge-callchains") && !is_on(opt))
			return refuse("--no-", opt->long_name);
	}
	return 0;
}
