// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's language only looks like ours. It cuts a number to the size of the field,
 * so each comparison is first narrowed to the values that the field can have. Its globs
 * have classes and escapes, and look past the NUL in an array, so only whole names and
 * prefixes are handed to it, in characters that mean nothing to it.
 */
#include <inttypes.h>
#include <string.h>

#include "../lang/arg-values.h"
#include "../lang/bits.h"
#include "../lang/chars.h"
#include "ftrace.h"

/* The kernel has MAX_FILTER_STR_VAL for one string, and a page for all of the text. */
#define MAX_STRING	255
#define MAX_VALUES	64
/* What the kernel has of a system call's string is at least this long, unless it is all. */
#define MAX_CUT_STRING	32

/* No event has the type 0. */
#define NEVER		"common_type == 0"

/* The kernel lets a filter on any event test these. */
static const struct filter_arg cpu = { .name = "CPU", .kind = FILTER_ARG_NUMBER, .bits = 31 };
static const struct filter_arg comm = { .name = "COMM", .kind = FILTER_ARG_STRING };
static const struct filter_arg tid = {
	.name = "common_pid", .kind = FILTER_ARG_NUMBER, .bits = 31,
};

/* Returns false if the event has no such value. One that ftrace lacks has a NULL arg. */
static bool view_of(const struct filter_ftrace *ftrace, const struct filter_test *test,
		    struct filter_arg_view *view)
{
	const struct filter_field *field = test->field;
	const struct filter_arg *arg = NULL;

	if (test->path) {
		if (!filter_event__view_arg(ftrace->event, test, view))
			return false;
		arg = view->arg;
		if (!arg->ftrace || view->cast_bits || view->kind != arg->kind ||
		    view->is_signed != arg->is_signed || test->path->nr_steps)
			view->arg = NULL;
		return true;
	}

	if (field->source == FILTER_SRC_CPU)
		arg = &cpu;
	else if (field->source == FILTER_SRC_TASK && field->mask == UINT32_MAX)
		arg = ftrace->other_pids ? NULL : &tid;
	else if (field->type == FILTER_TYPE_COMM)
		arg = &comm;
	*view = (struct filter_arg_view) { arg, arg ? arg->kind : 0, .bits = arg ? arg->bits : 0 };
	return true;
}

static bool is_plain(const struct filter_arg *arg, const struct filter_value *value)
{
	const char *text = value->string;
	size_t len = 0;

	while (filter_is_letter(text[len]) || filter_is_digit(text[len]) ||
	       (text[len] && strchr(" _-+./:,@#%", text[len])))
		len++;

	/* perf calls the idle task swapper, without the "/CPU" that the kernel adds. */
	if (arg == &comm && !strncmp(text, "swapper", len < 7 ? len : 7))
		return false;
	/* In a glob, the kernel takes a digit at the start for an index. */
	if (!len || len >= (arg->cutter ? MAX_CUT_STRING : MAX_STRING) ||
	    (value->glob && filter_is_digit(*text)))
		return false;
	return !text[len] || (value->glob && !strcmp(text + len, "*"));
}

static bool can_write(const struct filter_ftrace *ftrace, const struct filter_test *test)
{
	const struct filter_value *value;
	struct filter_arg_view view;
	uint64_t number;

	if (!view_of(ftrace, test, &view))
		return true;
	if (!view.arg || test->nr_values > MAX_VALUES)
		return false;

	filter_test__for_each_value(test, value) {
		if (view.kind == FILTER_ARG_STRING && !is_plain(view.arg, value))
			return false;
		/* A probe's constant is only in the samples. */
		if (view.kind == FILTER_ARG_NUMBER && value->string &&
		    !filter_value__names_number(value, &number))
			return false;
	}
	return true;
}

static void write_comparison(const struct filter_arg_view *view, const char *op, uint64_t number,
			     FILE *out)
{
	fprintf(out, view->is_signed ? "%s %s %" PRId64 : "%s %s %" PRIu64, view->arg->name, op,
		number);
}

static void write_any_bit(const struct filter_arg_view *view, uint64_t bits, bool not, FILE *out)
{
	fprintf(out, "%s(%s & %#" PRIx64 ")", not ? "!" : "", view->arg->name, bits);
}

/*
 * The kernel would compare all 64 bits, of which the upper ones may be anything. So compare
 * as one does digits: from the top, a bit that @least has must be set, and one that it has
 * not settles it. @least is not 0. Its sign bit is inverted, which puts signed numbers in the
 * order of unsigned ones.
 */
static void write_at_least(const struct filter_arg_view *view, uint64_t least, FILE *out)
{
	uint64_t sign = view->is_signed ? 1ULL << (view->bits - 1) : 0;
	int open = 0;

	for (uint64_t bit = 1ULL << (view->bits - 1); least; bit >>= 1, open++) {
		bool needed = least & bit;
		uint64_t bits = bit;

		while (!needed && bit != sign && !(least & (bit >> 1))) {
			bit >>= 1;
			bits |= bit;
		}
		least &= ~bit;
		fputc('(', out);
		write_any_bit(view, bits, bit == sign, out);
		fputs(!least ? "" : needed ? " && " : " || ", out);
	}
	while (open--)
		fputc(')', out);
}

