// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "glob.h"
#include "match.h"

bool filter_op__orders(enum filter_op op, uint64_t number, uint64_t first, uint64_t last)
{
	return (op == FILTER_OP_LT && number < first) || (op == FILTER_OP_LE && number <= first) ||
	       (op == FILTER_OP_GT && number > first) || (op == FILTER_OP_GE && number >= first) ||
	       (op == FILTER_OP_RANGE && number >= first && number <= last);
}

static bool in_sorted(const struct filter_test *test, uint64_t number)
{
	int low = 0, high = test->nr_values;

	while (high - low > 1) {
		int middle = (low + high) / 2;

		if (number < test->values[middle].number)
			high = middle;
		else
			low = middle;
	}
	return test->values[low].number == number;
}

static bool equals(const struct filter_value *value, uint64_t number)
{
	const struct filter_constant *c = value->constant;

	if (!c)
		return number == value->number;
	return (number & c->mask) == c->value || (c->or_zero && !number);
}

bool filter_test__match_number(const struct filter_test *test, uint64_t number)
{
	const struct filter_value *value;

	if (test->op == FILTER_OP_TRUE)
		return number;
	if (test->op == FILTER_OP_BITS)
		return number & test->values[0].number;
	if (test->sorted)
		return in_sorted(test, number);
	if (test->op != FILTER_OP_EQ && test->op != FILTER_OP_NE && test->op != FILTER_OP_SET)
		return filter_op__orders(test->op, number, test->values[0].number,
					 test->values[test->nr_values - 1].number);

	filter_test__for_each_value(test, value) {
		if (equals(value, number))
			return true;
	}
	return false;
}

bool filter_text__match(const char *wanted, const struct filter_long_glob *glob, const char *text,
			size_t len)
{
	if (glob)
		return filter_long_glob__match(glob, text, len);
	return !strncmp(wanted, text, len) && !wanted[len];
}

bool filter_pattern__match(const struct filter_pattern *pattern, const char *text)
{
	return filter_text__match(pattern->text, pattern->glob, text, strlen(text));
}

bool filter_test__match_text(const struct filter_test *test, const char *text, size_t len)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		if (filter_text__match(value->string, value->glob, text, len))
			return true;
	}
	return false;
}

bool filter_cgroup__is_under(const char *path, const char *top)
{
	size_t len = strlen(top);

	return len == 1 || (path && !strncmp(path, top, len) && (!path[len] || path[len] == '/'));
}

bool filter_test__match_cgroup(const struct filter_test *test, const char *path)
{
	const struct filter_value *value;

	if (test->op != FILTER_OP_UNDER)
		return path && filter_test__match_text(test, path, strlen(path));

	filter_test__for_each_value(test, value) {
		if (filter_cgroup__is_under(path, value->string))
			return true;
	}
	return false;
}

/* The length of "cycles" in cycles:Pu, and of "cpu/cycles/" in cpu/cycles/u. */
static size_t without_modifiers(const char *name)
{
	size_t len = strlen(name);

	while (len && strchr("ukhpPGHSDIWebRX", name[len - 1]))
		len--;
	if (len && name[len - 1] == ':')
		return len - 1;
	return len && name[len - 1] == '/' ? len : strlen(name);
}

/* cpu_core/cycles/u is also cpu_core/cycles/, cpu_core and cycles. */
bool filter_value__match_event(const struct filter_value *value, const char *name)
{
	const char *slash = name ? strchr(name, '/') : NULL;

	if (!name)
		return false;
	if (filter_text__match(value->string, value->glob, name, strlen(name)) ||
	    filter_text__match(value->string, value->glob, name, without_modifiers(name)))
		return true;
	return slash && (filter_text__match(value->string, value->glob, name, slash - name) ||
			 filter_text__match(value->string, value->glob, slash + 1,
					    strcspn(slash + 1, ",/")));
}

bool filter_test__match_event(const struct filter_test *test, const char *name)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		if (filter_value__match_event(value, name))
			return true;
	}
	return false;
}
