// SPDX-License-Identifier: GPL-2.0
/* Random expressions on random samples: the generated code and the evaluator agree. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "oracles/equivalence.h"

/* They take seconds, but far longer on a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

static void try_many(struct __test_metadata *_metadata, int nr, int max_tests,
		     struct equivalence_tally *tally)
{
	for (int seed = 1; seed <= nr; seed++) {
		const char *problem;
		char *text;
		size_t len;
		FILE *out = open_memstream(&text, &len);

		srandom(seed);
		equivalence__random_text(out, 1 + random() % max_tests);
		fclose(out);
		problem = equivalence__try(text, 30, tally);
		ASSERT_EQ(NULL, problem)
			TH_LOG("seed %d: %s: %s", seed, problem, text);
		free(text);
	}

	EXPECT_LT(tally->refused, nr / 10);
	EXPECT_GT(tally->kept, 4 * nr);
	EXPECT_GT(tally->dropped, 4 * nr);
	EXPECT_GT(tally->passed_on, 0);
}

TEST(short_expressions)
{
	struct equivalence_tally tally = {};

	try_many(_metadata, 3000, 4, &tally);
	EXPECT_GT(tally.pushed_down, 100);
	EXPECT_GT(tally.dropped_by_name, 500);
}

TEST(long_expressions)
{
	struct equivalence_tally tally = {};

	try_many(_metadata, 600, 24, &tally);
}

/* Past the size at which fields are fetched at the start. */
TEST(very_long_expressions)
{
	struct equivalence_tally tally = {};

	try_many(_metadata, 80, 600, &tally);
}

TEST_HARNESS_MAIN
