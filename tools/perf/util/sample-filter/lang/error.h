/* SPDX-License-Identifier: GPL-2.0 */
/* What is wrong with a filter, where, and what to do about it. */
#ifndef __PERF_FILTER_ERROR_H
#define __PERF_FILTER_ERROR_H

#include <stdio.h>

/* A stretch of one --filter option's text. */
struct filter_span {
	const char *text;	/* the whole text, or NULL if the error is not about a part of it */
	int start;
	int len;
};

/* The span points into the filter, so print the error before deleting that. */
struct filter_error {
	struct filter_span span;
	char message[256];
	char hint[320];
};

/* The text of a span as a string, cut short so that the rest of a message has room. */
#define FILTER_QUOTE_SIZE	65
#define FILTER_QUOTE(span)	filter_span__quote(span, (char[FILTER_QUOTE_SIZE]) {})
const char *filter_span__quote(const struct filter_span *span, char quote[FILTER_QUOTE_SIZE]);

/* These return -EINVAL and -ENOMEM. @span may be NULL. */
int filter_error__set(struct filter_error *err, const struct filter_span *span,
		      const char *fmt, ...) __attribute__((format(printf, 3, 4)));
int filter_error__no_memory(struct filter_error *err);

/* Add to the hint. Returns -EINVAL. */
int filter_error__hint(struct filter_error *err, const char *fmt, ...)
	__attribute__((format(printf, 2, 3)));

/* Write the message, the line of text, and under it a caret with the hint. */
void filter_error__print(const struct filter_error *err, FILE *out);
/* The same, for the text of another option. */
void filter_error__print_for(const char *option, const struct filter_error *err, FILE *out);
/* The same, for what does not end the command. */
void filter_error__warn(const struct filter_error *err, FILE *out);

/* Finds the name that a misspelt word is nearest to. Set @word and @len; zero the rest. */
struct filter_guess {
	const char *word;
	int len;
	const char *best;	/* NULL while nothing is near enough */
	int distance;
};

void filter_guess__consider(struct filter_guess *guess, const char *name);

#endif /* __PERF_FILTER_ERROR_H */
