// SPDX-License-Identifier: GPL-2.0
/* The quick tests that rule a symbol out never rule out one that a name matches. */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "sample-filter/lang/clues.h"
#include "sample-filter/lang/spellings.h"

static struct filter_clues clues_of(const char *text)
{
	struct filter_clues clues = {};

	filter_clues__add(&clues, text);
	return clues;
}

static bool allows(const char *text, const char *mangled)
{
	struct filter_clues clues = clues_of(text);

	return filter_clues__allow_mangled(&clues, mangled);
}

TEST(a_name_without_the_clue_is_ruled_out)
{
	EXPECT_TRUE(allows("v8::*Scavenge*", "_ZN2v88internal4Heap8ScavengeEv"));
	EXPECT_FALSE(allows("v8::*Scavenge*", "_ZN2v88internal4Heap7CompactEv"));
	EXPECT_FALSE(allows("std::basic_string::find", "_ZNSs6appendEPKc"));
	EXPECT_FALSE(allows("schedule", "ext4_readdir\t[ext4]"));
}

TEST(what_shows_only_after_demangling_rules_nothing_out)
{
	EXPECT_TRUE(allows("*allocator*", "_ZNSaIcEC1Ev"));
	EXPECT_TRUE(allows("operator new", "_Znwm"));
	EXPECT_TRUE(allows("*::usize", "_RINvCs1_1a1fjEB2_"));
	EXPECT_TRUE(allows("*AB*", "camlM__$41B"));
	EXPECT_TRUE(allows("*+=*", "_ZN1apLEi"));
}

TEST(too_many_names_rule_nothing_out)
{
	struct filter_clues clues = {};

	for (int i = 0; i < FILTER_MAX_CLUES; i++)
		filter_clues__add(&clues, "first");
	EXPECT_FALSE(filter_clues__allow(&clues, "last"));
	filter_clues__add(&clues, "last");
	EXPECT_TRUE(filter_clues__allow(&clues, "last"));
}

struct trial {
	const char *name;
	int wrong;
};

static void try_spelling(void *priv, const char *text, size_t len, enum filter_spelling_kind kind)
{
	struct trial *trial = priv;
	char *typed = strndup(text, len);
	struct filter_clues clues = clues_of(typed);

	trial->wrong += !filter_clues__allow(&clues, trial->name);
	trial->wrong += len && filter_name__keeps_start(trial->name) && *text != *trial->name;
	free(typed);
}

TEST(each_spelling_of_a_random_name_allows_that_name)
{
	static const char * const pieces[] = {
		"a", "Bc", "_d", "7", "::", "<", ">", "(", ")", " ", "[abi:x]", ".cold", "@V1",
		"operator", " const", "py::", ":",
		"a_run_of_letters_that_is_too_long_for_a_clue",
	};

	srand(1);
	for (int i = 0; i < 100000; i++) {
		char name[512] = "";
		struct trial trial = { name };

		for (int nr = 1 + rand() % 8; nr--;)
			strcat(name, pieces[rand() % (sizeof(pieces) / sizeof(*pieces))]);
		filter_name__spell(name, strlen(name), i % 3, try_spelling, &trial);
		ASSERT_EQ(trial.wrong, 0)
			TH_LOG("%s", name);
	}
}

TEST_HARNESS_MAIN
