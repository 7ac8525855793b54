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

bool filter_file__match(const char *file, const struct filter_long_glob *glob,
			const struct filter_location *where)
{
	const char *name = strchr(file, '/') ? where->path : where->dso;

	return name && filter_text__match(file, glob, name, strlen(name));
}

/* A name matches with or without a version (@GLIBC_2.2.5, but not @plt) or C++ parameters. */
static bool match_symbol(const char *wanted, const struct filter_long_glob *glob, const char *name)
{
	const char *end = name;

	for (;; end++) {
		end += strcspn(end, "@(");
		if (!*end)
			return filter_text__match(wanted, glob, name, end - name);
		if (end > name && strcmp(end, "@plt") &&
		    filter_text__match(wanted, glob, name, end - name))
			return true;
	}
}

bool filter_value__match_location(const struct filter_value *value, const struct filter_test *test,
				  const struct filter_location *where)
{
	if (test->field->type == FILTER_TYPE_DSO)
		return filter_file__match(value->string, value->glob, where);
	return where->sym && match_symbol(value->string, value->glob, where->sym) &&
	       (!value->file || filter_file__match(value->file, value->file_glob, where));
}
