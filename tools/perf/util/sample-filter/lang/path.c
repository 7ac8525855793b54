// SPDX-License-Identifier: GPL-2.0
/*
 * A path has perf probe's syntax for an argument, and bpftrace's names and casts:
 *
 *	path  := ["(" TYPE ")"] (value | "str" "(" value ")")
 *	value := root { "." NAME | "->" NAME | "[" N "]" } [":" TYPE] ["@user"]
 *	root  := "args." NAME | "args->" NAME | NAME | "arg" N | "retval"
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "bits.h"
#include "chars.h"
#include "path.h"

#define MAX_STEPS	16
#define MAX_POSITION	31

/* A long name is cut, and ends with a hash of all of it. */
#define HASH_FORMAT	"_%08x"
#define HASH_LEN	9

struct scanner {
	const char *text, *at;
	struct filter_path *path;
	struct filter_arena *arena;
	struct filter_error *err;
};

static const struct cast {
	const char *name;
	char style;
	int bits;
} casts[] = {
	{ "s8", 's', 8 }, { "s16", 's', 16 }, { "s32", 's', 32 }, { "s64", 's', 64 },
	{ "u8", 'u', 8 }, { "u16", 'u', 16 }, { "u32", 'u', 32 }, { "u64", 'u', 64 },
	{ "x8", 'x', 8 }, { "x16", 'x', 16 }, { "x32", 'x', 32 }, { "x64", 'x', 64 },
	{ "int8", 's', 8 }, { "int16", 's', 16 }, { "int32", 's', 32 }, { "int64", 's', 64 },
	{ "uint8", 'u', 8 }, { "uint16", 'u', 16 }, { "uint32", 'u', 32 }, { "uint64", 'u', 64 },
	{ "short", 's', 16 }, { "int", 's', 32 }, { "unsigned", 'u', 32 },
};

static int name_len(const char *at)
{
	int len = 0;

	while (filter_is_letter(at[len]) || at[len] == '_' || (len && filter_is_digit(at[len])))
		len++;
	return len;
}

static bool is_name(const char *at, const char *name)
{
	return filter_is_word(at, name_len(at), name);
}

static bool is_position(const char *at)
{
	int len = name_len(at);

	return len > 3 && filter_same_letters(at, "arg", 3) &&
	       (int)strspn(at + 3, "0123456789") == len - 3;
}

static const struct cast *find_cast(const char *at)
{
	for (int i = 0; i < FILTER_ARRAY_SIZE(casts); i++) {
		if (is_name(at, casts[i].name))
			return &casts[i];
	}
	return NULL;
}

/* If @word comes next, step past it. */
static bool take(struct scanner *s, const char *word)
{
	const char *at = filter_skip_space(s->at);

	if (strncmp(at, word, strlen(word)))
		return false;
	s->at = at + strlen(word);
	return true;
}

static bool take_cast(struct scanner *s)
{
	const struct cast *cast = find_cast(filter_skip_space(s->at));

	if (!cast)
		return false;
	s->at = filter_skip_space(s->at) + strlen(cast->name);
	s->path->cast = cast->style;
	s->path->cast_bits = cast->bits;
	return true;
}

/* "(int)" and "str(" are taken whole or not at all. */
static bool take_leading_cast(struct scanner *s)
{
	struct filter_path path = *s->path;
	struct scanner ahead = { .at = s->at, .path = &path };

	if (!take(&ahead, "(") || !take_cast(&ahead) || !take(&ahead, ")") ||
	    !name_len(filter_skip_space(ahead.at)))
		return false;
	s->at = ahead.at;
	*s->path = path;
	return true;
}

static bool take_str(struct scanner *s)
{
	struct scanner ahead = { .at = filter_skip_space(s->at) };

	if (!is_name(ahead.at, "str"))
		return false;
	ahead.at += strlen("str");
	if (!take(&ahead, "("))
		return false;
	s->at = ahead.at;
	return true;
}

bool filter_path__starts(const struct filter_token *token)
{
	const char *at = token->span.text + token->span.start;
	struct scanner s = { .at = at, .path = &(struct filter_path) {} };

	if (token->kind == FILTER_TOK_OPEN)
		return take_leading_cast(&s);
	return token->kind == FILTER_TOK_WORD &&
	       (is_name(at, "args") || is_name(at, "retval") || is_position(at) || take_str(&s));
}

bool filter_path__may_be_bare(const struct filter_token *token)
{
	return name_len(token->span.text + token->span.start) == token->span.len;
}

static struct filter_span span_from(const struct scanner *s, const char *start)
{
	return (struct filter_span) { s->text, start - s->text, s->at - start };
}

static int missing(struct scanner *s, const char *what)
{
	const char *at = filter_skip_space(s->at);
	struct filter_span span = { s->text, at - s->text, name_len(at) ?: !!*at };

	return filter_error__set(s->err, &span, "expected %s", what);
}

