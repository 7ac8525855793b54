// SPDX-License-Identifier: GPL-2.0
/*
 * -e compiles and loads its file as soon as it is parsed, because later options
 * such as --filter refer to its events. So look through the command line first
 * for the options that this needs, and users may put them after -e too.
 */
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "bpf-probe.h"

static bool has_name(const struct option *option, const char *name, size_t len)
{
	return option->long_name && strlen(option->long_name) == len &&
	       !strncmp(option->long_name, name, len);
}

static const struct option *find_option(const struct option *option, int letter,
					const char *name, size_t len)
{
	for (; option; option = option->type == OPTION_END ? option->parent : option + 1) {
		if (name ? has_name(option, name, len) : option->short_name == letter)
			return option;
	}
	return NULL;
}

static bool takes_value(const struct option *option)
{
	return option && option->type >= OPTION_STRING && !(option->flags & PARSE_OPT_NOARG);
}

static bool takes_next_word(const struct option *option, const char *next)
{
	if (!takes_value(option) || !next || option->flags & PARSE_OPT_OPTARG)
		return false;
	return !(option->flags & PARSE_OPT_LASTARG_DEFAULT) || *next != '-';
}

static void peek(const struct option *option, const char *value)
{
	static const char * const wanted[] = { "clang-path", "clang-opt", "vmlinux" };

	if (!option || !value || option->type != OPTION_STRING || !option->long_name)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		if (!strcmp(option->long_name, wanted[i]))
			*(const char **)option->value = value;
	}
}

void bpf_probe__peek_options(int argc, const char **argv, const struct option *options)
{
	/* Stop where the workload starts. Mistakes are for parse_options() to report. */
	for (int i = 1; i < argc && argv[i][0] == '-' && strcmp(argv[i], "--"); i++) {
		const char *word = argv[i] + 1, *value = NULL;
		const struct option *option = NULL;

		if (*word == '-') {
			const char *end = strchrnul(++word, '=');

			option = find_option(options, 0, word, end - word);
			if (*end)
				value = end + 1;
		} else {
			while (*word && !takes_value(option))
				option = find_option(options, *word++, NULL, 0);
			if (*word)
				value = word;
		}
		if (!value && takes_next_word(option, i + 1 < argc ? argv[i + 1] : NULL))
			value = argv[++i];
		peek(option, value);
	}
}
