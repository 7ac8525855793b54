// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/zalloc.h>

#include "option.h"
#include "util/sample-filter/common/option.h"

/* They point into argv, or to the text that has replaced those. */
static const char **texts;
static int nr_texts;

bool file_filter__given(void)
{
	return nr_texts;
}

int file_filter__parse_given(struct filter *filter, struct filter_error *err)
{
	int ret = 0;

	filter->bare_args = true;
	for (int i = 0; i < nr_texts && !ret; i++)
		ret = sample_filter__parse(filter, texts[i], err);
	return ret;
}

/* For @FILE that is what the file holds. */
static int print_expression(const char *argument, FILE *out)
{
	struct filter filter = { .bare_args = true };
	struct filter_error err;
	int ret = sample_filter__parse(&filter, argument, &err);

	if (!ret)
		fputs(filter.tests->span.text, out);
	filter__release(&filter);
	return ret;
}

char *file_filter__given_text(void)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int err = 0;

	if (!out)
		return NULL;
	for (int i = 0; i < nr_texts && !err; i++) {
		fputs(i ? ", " : "", out);
		err = print_expression(texts[i], out);
	}
	if (fclose(out) || err)
		zfree(&text);
	return text;
}

int file_filter__replace_given(const char *text)
{
	static char *replacement;
	char *copy = strdup(text);

	if (!texts)
		texts = malloc(sizeof(*texts));
	if (!texts || !copy) {
		free(copy);
		return -ENOMEM;
	}

	free(replacement);
	replacement = copy;
	texts[0] = copy;
	nr_texts = *copy ? 1 : 0;
	return 0;
}

int file_filter__parse_option(const struct option *opt __maybe_unused, const char *text, int unset)
{
	struct filter filter = {};
	struct filter_error err;
	const char **more;
	int ret;

	if (unset) {
		nr_texts = 0;
		return 0;
	}

	/* Try it now, after the earlier ones, as the limits are for all of them together. */
	ret = file_filter__parse_given(&filter, &err);
	if (ret)
		sample_filter__report(&err);
	else
		sample_filter__parse_option(&filter, text);
	filter__release(&filter);
	if (ret)
		return ret;

	more = realloc(texts, (nr_texts + 1) * sizeof(*texts));
	if (!more)
		return -ENOMEM;
	texts = more;
	texts[nr_texts++] = text;
	return 0;
}
