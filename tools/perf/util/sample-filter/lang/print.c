// SPDX-License-Identifier: GPL-2.0
/* Prints a tree as an expression. */
#include <inttypes.h>

#include "filter.h"

/* Page sizes read best in decimal, addresses in hexadecimal. */
#define MAX_DECIMAL_BYTES	(1 << 30)
#define MS			1000000

static const char * const operators[] = {
	[FILTER_OP_TRUE] = "", [FILTER_OP_EQ] = " == ", [FILTER_OP_NE] = " != ",
	[FILTER_OP_LT] = " < ", [FILTER_OP_LE] = " <= ", [FILTER_OP_GT] = " > ",
	[FILTER_OP_GE] = " >= ", [FILTER_OP_BITS] = " & ", [FILTER_OP_SET] = " in ",
	[FILTER_OP_RANGE] = " in ", [FILTER_OP_GLOB] = " ~ ", [FILTER_OP_UNDER] = " under ",
};

static void print_escaped(const char *text, FILE *out)
{
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fputc(*text, out);
	}
}

static void print_value(const struct filter_test *test, const struct filter_value *value, FILE *out)
{
	bool unit = test->needs_clock || test->field->type == FILTER_TYPE_ELAPSED;

	if (value->constant) {
		fputs(value->constant->name, out);
	} else if (test->path && filter_value__is_character(value)) {
		fwrite(value->span.text + value->span.start, 1, value->span.len, out);
	} else if (test->path && value->string && !value->quoted) {
		fputs(value->string, out);
	} else if (value->negative) {
		fprintf(out, "%" PRId64, (int64_t)value->number);
	} else if (value->string) {
		fputc('"', out);
		print_escaped(value->string, out);
		fputc('"', out);
	} else if (test->op == FILTER_OP_BITS ||
		   (test->field->type == FILTER_TYPE_BYTES && value->number > MAX_DECIMAL_BYTES)) {
		fprintf(out, "%#" PRIx64 "%s", value->number, unit ? " ns" : "");
	} else if (test->field->type == FILTER_TYPE_ELAPSED && !(value->number % MS)) {
		fprintf(out, "%" PRIu64 "ms", value->number / MS);
	} else {
		fprintf(out, "%" PRIu64 "%s", value->number, unit ? "ns" : "");
	}
}

static void print_test(const struct filter_test *test, FILE *out)
{
	bool set = test->op == FILTER_OP_SET ||
		   (test->op != FILTER_OP_RANGE && test->nr_values > 1);

	fputs(test->field->name, out);
	if (test->field->argument == FILTER_ARG_REGISTER)
		fprintf(out, ".%s", test->reg_name);
	if (test->field->argument == FILTER_ARG_OFFSET)
		fprintf(out, "[%" PRIu32 "]", test->offset);

	fputs(operators[test->op], out);
	fputs(set ? "{" : "", out);
	for (int i = 0; i < test->nr_values; i++) {
		if (i)
			fputs(test->op == FILTER_OP_RANGE ? ".." : ", ", out);
		print_value(test, &test->values[i], out);
	}
	fputs(set ? "}" : "", out);
}

/* Lists inside lists get brackets even where they need none, to show how they were read. */
static bool needs_brackets(const struct filter_node *parent, const struct filter_node *child)
{
	if (child->kind == FILTER_NODE_TEST)
		return parent->kind == FILTER_NODE_NOT && child->test->op != FILTER_OP_TRUE;
	return child->kind != FILTER_NODE_NOT &&
	       (parent->kind == FILTER_NODE_NOT || parent->children->next);
}

void filter_node__print(const struct filter_node *node, FILE *out)
{
	const struct filter_node *child;

	if (node->kind == FILTER_NODE_TEST)
		print_test(node->test, out);
	if (node->kind == FILTER_NODE_NOT)
		fputc('!', out);

	filter_node__for_each_child(node, child) {
		bool brackets = needs_brackets(node, child);

		fputs(brackets ? "(" : "", out);
		filter_node__print(child, out);
		fputs(brackets ? ")" : "", out);
		if (child->next)
			fputs(node->kind == FILTER_NODE_OR ? " || " : " && ", out);
	}
}
