// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "chars.h"

/* How much of a long line is shown before the fault, and from there on. */
#define SHOW_BEFORE	48
#define SHOW_AFTER	48

#define MAX_GUESS_LEN	48

const char *filter_span__quote(const struct filter_span *span, char quote[FILTER_QUOTE_SIZE])
{
	snprintf(quote, FILTER_QUOTE_SIZE, "%.*s", span->len, span->text + span->start);
	return quote;
}

int filter_error__set(struct filter_error *err, const struct filter_span *span,
		      const char *fmt, ...)
{
	va_list args;

	err->span = span ? *span : (struct filter_span) {};
	err->hint[0] = '\0';
	va_start(args, fmt);
	vsnprintf(err->message, sizeof(err->message), fmt, args);
	va_end(args);
	return -EINVAL;
}

int filter_error__no_memory(struct filter_error *err)
{
	filter_error__set(err, NULL, "out of memory");
	return -ENOMEM;
}

int filter_error__hint(struct filter_error *err, const char *fmt, ...)
{
	size_t len = strlen(err->hint);
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->hint + len, sizeof(err->hint) - len, fmt, args);
	va_end(args);
	return -EINVAL;
}

/* Control characters would shift the caret or upset the terminal, so they become spaces. */
static void print_plain(const char *from, const char *to, FILE *out)
{
	for (; from < to; from++)
		fputc(filter_is_control(*from) ? ' ' : *from, out);
}

static int columns(const char *from, const char *to)
{
	int nr = 0;

	for (; from < to; from++)
		nr += !filter_is_utf8_tail(*from);
	return nr;
}

static void print_excerpt(const struct filter_span *span, FILE *out)
{
	const char *at = span->text + span->start, *from = at, *to = at, *before, *after;

	while (from > span->text && from[-1] != '\n' &&
	       (at - from < SHOW_BEFORE || filter_is_utf8_tail(*from)))
		from--;
	while (*to && *to != '\n' && (to - at < SHOW_AFTER || filter_is_utf8_tail(*to)))
		to++;
	before = from > span->text && from[-1] != '\n' ? "..." : "";
	after = *to && *to != '\n' ? "..." : "";

	fprintf(out, "    %s", before);
	print_plain(from, to, out);
	fprintf(out, "%s\n    %*s^", after, (int)strlen(before) + columns(from, at), "");
	for (int i = columns(at, to - at < span->len ? to : at + span->len); i > 1; i--)
		fputc('~', out);
}

static void print_as(const char *level, const char *option, const struct filter_error *err,
		     FILE *out)
{
	fprintf(out, "%s: %s: ", level, option);
	print_plain(err->message, strchr(err->message, '\0'), out);
	fputc('\n', out);

	if (err->span.text)
		print_excerpt(&err->span, out);
	if (err->hint[0]) {
		fputs(err->span.text ? " " : "    ", out);
		print_plain(err->hint, strchr(err->hint, '\0'), out);
	}
	if (err->span.text || err->hint[0])
		fputc('\n', out);
}

void filter_error__print(const struct filter_error *err, FILE *out)
{
	print_as("Error", "--filter", err, out);
}

void filter_error__print_for(const char *option, const struct filter_error *err, FILE *out)
{
	print_as("Error", option, err, out);
}

void filter_error__warn(const struct filter_error *err, FILE *out)
{
	print_as("Warning", "--filter", err, out);
}

static int least(int a, int b)
{
	return a < b ? a : b;
}

static bool same(char a, char b)
{
	return filter_to_lower(a) == filter_to_lower(b);
}

/* The fewest insertions, removals, changes and swaps of neighbours that turn @a into @b. */
static int edit_distance(const char *a, int a_len, const char *b, int b_len)
{
	unsigned char d[MAX_GUESS_LEN + 1][MAX_GUESS_LEN + 1];

	for (int i = 0; i <= a_len; i++) {
		for (int j = 0; j <= b_len; j++) {
			int best = i + j;

			if (i && j) {
				best = d[i - 1][j - 1] + !same(a[i - 1], b[j - 1]);
				best = least(best, least(d[i - 1][j], d[i][j - 1]) + 1);
			}
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				best = least(best, d[i - 2][j - 2] + 1);
			d[i][j] = best;
		}
	}
	return d[a_len][b_len];
}

void filter_guess__consider(struct filter_guess *guess, const char *name)
{
	int len = strlen(name), limit = least(1 + guess->len / 4, 3), distance;

	if (len > MAX_GUESS_LEN || guess->len > MAX_GUESS_LEN || abs(len - guess->len) > limit)
		return;

	distance = edit_distance(guess->word, guess->len, name, len);
	if (distance <= limit && distance < len && (!guess->best || distance < guess->distance)) {
		guess->best = name;
		guess->distance = distance;
	}
}
