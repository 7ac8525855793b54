/* SPDX-License-Identifier: GPL-2.0 */
/* The --filter option of the commands that read a recording. */
#ifndef __PERF_FILE_FILTER_OPTION_H
#define __PERF_FILE_FILTER_OPTION_H

#include <stdbool.h>

struct filter;
struct filter_error;
struct option;

/*
 * Only the option's text is kept, and for the whole process, as input_name is:
 * 'perf mem report' parses it and then runs 'perf report'.
 */
int file_filter__parse_option(const struct option *opt, const char *text, int unset);

#define OPT_FILE_FILTER()								\
	OPT_CALLBACK(0, "filter", NULL, "expression",					\
		     "keep only the samples that match; 'help' lists the fields",	\
		     file_filter__parse_option)

bool file_filter__given(void);
/* AND all the options to @filter, as filter__parse() does. */
int file_filter__parse_given(struct filter *filter, struct filter_error *err);
/* All the options as one expression, which is empty without any. The caller frees it. */
char *file_filter__given_text(void);
/* Take @text, which must parse or be empty, in place of all the options. */
int file_filter__replace_given(const char *text);

#endif /* __PERF_FILE_FILTER_OPTION_H */
