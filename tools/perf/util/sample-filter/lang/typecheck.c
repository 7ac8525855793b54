// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/perf_event.h>

#include "chars.h"
#include "glob.h"
#include "match.h"
#include "numbers.h"
#include "source-code.h"
#include "typecheck.h"

/* No sample is longer, as its size has 16 bits. */
#define MAX_RAW_OFFSET	UINT16_MAX

const char *filter_field__guess(const struct filter_field * const *fields,
				const struct filter_span *span)
{
	struct filter_guess guess = { .word = span->text + span->start, .len = span->len };
	const struct filter_field *field;

	filter_fields__for_each(fields, field) {
		const char *dot = strchr(field->name, '.');

		/* "size", for "raw.size" */
		if (dot && filter_is_word(guess.word, guess.len, dot + 1))
			return field->name;

		filter_guess__consider(&guess, field->name);
		for (int i = 0; i < FILTER_MAX_ALIASES && field->aliases[i]; i++)
			filter_guess__consider(&guess, field->aliases[i]);
	}
	return guess.best;
}

static int unknown_field(const struct filter_field * const *fields, const struct filter_span *span,
			 struct filter_error *err)
{
	const char *guess = filter_field__guess(fields, span);

	filter_error__set(err, span, "unknown field '%s'", FILTER_QUOTE(span));
	if (guess)
		filter_error__hint(err, "did you mean '%s'? ", guess);
	return filter_error__hint(err, "'--filter help' lists the fields");
}

int filter_test__set_field(struct filter_test *test, const struct filter_field * const *fields,
			   struct filter_arena *arena, struct filter_error *err)
{
	const char *word = test->span.text + test->span.start, *end = word + test->span.len;
	const char *dot = memchr(word, '.', test->span.len) ?: end;
	char *name;

	test->field = filter_field__find(fields, word, dot - word);
	if (!test->field || test->field->argument != FILTER_ARG_REGISTER) {
		test->field = filter_field__find(fields, word, end - word);
		if (!test->field)
			return unknown_field(fields, &test->span, err);
		test->offset = test->field->offset;
		return 0;
	}

	if (end - dot < 2) {
		filter_error__set(err, &test->span, "'reg' needs the name of a register");
		return filter_error__hint(err, "as in reg.sp; '--filter help' lists them");
	}
	name = filter_arena__strndup(arena, dot + 1, end - dot - 1);
	if (!name)
		return filter_error__no_memory(err);
	test->reg_name = name;
	for (; *name; name++)
		*name = filter_to_lower(*name);
	return 0;
}

int filter_test__set_offset(struct filter_test *test, const struct filter_token *token,
			    struct filter_arena *arena, struct filter_error *err)
{
	struct filter_value value = { .span = token->span };
	const char *text = filter_token__text(token, arena);

	if (!text)
		return filter_error__no_memory(err);
	if (!filter_is_digit(*text) || filter_number__parse(test, text, &value, err) ||
	    value.number > MAX_RAW_OFFSET)
		return filter_error__set(err, &token->span, "expected a byte offset from 0 to %d",
					 MAX_RAW_OFFSET);
	test->offset = value.number;
	return 0;
}

int filter_field__hint_values(const struct filter_field *field, struct filter_error *err)
{
	const struct filter_constant *constant = field->constants;

	filter_error__hint(err, "'%s' takes ", field->name);
	if (field->type == FILTER_TYPE_SRCLINE)
		return filter_error__hint(err, "FILE:LINE or FILE:FIRST..LAST");
	if (field->type == FILTER_TYPE_ELAPSED)
		return filter_error__hint(err, "a time, such as 1.5s or 200ms");
	if (filter_type__is_string(field->type))
		return filter_error__hint(err, "a name; quote one that has spaces or punctuation");
	if (field->type == FILTER_TYPE_USER || field->type == FILTER_TYPE_GROUP)
		return filter_error__hint(err, "a number or a name");
	if (field->type == FILTER_TYPE_ARG)
		return filter_error__hint(err, "a number or a string");
	if (!constant)
		return filter_error__hint(err, "a number");

	for (; constant->name; constant++)
		filter_error__hint(err, "%s%s", constant->name, constant[1].name ? ", " : "");
	return -EINVAL;
}