static void write_low_bits(const struct filter_arg_view *view, struct filter_interval in, FILE *out)
{
	uint64_t all = FILTER_BITS(0, view->bits), sign = view->is_signed ? all ^ all >> 1 : 0;
	uint64_t first = (in.first ^ sign) & all, last = (in.last ^ sign) & all;

	if (first)
		write_at_least(view, first, out);
	else
		fputs("!(" NEVER ")", out);
	if (last != all) {
		fputs(" && !", out);
		write_at_least(view, last + 1, out);
	}
}

static void write_interval(const struct filter_arg_view *view, struct filter_interval in, FILE *out)
{
	uint64_t max = FILTER_BITS(0, view->bits) >> view->is_signed;

	if (view->arg->ftrace == FILTER_ARG_WIDER_TYPE && view->bits == 64) {
		/* From a negative number to a positive one, it wraps around. */
		fprintf(out, "(%s >= %" PRIu64 " %s %s <= %" PRIu64 ")", view->arg->name, in.first,
			in.first > in.last ? "||" : "&&", view->arg->name, in.last);
	} else if (view->arg->ftrace == FILTER_ARG_WIDER_TYPE) {
		write_low_bits(view, in, out);
	} else if (in.first == in.last) {
		write_comparison(view, "==", in.first, out);
	} else if (in.last == max) {
		write_comparison(view, ">=", in.first, out);
	} else if (in.first == (view->is_signed ? ~max : 0)) {
		write_comparison(view, "<=", in.last, out);
	} else {
		write_comparison(view, ">=", in.first, out);
		fputs(" && ", out);
		write_comparison(view, "<=", in.last, out);
	}
}

/* With '!=' taken as '=='. Returns false, having written nothing, if it never holds. */
static bool write_values(const struct filter_ftrace *ftrace, const struct filter_test *test,
			 const struct filter_arg_view *view, FILE *out)
{
	const char *or = "";
	struct filter_interval in;

	if (test->op == FILTER_OP_TRUE || test->op == FILTER_OP_BITS) {
		uint64_t bits = filter_test__bits(test, ftrace->event, NULL);
		uint64_t own = FILTER_BITS(0, view->bits) >> view->is_signed;

		/* The sign stands for all the bits above it. */
		bits = view->is_signed && (bits & ~own) ? bits | ~own : bits & own;
		if (view->arg->ftrace == FILTER_ARG_WIDER_TYPE)
			write_any_bit(view, bits & FILTER_BITS(0, view->bits), false, out);
		else
			write_comparison(view, "&", bits, out);
		return true;
	}
	if (view->kind == FILTER_ARG_STRING) {
		for (int i = 0; i < test->nr_values; i++, or = " || ")
			fprintf(out, "%s%s %s \"%s\"", or, view->arg->name,
				test->values[i].glob ? "~" : "==", test->values[i].string);
		return true;
	}

	for (int i = 0; i < filter_test__nr_intervals(test); i++) {
		if (!filter_test__interval(test, i, view, ftrace->event, NULL, &in))
			continue;
		fputs(or, out);
		write_interval(view, in, out);
		or = " || ";
	}
	return *or;
}

static void write_test(const struct filter_ftrace *ftrace, const struct filter_test *test,
		       bool outcome, FILE *out)
{
	struct filter_arg_view view;

	fputs(outcome == (test->op == FILTER_OP_NE) ? "!(" : "(", out);
	if (!view_of(ftrace, test, &view) || !write_values(ftrace, test, &view, out))
		fputs(NEVER, out);
	fputc(')', out);
}

/* As in ../plan/lower.c, a node stands for the samples for which it may have @outcome. */
static enum filter_ftrace_share share_of(const struct filter_ftrace *ftrace,
					 const struct filter_node *node, bool outcome)
{
	bool any = (node->kind == FILTER_NODE_OR) == outcome;
	enum filter_ftrace_share least = FILTER_FTRACE_ALL, most = FILTER_FTRACE_NONE;
	const struct filter_node *child;

	if (node->test)
		return can_write(ftrace, node->test) ? FILTER_FTRACE_ALL : FILTER_FTRACE_NONE;
	if (node->kind == FILTER_NODE_NOT)
		return share_of(ftrace, node->children, !outcome);

	filter_node__for_each_child(node, child) {
		enum filter_ftrace_share share = share_of(ftrace, child, outcome);

		least = share < least ? share : least;
		most = share > most ? share : most;
	}
	return any || least == most ? least : FILTER_FTRACE_SOME;
}

static void write_node(const struct filter_ftrace *ftrace, const struct filter_node *node,
		       bool outcome, FILE *out)
{
	bool any = (node->kind == FILTER_NODE_OR) == outcome;
	const struct filter_node *child;
	const char *before = "(";

	if (node->test) {
		write_test(ftrace, node->test, outcome, out);
	} else if (node->kind == FILTER_NODE_NOT) {
		write_node(ftrace, node->children, !outcome, out);
	} else {
		filter_node__for_each_child(node, child) {
			if (share_of(ftrace, child, outcome) == FILTER_FTRACE_NONE)
				continue;
			fputs(before, out);
			write_node(ftrace, child, outcome, out);
			before = any ? " || " : " && ";
		}
		fputc(')', out);
	}
}

enum filter_ftrace_share filter_ftrace__share(const struct filter_ftrace *ftrace,
					      const struct filter_node *node)
{
	return share_of(ftrace, node, true);
}

void filter_ftrace__write(const struct filter_ftrace *ftrace, const struct filter_node *node,
			  FILE *out)
{
	write_node(ftrace, node, true, out);
}
