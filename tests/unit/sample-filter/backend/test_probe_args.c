// SPDX-License-Identifier: GPL-2.0
/*
 * Random expressions on arguments at random locations. The program, the evaluator on the
 * recorded hit, and C's own arithmetic as the expression is made must all agree.
 */
#include <elf.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "kselftest_harness.h"
#include "sample-filter/pmu/pmus.h"
#include "simulators/probed-call.h"

#define SEEDS	1500

static struct probed_call call;

static int below(int limit)
{
	return machine__random(&call.m) % limit;
}

/* Near the value, at an end of some type, or anywhere; one that is negative only if it @may. */
static __int128 random_literal(const struct call_value *v, bool may)
{
	__int128 end = (__int128)1 << (below(2) ? v->bits - below(2) : (8 << below(4)) - below(2));
	const __int128 choices[] = {
		v->number, v->number, v->number, 0, end, -end,
		(int64_t)machine__random_number(&call.m),
	};
	__int128 n = choices[below(7)] + below(3) - 1;

	return n > UINT64_MAX || n < (may ? INT64_MIN : 1) ? 1 : n;
}

static __int128 write_number(FILE *out, __int128 n)
{
	fprintf(out, below(2) ? "%s%" PRIu64 : "%s%#" PRIx64, n < 0 ? "-" : "",
		(uint64_t)(n < 0 ? -n : n));
	return n;
}

/* A negative number that would fit the type, were that signed, stands for the same bits. */
static bool write_equal(FILE *out, const struct call_value *v)
{
	__int128 n = write_number(out, random_literal(v, true)), size = (__int128)1 << v->bits;

	return v->number == (!v->is_signed && n < 0 && n >= -size / 2 ? n + size : n);
}

static bool write_number_test(FILE *out, const struct call_value *v)
{
	static const char * const ops[] = { "", "&", "<", "<=", ">", ">=", "in", "in {", "==" };
	__int128 a = random_literal(v, v->is_signed), b = random_literal(v, v->is_signed), swap;
	int op = below(9);
	bool holds;

	fprintf(out, "args.%s->v %s ", v->pointer_name, ops[op]);
	if (op >= 1 && op <= 5)
		write_number(out, a);

	switch (op) {
	case 0: return v->number;
	case 1: return (uint64_t)v->number & (uint64_t)a;
	case 2: return v->number < a;
	case 3: return v->number <= a;
	case 4: return v->number > a;
	case 5: return v->number >= a;
	case 6:
		swap = a < b ? a : b;
		write_number(out, swap);
		fputs("..", out);
		return v->number <= write_number(out, a + b - swap) && v->number >= swap;
	case 7:
		holds = write_equal(out, v);
		fputs(", ", out);
		holds |= write_equal(out, v);
		fputs("}", out);
		return holds;
	default:
		return write_equal(out, v);
	}
}

/* All of the text, its start, its end or its middle; at times with one character changed. */
static bool write_string_test(FILE *out, const struct call_value *v)
{
	int len = strlen(v->text), form = below(4), take = below(form ? 30 : 2) + 1;
	char pattern[160], *seen = strndup(v->text, FILTER_MAX_STRING);
	bool holds;

	take = form ? (take < len ? take : len) : (len < 120 ? len : 120);
	sprintf(pattern, "%s%.*s%s", form > 1 ? "*" : "", take,
		v->text + (form < 2 ? 0 : form == 2 ? len - take : below(len - take + 1)),
		form % 2 ? "*" : "");
	if (take && !below(3))
		pattern[(form > 1) + below(take)] = form && below(2) ? '?' : 'b';

	fprintf(out, "args.%s %s \"%s\"", v->name, form ? "~" : "==", pattern);
	holds = !fnmatch(pattern, seen, 0);
	free(seen);
	return holds;
}

static bool write_expression(FILE *out, int depth)
{
	int kind = depth ? below(5) : 3 + below(2), index = below(CALL_ARGS);
	const struct call_value *v = &call.values[index];
	bool left, right;

	if (kind == 0) {
		fputs("!", out);
		return !write_expression(out, depth - 1);
	}
	if (kind > 2 && !below(12)) {
		left = below(2);
		fprintf(out, "comm ~ \"%s\"", left ? "w*r-?" : "*z*");
		return left;
	}
	if (kind > 2)
		return (index < CALL_NUMBERS ? write_number_test(out, v) :
					       write_string_test(out, v)) && !v->missing;

	fputs("(", out);
	left = write_expression(out, depth - 1);
	fputs(kind == 1 ? " && " : " || ", out);
	right = write_expression(out, depth - 1);
	fputs(")", out);
	return kind == 1 ? left && right : left || right;
}

/* Returns what is wrong, or "". */
static const char *judge(const char *text, bool expected)
{
	struct filter_constraints constraints = { call.event, call.e_machine };
	struct filter_setting setting = { &call.event, 1, call.e_machine, true };
	static struct filter_error err;
	struct filter filter = {};
	const struct filter_node *root = &filter.root;
	struct filter_plan plan = {};
	const char *fault;

	if (filter__parse(&filter, text, filter_all_fields, &err) ||
	    filter__check(&filter, &setting, &err) ||
	    filter_plan__lower(&plan, &root, 1, &constraints, &FILTER_NO_LIMITS, &err))
		fault = err.message;
	else if (!plan.exact[0])
		fault = "the plan leaves something to perf";
	else if (filter_node__eval(root, &call.sample) != expected)
		fault = "the evaluator is wrong";
	else if (probed_call__run(&call, &plan) != expected && !*call.m.sim.error)
		fault = "the program is wrong";
	else
		fault = call.m.sim.error;

	filter_plan__release(&plan);
	filter__release(&filter);
	return fault;
}

static void check_machine(struct __test_metadata *_metadata, unsigned int e_machine)
{
	int kept = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		char text[4096];
		FILE *out = fmemopen(text, sizeof(text), "w");
		bool expected;

		probed_call__init(&call, e_machine, seed);
		expected = write_expression(out, seed % 4);
		fclose(out);
		ASSERT_STREQ("", judge(text, expected))
			TH_LOG("seed %d, should be %d: %s", seed, expected, text);
		kept += expected;
	}
	EXPECT_GT(kept, SEEDS / 4);
	EXPECT_LT(kept, SEEDS * 3 / 4);
}

TEST(random_filters_x86_64)
{
	check_machine(_metadata, EM_X86_64);
}

TEST(random_filters_i386)
{
	check_machine(_metadata, EM_386);
}

TEST(random_filters_arm64)
{
	check_machine(_metadata, EM_AARCH64);
}

TEST(random_filters_arm)
{
	check_machine(_metadata, EM_ARM);
}

TEST(random_filters_s390x)
{
	check_machine(_metadata, EM_S390);
}

TEST_HARNESS_MAIN
