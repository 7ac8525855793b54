// SPDX-License-Identifier: GPL-2.0
/* The evaluator and the back ends share one automaton, so it has an oracle of its own. */
#include <fnmatch.h>
#include <stdlib.h>

#include "kselftest_harness.h"
#include "sample-filter/lang/filter.h"
#include "sample-filter/lang/glob.h"

static bool matches(const char *pattern, const char *text)
{
	struct filter_arena arena = {};
	bool match = filter_long_glob__match(filter_long_glob__new(pattern, &arena), text,
					     strlen(text));

	filter_arena__release(&arena);
	return match;
}

/* Each letter shares half of its byte with another. */
static char letter(void)
{
	return "abqr\xe1"[random() % 5];
}

/* A pattern, and a text that matches it but for a possible change of one byte. */
static void make_pair(char *pattern, char *text, int len)
{
	char *start = text;

	for (int i = 0; i < len; i++) {
		int kind = random() % 12;

		*pattern = kind == 0 ? '*' : kind == 1 ? '?' : letter();
		for (int nr = kind ? 1 : random() % 4; nr; nr--)
			*text++ = kind > 1 ? *pattern : letter();
		pattern++;
	}
	*pattern = '\0';
	*text = '\0';
	if (random() % 2 && text > start)
		start[random() % (text - start)] = random() % 8 ? letter() : '\0';
}

TEST(random_globs_agree_with_fnmatch)
{
	int matched[2] = {};

	srandom(1);
	for (int i = 0; i < 20000; i++) {
		int len = random() % (i % 4 ? 10 : 220);
		char pattern[256], text[1024];
		bool expected;

		make_pair(pattern, text, len);
		expected = !fnmatch(pattern, text, 0);
		ASSERT_EQ(expected, matches(pattern, text))
			TH_LOG("'%s' on '%s'", pattern, text);
		matched[expected] += len > 2 * FILTER_MAX_GLOB;
	}
	EXPECT_GT(matched[false], 300);
	EXPECT_GT(matched[true], 300);
}

TEST(the_longest_glob)
{
	static char pattern[FILTER_MAX_TEXT + 1];

	memset(pattern, '?', FILTER_MAX_TEXT);
	EXPECT_FALSE(matches(pattern, "short"));
	memset(pattern, '*', FILTER_MAX_TEXT);
	EXPECT_TRUE(matches(pattern, "short"));
}

TEST_HARNESS_MAIN
