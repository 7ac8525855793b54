// SPDX-License-Identifier: GPL-2.0
/* What source files, cgroups and events are called, and the near misses among such names. */
#include <stdlib.h>
#include <string.h>

#include "kselftest_harness.h"
#include "sample-filter/lang/match.h"
#include "sample-filter/lang/near-misses.h"
#include "sample-filter/lang/source-code.h"
#include "sample-filter/pmu/pmus.h"

static struct filter filter;

static struct filter_test *parse(const char *text)
{
	struct filter_error err;

	filter__release(&filter);
	if (filter__parse(&filter, text, filter_all_fields, &err))
		abort();
	return filter.tests;
}

static bool names_source(const char *text, const char *path)
{
	char copy[64];

	filter_source__normalise(strcpy(copy, path));
	return filter_source__match(&parse(text)->values->source_file, copy);
}

TEST(a_source_file_is_named_by_the_end_of_its_path)
{
	static const char * const yes[] = {
		"srcfile == t.c", "srcfile == lib/t.c", "srcfile == /src/lib/t.c",
		"srcfile == ./t.c", "srcfile == ../lib//t.c", "srcfile ~ *.c", "srcfile ~ lib/*",
		"srcfile ~ /src/*", "srcline == t.c:1", "srcline ~ ?.c:1",
	};
	static const char * const no[] = {
		"srcfile == .c", "srcfile == ib/t.c", "srcfile == /lib/t.c", "srcfile == build/t.c",
		"srcfile == lib", "srcfile == *.c", "srcfile ~ *.h", "srcfile ~ /lib/*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(yes); i++) {
		EXPECT_TRUE(names_source(yes[i], "/src/build/.././lib/t.c"))
			TH_LOG("%s", yes[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(no); i++) {
		EXPECT_FALSE(names_source(no[i], "/src/build/.././lib/t.c"))
			TH_LOG("%s", no[i]);
	}
}

TEST(lines_as_people_write_them)
{
	static const struct {
		const char *text;
		int first, last;
	} cases[] = {
		{ "srcline == a.c:7", 7, 7 }, { "srcline == a.c:7:12", 7, 7 },
		{ "srcline == a.c:7:12:", 7, 7 }, { "srcline in a.c:7..9", 7, 9 },
		{ "srcline in a.c:7-9", 7, 9 }, { "srcline in a.c:7.. 9", 7, 9 },
		{ "srcline in {a.c:7 ..9}", 7, 9 },
		{ "srcline in a.c:7..99999999999", 7, 0x7fffffff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct filter_value *value = parse(cases[i].text)->values;

		EXPECT_STREQ("a.c", value->source_file.text);
		EXPECT_EQ(cases[i].first, value->first_line);
		EXPECT_EQ(cases[i].last, value->last_line);
	}
}

TEST(under_goes_by_whole_components)
{
	EXPECT_TRUE(filter_test__match_cgroup(parse("cgroup under /job"), "/job"));
	EXPECT_TRUE(filter_test__match_cgroup(filter.tests, "/job/a/b"));
	EXPECT_FALSE(filter_test__match_cgroup(filter.tests, "/job2"));
	EXPECT_FALSE(filter_test__match_cgroup(filter.tests, "/"));
	EXPECT_FALSE(filter_test__match_cgroup(filter.tests, NULL));
	EXPECT_TRUE(filter_test__match_cgroup(parse("cgroup under /"), NULL));
	EXPECT_FALSE(filter_test__match_cgroup(parse("cgroup ~ /job/*"), "/job"));
	EXPECT_TRUE(filter_test__match_cgroup(filter.tests, "/job/a/b"));
}

TEST(an_event_with_or_without_modifiers)
{
	static const struct {
		const char *text, *name;
		bool holds;
	} cases[] = {
		{ "event == cycles", "cycles:Pu", true },
		{ "event == cycles:Pu", "cycles:Pu", true },
		{ "event == cycles:k", "cycles:u", false },
		{ "event == cycles", "ref-cycles", false },
		{ "event == ibs_op//", "ibs_op//u", true },
		{ "event == ibs_op", "ibs_op//u", true },
		{ "event == cycles", "cpu_core/cycles,period=9/P", true },
		{ "event == sched", "sched:sched_switch", false },
		{ "event == sched:sched_switch", "sched:sched_switch:k", true },
		{ "event == cpu-cloc", "cpu-clock", false },
		{ "event ~ *-clock", "cpu-clock:u", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].holds,
			  filter_test__match_event(parse(cases[i].text), cases[i].name))
			TH_LOG("%s on %s", cases[i].text, cases[i].name);
	}
}

/* On a recording of cycles:u that began at 100 s, with a cgroup /job/a. */
static const char *warnings(const char *text)
{
	static const struct filter_event event = { .name = "cycles:u" };
	static const struct filter_setting setting = { &event, 1 };
	static char said[1024];
	FILE *out = fmemopen(memset(said, 0, sizeof(said)), sizeof(said), "w");

	parse(text);
	filter__warn_of_names(&filter, out);
	filter__warn_of_events(&filter, &setting, out);
	filter__warn_of_times(&filter, 100000000000, out);
	filter__warn_of_child(&filter, "/job/a", out);
	fclose(out);
	return said;
}

TEST(near_misses)
{
	static const char * const cases[][2] = {
		{ "comm == app;", "the ';' is taken as a part of the name" },
		{ "sym in {main, a*b}", "write 'sym ~ {...}'" },
		{ "stack != parse*", "write 'stack ~ ...'" },
		{ "srcline == *.c:1", "a wildcard only after '~'" },
		{ "event == cycels", "the filter applies to cycles:u" },
		{ "time > 200ms", "began at 100.000000s" }, { "time in 2s..4s", "use 'elapsed'" },
		{ "cgroup == /job", "such as /job/a" }, { "cgroup != /", "write 'cgroup under'" },
	};
	static const char * const meant[] = {
		"comm == 'app;'", "sym in {'*:main'}", "sym == 'JS:*fib'", "sym == a::operator*",
		"sym ~ {a*, b*}", "type == char*", "event == cycles", "time > 0",
		"time in 99s..101s", "elapsed > 200ms", "cgroup == /job/a", "cgroup == /jo",
		"cgroup in {/job, /job/a}", "cgroup under /job",
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *said = warnings(cases[i][0]);

		EXPECT_TRUE(!strncmp(said, "Warning: ", 9) && strstr(said, cases[i][1]))
			TH_LOG("%s: %s", cases[i][0], said);
	}
	for (size_t i = 0; i < ARRAY_SIZE(meant); i++)
		EXPECT_STREQ("", warnings(meant[i]));
}

TEST_HARNESS_MAIN