int filter_test__set_op(struct filter_test *test, enum filter_op op,
			const struct filter_span *span, struct filter_error *err)
{
	enum filter_type type = test->field->type;
	bool globs = filter_type__is_string(type) || test->path, tree = type == FILTER_TYPE_CGROUP;
	bool ordered = !filter_type__is_string(type) && type != FILTER_TYPE_MODE;
	const char *name = test->field->name;

	test->op = op;
	if (op == FILTER_OP_EQ || op == FILTER_OP_NE || op == FILTER_OP_SET ||
	    (op == FILTER_OP_GLOB ? globs : op == FILTER_OP_UNDER ? tree : ordered))
		return 0;

	if (op == FILTER_OP_TRUE)
		filter_error__set(err, span, "'%s' must be compared with something", name);
	else if (op == FILTER_OP_RANGE)
		filter_error__set(err, span, "'%s' has no ranges", name);
	else
		filter_error__set(err, span, "'%s' does not work on '%s'",
				  FILTER_QUOTE(span), name);
	if (op == FILTER_OP_UNDER && type == FILTER_TYPE_SYM)
		return filter_error__hint(err, "for a function, write 'stack == NAME'");
	return filter_error__hint(err, "use ==, !=%s%s or in {...}",
				  ordered ? ", <, <=, >, >=, &" : globs ? ", ~" : "",
				  tree ? ", under" : "");
}

/* The kernel cuts a thread's name short, so a longer one means what is left of it. */
static void cut_comm(const struct filter_test *test, char *text)
{
	size_t fixed = test->op == FILTER_OP_GLOB ? strcspn(text, "*?") : strlen(text);

	if (fixed >= FILTER_COMM_SIZE)
		text[FILTER_COMM_SIZE - 1] = '\0';
}

/* One slash in front, none behind, none doubled. */
static char *normalise_cgroup(const char *text, struct filter_arena *arena)
{
	char *path = filter_arena__alloc(arena, strlen(text) + 2, 1), *to = path;

	if (!path)
		return NULL;
	for (*to++ = '/'; *text; text++) {
		if (*text != '/' || to[-1] != '/')
			*to++ = *text;
	}
	if (to - path > 1 && to[-1] == '/')
		to[-1] = '\0';
	return path;
}

static struct filter_pattern make_pattern(const struct filter_test *test, const char *text,
					  struct filter_arena *arena)
{
	bool glob = text && test->op == FILTER_OP_GLOB;

	return (struct filter_pattern) { text, glob ? filter_long_glob__new(text, arena) : NULL };
}

/* Only a name can be looked up as a link, so without a wildcard it stays one. */
static struct filter_pattern make_file_pattern(const struct filter_test *test, const char *text,
					       struct filter_arena *arena)
{
	if (text && !strpbrk(text, "*?"))
		return (struct filter_pattern) { text, NULL };
	return make_pattern(test, text, arena);
}

/* FILE:SYMBOL splits at a colon that stands alone and is not inside a C++ name. */
static void split_symbol(const struct filter_test *test, struct filter_value *value,
			 struct filter_arena *arena)
{
	const char *text = value->string, *colon = text + strcspn(text, ":<(");

	if (colon[0] != ':' || colon[1] == ':' || colon == text ||
	    memchr(text + 1, '[', colon - text))
		return;
	value->file = make_file_pattern(test, filter_arena__strndup(arena, text, colon - text),
					arena);
	value->symbol = make_pattern(test, colon + 1, arena);
}

static int set_source_file(const struct filter_test *test, struct filter_value *value,
			   struct filter_arena *arena, struct filter_error *err)
{
	char *file = filter_arena__strndup(arena, value->string, strlen(value->string));
	bool has_lines;

	if (!file)
		return filter_error__no_memory(err);
	has_lines = filter_source__cut_lines(file, &value->first_line, &value->last_line);

	if (!has_lines && test->field->type == FILTER_TYPE_SRCLINE) {
		filter_error__set(err, &value->span, "'%.64s' names no line", value->string);
		filter_field__hint_values(test->field, err);
		return filter_error__hint(err, "; for a whole file, use 'srcfile'");
	}
	if (has_lines && test->field->type == FILTER_TYPE_SRCFILE) {
		filter_error__set(err, &value->span, "'srcfile' takes no line");
		return filter_error__hint(err, "use 'srcline'");
	}
	if (value->first_line > value->last_line) {
		filter_error__set(err, &value->span, "the range is empty");
		return filter_error__hint(err, "put the lower end first");
	}

	filter_source__normalise(file);
	if (!*file)
		return filter_error__set(err, &value->span, "the name is empty");
	value->source_file = make_pattern(test, file, arena);
	return 0;
}

static int set_string(const struct filter_test *test, struct filter_value *value, char *text,
		      struct filter_arena *arena, struct filter_error *err)
{
	enum filter_type type = test->field->type;

	value->string = text;
	if (type == FILTER_TYPE_COMM)
		cut_comm(test, text);
	if (filter_type__is_symbol(type))
		split_symbol(test, value, arena);
	if (!*(value->symbol.text ?: text) && type != FILTER_TYPE_COMM)
		return filter_error__set(err, &value->span, "the name is empty");
	if (type == FILTER_TYPE_CGROUP)
		value->string = normalise_cgroup(text, arena);
	if (filter_type__is_source_code(type) && set_source_file(test, value, arena, err))
		return arena->failed ? -ENOMEM : -EINVAL;

