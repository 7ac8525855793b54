// SPDX-License-Identifier: GPL-2.0
/* The paths of arguments: how they are written, what they are recorded as, and their mistakes. */
#include <elf.h>
#include <string.h>

#include "kselftest_harness.h"
#include "sample-filter/backend/ftrace.h"
#include "sample-filter/pmu/pmus.h"

#define NUMBER(_name, _bits, sign) \
	{ _name, FILTER_ARG_NUMBER, _bits, sign, FILTER_ARG_INLINE, .ftrace = FILTER_ARG_SAME_TYPE }

static const struct filter_arg args[] = {
	NUMBER("count", 32, false), NUMBER("level", 8, true), NUMBER("req", 64, false),
	NUMBER("state", 32, false), NUMBER("IDLE_is", 64, true), NUMBER("a__b", 8, false),
	{ "name", FILTER_ARG_STRING, .place = FILTER_ARG_DATA_LOC, .ftrace = FILTER_ARG_SAME_TYPE },
	{ "ports", FILTER_ARG_OTHER, .place = FILTER_ARG_INLINE, .size = 4, .element_size = 2 },
	{}
};

static const struct filter_event event = { .name = "a:b", .args = args };

enum stage { PARSED, FIELD, CHECKED, FTRACE };

/* What that stage makes of @text, or the error as printed. */
static const char *outcome(const char *text, enum stage stage)
{
	static const struct filter_setting setting = { &event, 1, EM_X86_64, true };
	static const struct filter_ftrace ftrace = { &event };
	static char said[1024];
	FILE *out = fmemopen(said, sizeof(said), "w");
	struct filter filter = { .bare_args = true };
	struct filter_error err;

	*said = '\0';
	if (filter__parse(&filter, text, filter_all_fields, &err) ||
	    (stage >= CHECKED && filter__check(&filter, &setting, &err)))
		filter_error__print(&err, out);
	else if (stage == FIELD)
		fputs(filter.tests->path->field, out);
	else if (stage != FTRACE)
		filter_node__print(&filter.root, out);
	else if (filter_ftrace__share(&ftrace, filter.root.children) != FILTER_FTRACE_NONE)
		filter_ftrace__write(&ftrace, filter.root.children, out);
	fclose(out);
	filter__release(&filter);
	return said;
}

TEST(spellings)
{
	static const char * const cases[][2] = {
		{ "args->req -> a[ 0x10 ].b>64k", "args.req->a[16].b > 65536" },
		{ "req->len>=4 KiB,delay<5ms", "req->len >= 4096 && delay < 5000000" },
		{ "(int32)ARG01==-5||( int ) RetVal<0", "arg1:s32 == -5 || retval:s32 < 0" },
		{ "str( arg1 )~select*", "str(arg1) ~ select*" },
		{ "raw .size", "args.raw.size" },
		{ "args.buf:ustring == a", "str(args.buf@user) == a" },
		{ "str(pid) == '12'", "str(args.pid) == \"12\"" },
		{ "args.x in -2..2, x in{A,1,'bc'}", "args.x in -2..2 && x in {A, 1, \"bc\"}" },
		{ "(x & 0644) != 0, (y & 1)==0, c == 'a'", "x & 0x1a4 && !(y & 0x1) && c == 'a'" },
		{ "args.p->name != NULL", "args.p->name:x64 != NULL" },
		{ "x in LOW..HIGH", "x in LOW..HIGH" },
		{ "!args.p[-1]&&(arg0)", "!args.p[-1] && arg0" },
		{ "(int) && str", "int && str" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_STREQ(cases[i][1], outcome(cases[i][0], PARSED));
		EXPECT_STREQ(cases[i][1], outcome(cases[i][1], PARSED));
	}
}

/* Recordings have these names. */
TEST(fields)
{
	static const char * const cases[][2] = {
		{ "args.req->body.len", "req__body__len" },
		{ "buf[3][-1]:u8", "buf__3__m1_u8" },
		{ "str(arg1@user) == a", "arg1_str" },
		{ "retval", "retval" },
		{ "args.connection->settings.timeout", "connection__settings__timeout" },
		{ "args.connection->settings.timeout:x64", "connection__setting_2fee2363_x64" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], outcome(cases[i][0], FIELD));
}

TEST(mistakes)
{
	static const char * const cases[][2] = {
		{ "args > 1", "expected '.' and a name after 'args'" },
		{ "args.req-> > 1", "expected the name of a member" },
		{ "args.ports[i]", "expected a number of at most 32 bits" },
		{ "args.count:int128", "s8 to s64" },
		{ "str(arg0, 5) == a", "str() takes no length" },
		{ "(int)str(arg0)", "a string takes no cast" },
		{ "arg32", "the last is arg31" },
		{ "a[0][0][0][0][0][0][0][0][0][0][0][0][0][0][0][0][0]", "the limit is 16" },
		{ "level in 1..-1", "the range is empty" },
		{ "level > -0x8000000000000001", "does not fit" },
		{ "cont > 1", "cont > 1\n    ^~~~ did you mean 'count'? a:b has count, level" },
		{ "wieght > 1", "did you mean 'weight'? '--filter help'" },
		{ "arg0", "none of the events has 'arg0'" },
		{ "req->len", "req->len\n         ^~~ they hold 'req', but not what it points to" },
		{ "ports[2]", "'ports' has 2 elements" },
		{ "ports == 1", "name an element" },
		{ "count == \"1\"", "\n             ^~~ the samples hold only the number" },
		{ "count ~ 1*", "'count' is a number, and 1* is a string" },
		{ "str(req) == a", "the samples hold 'req' as a number" },
		{ "name == 1", "'name' is a string, and 1 is a number" },
		{ "name != NULL", "'name' is not a number" },
		{ "count == 08", "with a 0 in front it is octal" },
		{ "(count & 6) == 6", "'&' is only true or false" },
		{ "a->b || args.a__b", "would both be the field a__b" },
		{ "name > a", "compare it with ==" },
		{ "name", "compare it with ==" },
		{ "state == BUSY", "'state' is a number, and 'BUSY' is not" },
		{ "count < 0", "'count' is unsigned, so never negative" },
		{ "count > -1", "add :s32" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *said = outcome(cases[i][0], CHECKED);

		EXPECT_TRUE(strstr(said, cases[i][1]))
			TH_LOG("%s", said);
	}
	EXPECT_STREQ("state == IDLE && req != true", outcome("state=IDLE, req!=true", CHECKED));
}

/* The kernel would cut 256 to the 8 bits of the field, and take 1* for an index. */
TEST(for_ftrace)
{
	static const char * const cases[][2] = {
		{ "count > 4k", "(count >= 4097)" },
		{ "count != -1", "!(count == 4294967295)" },
		{ "level == 256", "(common_type == 0)" },
		{ "level in -1k..5", "(level <= 5)" },
		{ "level & 0x100", "(level & -128)" },
		{ "name ~ {ab*, c}", "(name ~ \"ab*\" || name ~ \"c\")" },
		{ "cpu in 1..2 || tid == 7", "((CPU >= 1 && CPU <= 2) || (common_pid == 7))" },
		{ "!(count == 1 || sym == f)", "(!(count == 1))" },
		{ "count == 1 || sym == f", "" },
		{ "name ~ 1*", "" },
		{ "name ~ *b", "" },
		{ "name == 'a[b]'", "" },
		{ "comm ~ swap*", "" },
		{ "count:s8 < 0", "" },
		{ "ports[0] == 1", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], outcome(cases[i][0], FTRACE));
}

TEST_HARNESS_MAIN
