// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>

#include "chars.h"
#include "match.h"
#include "source-code.h"

static const char *scan_line(const char *at, int *line)
{
	unsigned long long number;
	char *end;

	while (filter_is_space(*at))
		at++;
	if (!filter_is_digit(*at))
		return NULL;

	number = strtoull(at, &end, 10);
	*line = number < INT_MAX ? number : INT_MAX;
	while (filter_is_space(*end))
		end++;
	return end;
}

static bool scan_lines(const char *at, int *first, int *last)
{
	int column;

	at = scan_line(at, first);
	if (!at)
		return false;

	*last = *first;
	if (*at == ':')
		at = scan_line(at + 1, &column) ?: at;
	else if (*at == '-' || !strncmp(at, "..", 2))
		at = scan_line(at + (*at == '-' ? 1 : 2), last);
	/* A compiler's message has a colon after the place. */
	return at && !at[*at == ':'];
}

bool filter_source__cut_lines(char *text, int *first, int *last)
{
	char *colon = strchr(text, ':');

	while (colon && !scan_line(colon + 1, first))
		colon = strchr(colon + 1, ':');
	if (colon && scan_lines(colon + 1, first, last)) {
		*colon = '\0';
		return true;
	}
	*first = 0;
	*last = INT_MAX;
	return false;
}

void filter_source__normalise(char *path)
{
	char *start = path + (*path == '/'), *to = start;

	for (const char *from = start; *from;) {
		size_t len = strcspn(from, "/");
		const char *next = from + len + (from[len] == '/');

		if (filter_is_word(from, len, "..")) {
			while (to > start && *--to != '/')
				;
		} else if (len && !filter_is_word(from, len, ".")) {
			if (to > start)
				*to++ = '/';
			memmove(to, from, len);
			to += len;
		}
		from = next;
	}
	*to = '\0';
}

bool filter_source__match(const struct filter_pattern *file, const char *path)
{
	while (!filter_pattern__match(file, path)) {
		path = strchr(path, '/');
		if (!path)
			return false;
		path++;
	}
	return true;
}