	value->glob = make_pattern(test, value->string, arena).glob;
	if (type == FILTER_TYPE_DSO)
		value->file = make_file_pattern(test, value->string, arena);
	return arena->failed ? filter_error__no_memory(err) : 0;
}

static int set_constant(const struct filter_field *field, struct filter_value *value,
			const char *text, struct filter_error *err)
{
	struct filter_guess guess = { .word = text, .len = strlen(text) };

	for (const struct filter_constant *c = field->constants; c && c->name; c++) {
		if (filter_is_word(text, guess.len, c->name)) {
			value->constant = c;
			value->number = c->value;
			return 0;
		}
		filter_guess__consider(&guess, c->name);
	}

	filter_error__set(err, &value->span, "'%.64s' is not a value of '%s'", text, field->name);
	if (guess.best)
		filter_error__hint(err, "did you mean '%s'? ", guess.best);
	return filter_field__hint_values(field, err);
}

/* Whether a bare word is a string or a constant depends on the event. */
static int set_arg_value(struct filter_test *test, struct filter_value *value, const char *text,
			 struct filter_arena *arena, struct filter_error *err)
{
	if (!value->quoted && test->op != FILTER_OP_GLOB && filter_number__starts(text))
		return filter_number__parse(test, text, value, err);

	value->string = text;
	value->glob = make_pattern(test, text, arena).glob;
	if (!value->quoted)
		filter_constant__field(text, value->constant_field);
	return arena->failed ? filter_error__no_memory(err) : 0;
}

int filter_test__add_value(struct filter_test *test, const struct filter_token *token,
			   struct filter_arena *arena, struct filter_error *err)
{
	enum filter_type type = test->field->type;
	char *text = filter_token__text(token, arena);
	struct filter_value *value;

	test->values = filter_arena__extend(arena, test->values, test->nr_values, sizeof(*value));
	if (!text || !test->values)
		return filter_error__no_memory(err);
	value = &test->values[test->nr_values++];
	value->span = token->span;
	value->quoted = token->kind == FILTER_TOK_QUOTED;

	if (test->path)
		return set_arg_value(test, value, text, arena, err);
	if (filter_type__is_string(type))
		return set_string(test, value, text, arena, err);
	if (filter_number__starts(text) && type != FILTER_TYPE_MODE)
		return filter_number__parse(test, text, value, err);
	if (type != FILTER_TYPE_USER && type != FILTER_TYPE_GROUP)
		return set_constant(test->field, value, text, err);
	value->string = text;
	return 0;
}

/* Levels are ordered by their distance from the core, not by their numbers. */
static bool level_matches(const struct filter_test *test, uint64_t level)
{
	int distance = filter_level__distance(level), first, last;

	if (test->op == FILTER_OP_TRUE)
		return level != PERF_MEM_LVLNUM_NA;
	if (test->op == FILTER_OP_EQ || test->op == FILTER_OP_NE || test->op == FILTER_OP_BITS ||
	    test->op == FILTER_OP_SET)
		return filter_test__match_number(test, level);

	first = filter_level__distance(test->values[0].number);
	last = filter_level__distance(test->values[test->nr_values - 1].number);
	return distance && first && filter_op__orders(test->op, distance, first, last);
}

static int compare_values(const void *a, const void *b)
{
	const struct filter_value *x = a, *y = b;

	return (x->number > y->number) - (x->number < y->number);
}

static bool runs_backwards(const struct filter_test *test)
{
	const struct filter_value *v = test->values;

	if (test->field->type == FILTER_TYPE_LEVEL)
		return filter_level__distance(v[1].number) &&
		       filter_level__distance(v[0].number) > filter_level__distance(v[1].number);
	if (v[0].string || v[1].string)
		return false;
	return v[0].negative != v[1].negative ? v[1].negative : v[0].number > v[1].number;
}

int filter_test__finish(struct filter_test *test, struct filter_error *err)
{
	if (test->op == FILTER_OP_RANGE && runs_backwards(test)) {
		struct filter_span span = test->values[0].span;

		span.len = test->values[1].span.start + test->values[1].span.len - span.start;
		filter_error__set(err, &span, "the range is empty");
		return filter_error__hint(err, "put the lower end first");
	}

	if (test->op == FILTER_OP_SET && filter_type__is_plain_number(test->field->type)) {
		qsort(test->values, test->nr_values, sizeof(*test->values), compare_values);
		test->sorted = true;
	}

	for (int i = 1; test->field->type == FILTER_TYPE_LEVEL && i < FILTER_NR_LEVELS; i++)
		test->levels |= level_matches(test, i) << i;
	return 0;
}
