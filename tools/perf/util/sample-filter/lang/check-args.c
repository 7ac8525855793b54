// SPDX-License-Identifier: GPL-2.0
/* Does a test on an argument suit the events? Only they know what it is, and of what type. */
#include <errno.h>
#include <string.h>

#include "arg-values.h"

#define MAX_LISTED	16

static bool is_hidden(const struct filter_arg *arg)
{
	return !strncmp(arg->name, "common_", 7) || !strncmp(arg->name, "__", 2);
}

static void hint_fields(const struct filter_event *event, struct filter_error *err)
{
	int nr = 0;

	filter_error__hint(err, "%.80s has", event->name ?: "the event");
	for (const struct filter_arg *arg = event->args; arg->name; arg++) {
		if (!is_hidden(arg) && nr++ < MAX_LISTED)
			filter_error__hint(err, "%s %s", nr > 1 ? "," : "", arg->name);
	}
	filter_error__hint(err, "%s", !nr ? " no fields" : nr > MAX_LISTED ? ", ..." : "");
}

static int no_such_arg(const struct filter_test *test, const struct filter_setting *setting,
		       struct filter_error *err)
{
	const struct filter_path *path = test->path;
	struct filter_guess guess = { .word = path->plain_field, .len = strlen(path->plain_field) };
	const struct filter_event *first = NULL;
	const struct filter_arg *base = NULL;

	if (test->nearest_field)
		filter_guess__consider(&guess, test->nearest_field);
	for (const struct filter_event *event = setting->events;
	     event - setting->events < setting->nr_events; event++) {
		first = first || !event->args ? first : event;
		base = base ?: filter_event__find_arg(event, path->variable);
		for (const struct filter_arg *arg = event->args; arg && arg->name; arg++)
			filter_guess__consider(&guess, arg->name);
	}

	if (base && path->nr_steps) {
		filter_error__set(err, &path->steps->span, "'%s' is not in the samples",
				  test->field->name);
		if (base->element_size && base->place == FILTER_ARG_INLINE)
			return filter_error__hint(err, "'%s' has %d elements", base->name,
						  base->size / base->element_size);
		return filter_error__hint(err, "they hold '%s', but not what it points to",
					  base->name);
	}

	if (path->bare && !path->nr_steps)
		filter_error__set(err, &path->span, "unknown field '%s'",
				  FILTER_QUOTE(&path->span));
	else
		filter_error__set(err, &test->span, "none of the events has '%s'",
				  FILTER_QUOTE(&test->span));
	if (guess.best ?: test->nearest_field)
		filter_error__hint(err, "did you mean '%s'? ", guess.best ?: test->nearest_field);

	if (first && !(guess.best && guess.best == test->nearest_field))
		hint_fields(first, err);
	else if (path->bare)
		filter_error__hint(err, "'--filter help' lists the fields");
	else
		filter_error__hint(err, "only probes and tracepoints have arguments");
	return -EINVAL;
}

static bool is_plain_ascii(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static int check_string(const struct filter_test *test, const struct filter_arg *arg,
			struct filter_error *err)
{
	const char *name = test->field->name;
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		if (!value->string || filter_value__is_null(value)) {
			filter_error__set(err, &value->span, "'%s' is a string, and %s is a number",
					  name, FILTER_QUOTE(&value->span));
			filter_error__hint(err, "for that text, put it in quotes");
			if (arg->expr && !test->path->as_string)
				filter_error__hint(err, "; its address is %s:x64", name);
			return -EINVAL;
		}
		if (arg->cutter == FILTER_ARG_CUT_BY_SYSCALL && !is_plain_ascii(value->string)) {
			filter_error__set(err, &value->span,
					  "the kernel records a dot for a byte that it cannot print");
			return filter_error__hint(err, "after '~', write a '?' for each such byte");
		}
	}
	if (filter_test__suits_kind(test, FILTER_ARG_STRING))
		return 0;

	filter_error__set(err, &test->span, "'%s' is a string", name);
	return filter_error__hint(err, "compare it with ==, !=, ~ or in {...}");
}

