// SPDX-License-Identifier: GPL-2.0
/* What is accepted and how it is understood; what is refused and what is said. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest_harness.h"
#include "sample-filter/lang/filter.h"
#include "sample-filter/pmu/ibs.h"
#include "sample-filter/pmu/pmus.h"

/* The expression as understood, or the error as printed. */
static const char *outcome(const char *text)
{
	static const struct filter_event event = { .pmu = &filter_ibs_op, .clock = true };
	static const struct filter_setting setting = { &event, 1, EM_X86_64, true };
	static char said[4 * FILTER_MAX_TEXT];
	FILE *out = fmemopen(said, sizeof(said), "w");
	struct filter filter = {};
	struct filter_error err;

	if (filter__parse(&filter, text, filter_all_fields, &err) ||
	    filter__check(&filter, &setting, &err))
		filter_error__print(&err, out);
	else
		filter_node__print(&filter.root, out);
	fclose(out);
	filter__release(&filter);
	return said;
}

static const char * const accepted[][2] = {
	{ "pid==1,tid=2||cpu>3", "pid == 1 && (tid == 2 || cpu > 3)" },
	{ "pid || tid && cpu", "pid || (tid && cpu)" },
	{ "NOT pid AND\ttid\r\nOr !(cpu, id)", "(!pid && tid) || !(cpu && id)" },
	{ "! pid == 1", "!(pid == 1)" },
	{ "((pid)) && (tid && cpu)", "pid && tid && cpu" },
	{ "MEM_OP == Load", "mem_op == load" },
	{ "mem_locked = 'locked'", "mem_lock == locked" },
	{ "mem_lvlnum in l2..RAM", "mem_lvl in l2..ram" },
	{ "ins_lat>1,retire_lat<2", "weight2 > 1 && weight3 < 2" },
	{ "period in{3,0X1f,1_000_000,010}", "period in {3, 10, 31, 1000000}" },
	{ "weight in 1k .. 1.5M", "weight in 1000..1500000" },
	{ "data_pgsz in {4k, 2 MiB, 1gb}", "data_pgsz in {4096, 2097152, 1073741824}" },
	{ "time > 1234.567891s and time<2 ms", "time > 1234567891000 && time < 2000000" },
	{ "period >= 250us", "period >= 250000ns" },
	{ "ip <= 0xffff_ffff_ffff_ffff", "ip <= 0xffffffffffffffff" },
	{ "pid == -1 || reg.RAX == -2", "pid == 4294967295 || reg.rax == 0xfffffffffffffffe" },
	{ "txn&4&&cpu", "txn & 0x4 && cpu" },
	{ "uid in {0, www-data}", "uid in {0, \"www-data\"}" },
	{ "comm~post*||comm=kworker/0:1", "comm ~ \"post*\" || comm == \"kworker/0:1\"" },
	{ "comm == 'say \"a\\'b\"'", "comm == \"say \\\"a'b\\\"\"" },
	{ "comm in {or, in}", "comm in {\"or\", \"in\"}" },
	{ "comm == a-name-that-is-too-long", "comm == \"a-name-that-is-\"" },
	{ "comm == 'caf\u00e9 \u2013'", "comm == \"caf\u00e9 \u2013\"" },
	{ "cgroup == a//b.slice/,cgroup!=/", "cgroup == \"/a/b.slice\" && cgroup != \"/\"" },
	{ "(sym==libc.so.6:malloc)", "sym == \"libc.so.6:malloc\"" },
	{ "dso == [kernel.kallsyms]", "dso == \"[kernel.kallsyms]\"" },
	{ "raw.u16[ 0x10 ] > 1, IBS.DC_MISS", "raw.u16[16] > 1 && ibs.dc_miss" },
	{ "comm!~a*, cpu NOT IN {2,1}", "!(comm ~ \"a*\") && !(cpu in {1, 2})" },
	{ "cpu not in 1..3 || stack not ~ a*", "!(cpu in 1..3) || !(stack ~ \"a*\")" },
	{ "stack ~{a*,'b ?'}, dso !~ {c}", "stack ~ {\"a*\", \"b ?\"} && !(dso ~ \"c\")" },
	{ "cgroup UNDER job/, comm == under", "cgroup under \"/job\" && comm == \"under\"" },
	{ "cgroup not under {a, /b}", "!(cgroup under {\"/a\", \"/b\"})" },
	{ "cgroup ~ *docker*", "cgroup ~ \"/*docker*\"" },
	{ "elapsed in 0..1.5s || elapsed>20 us", "elapsed in 0ms..1500ms || elapsed > 20000ns" },
	{ "srcline in a.c:1..9&&cpu", "srcline in {\"a.c:1..9\"} && cpu" },
	{ "srcline in a.c:1 .. 9", "srcline in {\"a.c:1 .. 9\"}" },
	{ "event == ibs_op//u, data_dso == //anon",
	  "event == \"ibs_op//u\" && data_dso == \"//anon\"" },
};

TEST(spellings)
{
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++) {
		EXPECT_STREQ(accepted[i][1], outcome(accepted[i][0]));
		EXPECT_STREQ(accepted[i][1], outcome(accepted[i][1]));
	}
}

