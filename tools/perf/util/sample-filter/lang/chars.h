/* SPDX-License-Identifier: GPL-2.0 */
/* Classes of characters. Those of <ctype.h> change with the locale; the language must not. */
#ifndef __PERF_FILTER_CHARS_H
#define __PERF_FILTER_CHARS_H

#include <stdbool.h>
#include <string.h>

static inline char filter_to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool filter_is_letter(char c)
{
	return filter_to_lower(c) >= 'a' && filter_to_lower(c) <= 'z';
}

static inline bool filter_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool filter_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline const char *filter_skip_space(const char *at)
{
	while (filter_is_space(*at))
		at++;
	return at;
}

static inline bool filter_is_control(char c)
{
	return (unsigned char)c < ' ' || c == 0x7f;
}

static inline bool filter_is_utf8_tail(char c)
{
	return (c & 0xc0) == 0x80;
}

static inline bool filter_same_letters(const char *a, const char *b, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if (filter_to_lower(a[i]) != filter_to_lower(b[i]))
			return false;
	}
	return true;
}

/* Are the @len bytes at @text the word @name, in any letter case? */
static inline bool filter_is_word(const char *text, size_t len, const char *name)
{
	return strlen(name) == len && filter_same_letters(text, name, len);
}

#endif /* __PERF_FILTER_CHARS_H */