static int scan_name(struct scanner *s, const char *what, const char **name,
		     struct filter_span *span)
{
	const char *start = filter_skip_space(s->at);

	if (!name_len(start))
		return missing(s, what);
	s->at = start + name_len(start);
	*span = span_from(s, start);
	*name = filter_arena__strndup(s->arena, start, span->len);
	return *name ? 0 : filter_error__no_memory(s->err);
}

static int scan_root(struct scanner *s)
{
	struct filter_path *path = s->path;
	const char *start = filter_skip_space(s->at);
	int ret;

	if (is_name(start, "args")) {
		s->at = start + strlen("args");
		if (!take(s, ".") && !take(s, "->")) {
			missing(s, "'.' and a name after 'args'");
			return filter_error__hint(s->err, "as in args.count; or count from arg0");
		}
		return scan_name(s, "the name of an argument", &path->variable, &path->span);
	}

	ret = scan_name(s, "args.NAME, argN or retval", &path->variable, &path->span);
	if (ret)
		return ret;
	if (is_name(start, "retval")) {
		path->root = FILTER_PATH_RETVAL;
		path->variable = "retval";
	} else if (is_position(start)) {
		unsigned long position = strtoul(start + strlen("arg"), NULL, 10);
		char name[sizeof("arg00")];

		if (position > MAX_POSITION)
			return filter_error__set(s->err, &path->span, "the last is arg%d",
						 MAX_POSITION);
		path->root = FILTER_PATH_POSITION;
		path->position = position;
		path->variable = filter_arena__strndup(s->arena, name,
						       sprintf(name, "arg%lu", position));
	} else {
		path->bare = true;
	}
	return path->variable ? 0 : filter_error__no_memory(s->err);
}

static int scan_index(struct scanner *s, struct filter_path_step *step)
{
	const char *open = s->at - 1, *start = filter_skip_space(s->at);
	const char *digits = start + (*start == '-');
	long long index;
	char *end;

	index = strtoll(start, &end, filter_same_letters(digits, "0x", 2) ? 16 : 10);
	if (!filter_is_digit(*digits) || index != (int32_t)index)
		return missing(s, "a number of at most 32 bits as the index");
	s->at = end;
	if (!take(s, "]"))
		return missing(s, "']'");
	step->index = index;
	step->span = span_from(s, open);
	return 0;
}

static int scan_steps(struct scanner *s)
{
	struct filter_path *path = s->path;

	for (;;) {
		struct filter_path_step step = {};
		int ret;

		if (take(s, "->"))
			step.kind = FILTER_STEP_ARROW;
		else if (take(s, "["))
			step.kind = FILTER_STEP_INDEX;
		else if (take(s, "."))
			step.kind = FILTER_STEP_DOT;
		else
			return 0;

		ret = step.kind == FILTER_STEP_INDEX ? scan_index(s, &step) :
		      scan_name(s, "the name of a member", &step.member, &step.span);
		if (ret)
			return ret;
		if (path->nr_steps == MAX_STEPS)
			return filter_error__set(s->err, &step.span,
						 "too many members and indices: the limit is %d",
						 MAX_STEPS);
		path->steps = filter_arena__extend(s->arena, path->steps, path->nr_steps,
						   sizeof(step));
		if (!path->steps)
			return filter_error__no_memory(s->err);
		path->steps[path->nr_steps++] = step;
	}
}

static int scan_suffixes(struct scanner *s)
{
	struct filter_path *path = s->path;

	if (take(s, ":")) {
		path->user = take(s, "ustring");
		if (path->user || take(s, "string")) {
			path->as_string = true;
		} else if (!take_cast(s)) {
			missing(s, "a type after ':'");
			return filter_error__hint(s->err,
						  "s8 to s64, u8 to u64, x8 to x64, or string");
		}
	}
	path->user |= take(s, "@user");
	return 0;
}

static int scan_path(struct scanner *s)
{
	bool in_str;
	int ret;

	take_leading_cast(s);
	in_str = take_str(s);
	s->path->as_string = in_str;

	ret = scan_root(s);
	if (ret)
		return ret;
	ret = scan_steps(s);
	if (ret)
		return ret;
	ret = scan_suffixes(s);
	if (ret)
		return ret;
	if (in_str && !take(s, ")")) {
		missing(s, "')'");
		if (take(s, ","))
			filter_error__hint(s->err, "str() takes no length; a prefix is ~ \"abc*\"");
		return -EINVAL;
	}
	return 0;
}