static const char * const refused[][2] = {
	{ "", "the expression is empty" },
	{ "mem_op == l1", "'mem_op' takes na, load, store, pfetch, exec" },
	{ "mem_op == laod", "did you mean 'load'?" },
	{ "pid > load", "'pid' takes a number" },
	{ "mode == 2", "'mode' takes user, kernel, hv, guest" },
	{ "mode > user", "'>' does not work on 'mode'" },
	{ "dc_miss", "did you mean 'ibs.dc_miss'?" },
	{ "ibs.op_brn_misp", "did you mean 'ibs.brn_misp'?" },
	{ "ibs.fetch_lat > 1", "it is a field of ibs_fetch" },
	{ "reg.x0", "unknown register 'x0'" },
	{ "reg == 1", "needs the name of a register" },
	{ "raw.u8 == 1", "expected '[' and a byte offset, not '=='" },
	{ "raw.u8[65536]", "from 0 to 65535" },
	{ "comm", "'comm' must be compared" },
	{ "comm in a..b", "'comm' has no ranges" },
	{ "pid ~ 1", "'~' does not work on 'pid'" },
	{ "pid ==", "expected a value at the end" },
	{ "pid == 1 tid == 2", "not 'tid'" },
	{ "pid == 1 | tid", "did you mean '||'?" },
	{ "pid == 1,", "expected a field at the end" },
	{ "(pid", "')' at the end" },
	{ "pid in {}", "expected a value, not '}'" },
	{ "pid in (1, 2)", "expected '{' or a range" },
	{ "pid in 1-5", "'in LOW..HIGH'" },
	{ "pid in 5..1", "the range is empty" },
	{ "mem_lvl in l2..lfb", "the range is empty" },
	{ "pid > -1", "never negative" },
	{ "ip == 18446744073709551616", "does not fit in 64 bits" },
	{ "time > 20000000000s", "does not fit in 64 bits" },
	{ "ip == 7f00ab", "hexadecimal starts with 0x" },
	{ "weight > 5ms", "'ms' is not a unit of 'weight'" },
	{ "weight > 5KiB", "'KiB' is not a unit of 'weight'" },
	{ "time > 12.5", "put 's' after it" },
	{ "sym == libc.so.6:", "the name is empty" },
	{ "comm == \"a", "the string has no end" },
	{ "comm == \u201ca\u201d", "U+201C left double quotation mark" },
	{ "comm == \"a\u201d", "U+201D right double quotation mark" },
	{ "pid in 1\u20135", "U+2013 en dash" },
	{ "pid\u00a0== 1", "U+00A0 no-break space" },
	{ "pid not == 1", "expected 'in', '~' or 'under', not '=='" },
	{ "pid !~ 1", "'~' does not work on 'pid'" },
	{ "pid ~ {1}", "'~' does not work on 'pid'" },
	{ "sym under main", "write 'stack == NAME'" },
	{ "cgroup > a", "use ==, !=, ~, under or in {...}" },
	{ "elapsed in 2..4s", "'2' needs a unit" },
	{ "elapsed > 1m", "'m' is not a unit of 'elapsed'" },
	{ "srcline == a.c", "for a whole file, use 'srcfile'" },
	{ "srcline in a.c:1..b.c:2", "FILE:FIRST..LAST" },
	{ "srcline in a.c:9..1", "the range is empty" },
	{ "srcline == :1", "the name is empty" },
	{ "srcfile == a.c:1", "use 'srcline'" },
	{ "pid == \xff", "unexpected byte 0xff" },
};

TEST(refusals)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		const char *said = outcome(refused[i][0]);

		EXPECT_TRUE(!strncmp(said, "Error: ", 7) && strstr(said, refused[i][1]))
			TH_LOG("%s: %s", refused[i][0], said);
	}
}

TEST(comments_in_a_file)
{
	char text[] = "\xef\xbb\xbf# it's a filter\r\nsym in {A#b, # one\n'c #d',#two\n e} #";

	filter_text__remove_comments(text);
	EXPECT_STREQ("sym in {\"A#b\", \"c #d\", \"e\"}", outcome(text));
}

TEST(a_name_with_capitals_is_guessed)
{
	struct filter_guess guess = { .word = "XML_ParserCraete", .len = 16 };

	filter_guess__consider(&guess, "XML_ParserCreate");
	ASSERT_NE(NULL, guess.best);
	EXPECT_EQ(1, guess.distance);
}

TEST(the_caret_is_under_the_fault)
{
	EXPECT_STREQ("Error: --filter: unknown field 'mem_opp'\n"
		     "    mem_opp == load\n"
		     "    ^~~~~~~ did you mean 'mem_op'? '--filter help' lists the fields\n",
		     outcome("mem_opp == load"));
	EXPECT_STREQ("Error: --filter: 'x' is not a value of 'pid'\n"
		     "     comm == '\u00e9', pid == x\n"
		     "                         ^ 'pid' takes a number\n",
		     outcome("cpu,\n\tcomm == '\u00e9', pid == x\n, tid"));
}

static const char *repeated(const char *before, int nr, const char *middle, const char *after)
{
	static char text[2 * FILTER_MAX_TEXT];
	char *end = text;

	for (int i = 0; i < nr; i++)
		end = stpcpy(end, before);
	end = stpcpy(end, middle);
	for (int i = 0; i < nr; i++)
		end = stpcpy(end, after);
	return outcome(text);
}

TEST(limits)
{
	EXPECT_EQ(NULL, strstr(repeated("ip,", 4095, "ip", ""), "Error"));
	EXPECT_NE(NULL, strstr(repeated("ip,", 4096, "ip", ""), "tests: the limit is 4096"));
	EXPECT_EQ(NULL, strstr(repeated("!(ip||", 64, "ip", ")"), "Error"));
	EXPECT_NE(NULL, strstr(repeated("(", 65, "ip", ")"), "deep: the limit is 64"));
	EXPECT_NE(NULL, strstr(repeated("!", 65, "ip", ""), "deep: the limit is 64"));
	EXPECT_STREQ("ip", repeated(" ", 65534, "ip", ""));
	EXPECT_NE(NULL, strstr(repeated(" ", 65535, "ip", ""), "long: the limit is 64 KiB"));
}

TEST_HARNESS_MAIN