static int not_a_string(const struct filter_test *test, const struct filter_span *span,
			const struct filter_arg_view *view, struct filter_error *err)
{
	if (test->path->as_string) {
		filter_error__set(err, &test->span, "the samples hold '%s' as a number",
				  view->arg->name);
		return filter_error__hint(err, "what it points to is not in them");
	}
	filter_error__set(err, span, "'%s' is a number, and %s is a string", test->field->name,
			  FILTER_QUOTE(span));
	if (view->arg->expr)
		return filter_error__hint(err, "if it points to text, write str(%s)",
					  test->field->name);
	return filter_error__hint(err, "the samples hold only the number");
}

/* Only a mistake about the type would ask that of an unsigned value. */
bool filter_test__asks_for_sign(const struct filter_test *test, const struct filter_value *value)
{
	if (test->op == FILTER_OP_LT || test->op == FILTER_OP_GE)
		return value->negative || (!value->string && !value->number);
	return value->negative && (test->op == FILTER_OP_LE || test->op == FILTER_OP_GT ||
				   test->op == FILTER_OP_RANGE);
}

static int check_number(const struct filter_test *test, const struct filter_event *event,
			const struct filter_arg_view *view, struct filter_error *err)
{
	const char *name = test->field->name;
	const struct filter_value *value;
	uint64_t number;

	filter_test__for_each_value(test, value) {
		if ((value->quoted && !filter_value__is_character(value)) ||
		    test->op == FILTER_OP_GLOB || test->path->as_string)
			return not_a_string(test, &value->span, view, err);
		if (value->string && !filter_event__find_arg(event, value->constant_field) &&
		    !filter_value__names_number(value, &number)) {
			filter_error__set(err, &value->span, "'%s' is a number, and '%s' is not",
					  name, FILTER_QUOTE(&value->span));
			return filter_error__hint(err, "write a number: perf knows %s",
						  view->arg->expr ? "only an enum's constants" :
						  "no constants but those that a probe has recorded");
		}
		if (!filter_arg_view__is_signed(view) && filter_test__asks_for_sign(test, value)) {
			filter_error__set(err, &value->span, "'%s' is unsigned, so never negative",
					  name);
			return filter_error__hint(err, "to take it as signed, add :s32 or :s64");
		}
	}
	return test->path->as_string ? not_a_string(test, &test->span, view, err) : 0;
}

int filter_test__check_arg_type(const struct filter_test *test, const struct filter_event *event,
				struct filter_error *err)
{
	struct filter_arg_view view;

	if (!filter_event__view_any_arg(event, test, &view))
		return -ENOENT;
	if (view.kind == FILTER_ARG_NUMBER)
		return check_number(test, event, &view, err);
	if (view.kind == FILTER_ARG_STRING && !test->path->cast)
		return check_string(test, view.arg, err);

	filter_error__set(err, &test->span, "'%s' is not a number", view.arg->name);
	if (view.arg->element_size && view.arg->place == FILTER_ARG_INLINE)
		return filter_error__hint(err, "it is an array: name an element, as in args.%s[0]",
					  view.arg->name);
	return -EINVAL;
}

static bool same_member(const struct filter_path_step *a, const struct filter_path_step *b)
{
	return a->member && b->member ? !strcmp(a->member, b->member) : a->member == b->member;
}

/* a->b and a variable a__b would be recorded in one field. */
static int check_clashes(const struct filter_test *test, struct filter_error *err)
{
	const struct filter_path *a = test->path, *b;

	for (const struct filter_test *other = test->next; other; other = other->next) {
		bool same;

		b = other->path;
		if (!b || strcmp(a->field, b->field))
			continue;
		same = !strcmp(a->variable, b->variable) && a->nr_steps == b->nr_steps;
		for (int i = 0; same && i < a->nr_steps; i++)
			same = same_member(&a->steps[i], &b->steps[i]);
		if (!same)
			return filter_error__set(err, &other->span,
						 "this and '%.64s' would both be the field %s",
						 test->field->name, a->field);
		/* That one is compared with the rest in its turn. */
		break;
	}
	return 0;
}

int filter_test__check_arg(const struct filter_test *test, const struct filter_setting *setting,
			   struct filter_error *err)
{
	bool mistyped = false;

	for (int i = 0; i < setting->nr_events; i++) {
		int ret = filter_test__check_arg_type(test, &setting->events[i], err);

		if (!ret)
			return check_clashes(test, err);
		mistyped |= ret == -EINVAL;
	}
	return mistyped ? -EINVAL : no_such_arg(test, setting, err);
}