/* Cut @name to the kernel's limit. The hash is FNV-1a; files depend on it. */
static void fit_name(char field[FILTER_ARG_NAME_SIZE], const char *name, size_t len,
		     const char *suffix)
{
	int room = FILTER_ARG_NAME_SIZE - 1 - strlen(suffix), at = len;
	uint32_t hash = 0x811c9dc5;

	if (len > (size_t)room) {
		for (size_t i = 0; i < len; i++)
			hash = (hash ^ (uint8_t)name[i]) * 0x01000193;
		at = room - HASH_LEN;
		sprintf(field + at, HASH_FORMAT, hash);
	}
	memcpy(field, name, at);
	strcpy(field + (len > (size_t)room ? room : at), suffix);
}

void filter_constant__field(const char *constant, char field[FILTER_ARG_NAME_SIZE])
{
	fit_name(field, constant, strlen(constant), "_is");
	for (char *c = field; *c; c++) {
		if (!filter_is_letter(*c) && (c == field || !filter_is_digit(*c)))
			*c = '_';
	}
}

/* @name has room for the path's text, and for each index to grow. */
static void name_fields(struct filter_path *path, char *name)
{
	int len = sprintf(name, "%s", path->variable);
	char suffix[16] = "";

	for (int i = 0; i < path->nr_steps; i++) {
		const struct filter_path_step *step = &path->steps[i];

		fit_name(path->pointer_fields[i], name, len, "");
		if (step->member)
			len += sprintf(name + len, "__%s", step->member);
		else
			len += sprintf(name + len, "__%s%llu", step->index < 0 ? "m" : "",
				       llabs(step->index));
	}

	if (path->as_string)
		strcpy(suffix, FILTER_STRING_SUFFIX);
	else if (path->cast)
		sprintf(suffix, "_%c%d", path->cast, path->cast_bits);
	fit_name(path->plain_field, name, len, "");
	fit_name(path->field, name, len, suffix);
	fit_name(path->bound_field, name, len, "__size");
	fit_name(path->address_field, name, len, "_x64");
}

/* The path in one spelling, for messages and for printing the filter. */
static void spell(const struct filter_path *path, char *text)
{
	text += sprintf(text, "%s%s%s", path->as_string ? "str(" : "",
			path->root == FILTER_PATH_NAME && !path->bare ? "args." : "",
			path->variable);
	for (const struct filter_path_step *step = path->steps;
	     step - path->steps < path->nr_steps; step++) {
		if (step->member)
			text += sprintf(text, "%s%s", step->kind == FILTER_STEP_DOT ? "." : "->",
					step->member);
		else
			text += sprintf(text, "[%ld]", step->index);
	}
	if (path->cast)
		text += sprintf(text, ":%c%d", path->cast, path->cast_bits);
	sprintf(text, "%s%s", path->user ? "@user" : "", path->as_string ? ")" : "");
}

static int name_path(struct filter_test *test, struct filter_path *path, struct filter_arena *arena,
		     struct filter_error *err)
{
	struct filter_field *field = filter_arena__alloc(arena, 1, sizeof(*field));
	char *text = filter_arena__alloc(arena, test->span.len + 16 * (path->nr_steps + 2), 1);

	path->pointer_fields = filter_arena__alloc(arena, path->nr_steps + 1,
						   sizeof(*path->pointer_fields));
	if (!field || !text || !path->pointer_fields)
		return filter_error__no_memory(err);
	name_fields(path, text);
	spell(path, text);

	*field = (struct filter_field) {
		.name = text, .type = FILTER_TYPE_ARG, .source = FILTER_SRC_RAW, .mask = UINT64_MAX,
	};
	test->field = field;
	test->path = path;
	return 0;
}

int filter_test__set_path(struct filter_test *test, struct filter_token *token,
			  struct filter_arena *arena, struct filter_error *err)
{
	struct filter_path *path = filter_arena__alloc(arena, 1, sizeof(*path));
	const char *start = token->span.text + token->span.start;
	struct scanner s = { token->span.text, start, path, arena, err };
	int ret = path ? scan_path(&s) : filter_error__no_memory(err);

	if (ret)
		return ret;
	token->span = span_from(&s, start);
	test->span = token->span;
	if (path->cast && path->as_string)
		return filter_error__set(err, &test->span, "a string takes no cast");

	/* Without "args.", (int)pid and "raw .size" would be printed as built-in fields. */
	path->bare &= path->span.start == test->span.start &&
		      !(path->nr_steps && path->steps->kind == FILTER_STEP_DOT);
	return name_path(test, path, arena, err);
}

int filter_test__take_address(struct filter_test *test, struct filter_arena *arena,
			      struct filter_error *err)
{
	struct filter_path *path = filter_arena__alloc(arena, 1, sizeof(*path));

	if (!path)
		return filter_error__no_memory(err);
	*path = *test->path;
	path->cast = 'x';
	path->cast_bits = 64;
	return name_path(test, path, arena, err);
}
