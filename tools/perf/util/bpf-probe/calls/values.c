// SPDX-License-Identifier: GPL-2.0
/*
 * The value that a test names: following its path, and giving it its type.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "values.h"

/* The nearest name, or else as many as the hint has room for. */
struct suggestion {
	struct filter_guess guess;
	char list[200];
	bool full;
};

static struct suggestion suggestion_for(const char *word)
{
	return (struct suggestion){ .guess = { .word = word, .len = strlen(word) } };
}

static bool consider(struct suggestion *s, const char *name)
{
	size_t len = strlen(s->list);

	filter_guess__consider(&s->guess, name);
	s->full |= len + strlen(name) + 2 >= sizeof(s->list);
	if (!s->full)
		scnprintf(s->list + len, sizeof(s->list) - len, "%s%s", len ? ", " : "", name);
	return false;
}

static bool consider_member(const struct c_member *member, void *suggestion)
{
	return consider(suggestion, member->name);
}

static bool consider_constant(const char *name, uint64_t value __maybe_unused, void *suggestion)
{
	return consider(suggestion, name);
}

static int suggest(const struct suggestion *s, struct filter_error *err)
{
	if (s->guess.best)
		return filter_error__hint(err, "did you mean '%s'?", s->guess.best);
	if (*s->list)
		return filter_error__hint(err, "it has %s%s", s->list, s->full ? ", ..." : "");
	return -EINVAL;
}

static int step_failed(const struct call_probe *probe, struct cursor *c,
		       const struct filter_path_step *step, struct filter_error *err)
{
	struct suggestion s;

	if (c->type.kind == C_STRUCT && c->type.is_declaration) {
		filter_error__set(err, &step->span, "the type of '%.64s' is only declared",
				  c->name);
		return filter_error__hint(err,
					  "the debug info has no definition of it, or several that differ");
	}
	if (step->kind == FILTER_STEP_INDEX || !strstr(c->scope->error, "has no member"))
		return call_probe__fail(probe, c, &step->span, err);

	s = suggestion_for(step->member);
	c_type__members(c->scope, &c->type, consider_member, &s);
	filter_error__set(err, &step->span, "%s", c->scope->error);
	return suggest(&s, err);
}

static int take_step(struct call_probe *probe, const struct filter_path *path, int i,
		     struct cursor *c, struct filter_error *err)
{
	const struct filter_path_step *step = &path->steps[i];
	struct access_step access = {
		.kind = step->kind == FILTER_STEP_INDEX ? ACCESS_INDEX :
			step->kind == FILTER_STEP_ARROW ? ACCESS_ARROW : ACCESS_DOT,
		.member = step->member,
		.index = step->index,
	};
	struct cursor pointer = *c;
	struct prologue_expr expr;
	enum fetch_style style;

	/* A reference to a pointer or an array stands for that. */
	if (c->type.kind == C_REFERENCE && step->kind != FILTER_STEP_DOT) {
		if (cursor__follow(&pointer, path->user) && pointer.type.kind != C_STRUCT)
			*c = pointer;
		pointer = *c;
	}
	if (!cursor__step(c, &access, path->user))
		return step_failed(probe, c, step, err);

	/* The compiler may have removed a pointer and kept its target. */
	if (c_type__is_pointer(&pointer.type) && cursor__read(&pointer, NULL, &expr, &style) &&
	    call_probe__add_pointer(probe, path->pointer_fields[i], &expr))
		return filter_error__no_memory(err);
	return 0;
}

static bool is_builtin_word(const char *word)
{
	return !strcmp(word, "true") || !strcmp(word, "false") || !strcmp(word, "NULL");
}

static int add_constants(struct call_probe *probe, const struct filter_test *test,
			 const struct cursor *c, struct filter_error *err)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		struct suggestion s;
		const char *word;
		int64_t number;
		int ret;

		if (!value->string || value->quoted)
			continue;
		/* The type is known, so "Colour::red" need not be checked. */
		word = strrchr(value->string, ':');
		word = word ? word + 1 : value->string;
		if (!c_type__find_constant(&c->type, word, &number)) {
			if (is_builtin_word(word))
				continue;
			s = suggestion_for(word);
			c->type.ops->constants(&c->type, consider_constant, &s);
			filter_error__set(err, &value->span, "'%.64s' is not a value of '%.64s'",
					  word, c->name);
			return suggest(&s, err);
		}

		ret = call_probe__add_constant(probe, value->constant_field, number,
					       c->type.is_signed);
		if (ret == -ENOMEM)
			return filter_error__no_memory(err);
		if (ret) {
			filter_error__set(err, &value->span,
					  "'%.64s' has another value in an earlier test", word);
			return filter_error__hint(err, "write %lld here", (long long)number);
		}
	}
	return 0;
}

static int check_type(const struct filter_path *path, const struct cursor *c, bool is_string,
		      const struct filter_span *span, struct filter_error *err)
{
	const struct c_type *type = &c->type;
	struct suggestion s = suggestion_for("");

	if (type->kind == C_FLOAT) {
		filter_error__set(err, span, "'%.64s' is a floating-point number", c->name);
		return filter_error__hint(err, "a filter compares only integers and strings");
	}
	if (is_string) {
		if (type->kind == C_POINTER || type->kind == C_ARRAY ||
		    (type->kind == C_INTEGER && !c->bits &&
		     type->size == c->scope->target.regs->word_size))
			return 0;
		filter_error__set(err, span, "'%.64s' is not an address", c->name);
		return filter_error__hint(err, "str() takes a pointer or an array");
	}
	/* A cast takes the first bytes of anything else. */
	if (path->cast)
		return 0;

	if (type->kind == C_STRUCT) {
		c_type__members(c->scope, type, consider_member, &s);
		filter_error__set(err, span, "'%.64s' is a structure", c->name);
		filter_error__hint(err, "test one of its members%s", *s.list ? "; " : "");
		return suggest(&s, err);
	}
	if (type->kind == C_ARRAY) {
		filter_error__set(err, span, "'%.64s' is an array", c->name);
		return filter_error__hint(err, "test one element, as in %.64s[0]", c->name);
	}
	if (type->kind == C_OTHER || (type->size > 8 && !c->bits)) {
		filter_error__set(err, span, "'%.64s' is not an integer of up to 64 bits", c->name);
		return filter_error__hint(err, "a cast such as :u64 takes a part of it");
	}
	return 0;
}

static bool read_string(const struct filter_path *path, struct cursor *c,
			struct prologue_expr *expr, enum fetch_style *style)
{
	bool is_array = c->type.kind == C_ARRAY;
	bool user = is_array ? c->storage.user : path->user || c->type.to_user;

	*style = user && !c->scope->target.uprobe ? FETCH_USTRING : FETCH_STRING;
	if (is_array)
		return storage__address(c->scope, &c->storage, expr);
	return storage__read(c->scope, &c->storage, c->scope->target.regs->word_size, expr);
}

static bool read_number(struct cursor c, char letter, int bits, struct prologue_expr *expr,
			enum fetch_style *style)
{
	struct fetch_type cast = {
		.style = letter == 's' ? FETCH_SIGNED : letter == 'u' ? FETCH_UNSIGNED : FETCH_HEX,
		.bits = bits,
	};

	if (!cursor__read(&c, letter ? &cast : NULL, expr, style))
		return false;
	if (!letter && *style == FETCH_HEX && c.type.kind != C_POINTER)
		*style = FETCH_UNSIGNED;
	return true;
}

/* Returns the field for the number, or NULL. */
static const char *choose_number(const struct call_probe *probe, const struct filter_path *path,
				 const struct cursor *c, struct prologue_expr *expr,
				 enum fetch_style *style)
{
	bool is_position = path->root == FILTER_PATH_POSITION, ok;
	struct prologue_expr plain;
	enum fetch_style plain_style;

	/* argN is unsigned, even if it is read from a parameter that was passed as an int. */
	if (is_position && !path->cast && c->type.is_signed)
		ok = read_number(*c, 'u', c->type.size > 4 ? 64 : 32, expr, style);
	else
		ok = read_number(*c, path->cast, path->cast_bits, expr, style);
	if (!ok)
		return NULL;

	/* Where the kernel cannot cast, it records the plain value and the filter casts that. */
	if (!path->cast || is_position || (c->type.kind != C_INTEGER && c->type.kind != C_ENUM) ||
	    !read_number(*c, 0, 0, &plain, &plain_style) ||
	    !(call_probe__loses_sign(probe, expr) || call_probe__loses_sign(probe, &plain)))
		return path->field;
	*expr = plain;
	*style = plain_style;
	return path->plain_field;
}

/* Record what tells where the string ends: see struct filter_path. */
static int describe_string(struct call_probe *probe, const struct filter_path *path,
			   const struct c_type *type, struct prologue_expr *address)
{
	if (type->kind != C_ARRAY) {
		prologue_expr__cut(address, 8 * probe->site.target.regs->word_size, false);
		return probe->filter.uprobe ?
		       call_probe__add_pointer(probe, path->address_field, address) : 0;
	}
	/* C programs also end a structure with an array of one, and use more. */
	if (type->size < 2 || type->size > FILTER_MAX_BOUND)
		return 0;

	for (int i = 0; i < probe->filter.nr_args; i++) {
		if (!strcmp(probe->filter.args[i].name, path->field))
			probe->filter.args[i].bound = type->size;
	}
	return call_probe__add_constant(probe, path->bound_field, type->size, /*is_signed=*/false);
}

static int add_path(struct call_probe *probe, const struct filter_test *test,
		    struct filter_error *err)
{
	const struct filter_path *path = test->path;
	const struct filter_span *span = &path->span;
	struct prologue_expr expr;
	enum fetch_style style;
	const char *field;
	struct cursor c;
	bool is_string;
	int ret;

	ret = call_probe__find_root(probe, test, &c, err);
	for (int i = 0; !ret && i < path->nr_steps; i++) {
		span = &path->steps[i].span;
		ret = take_step(probe, path, i, &c, err);
	}
	if (ret)
		return ret;
	if (c.type.kind == C_REFERENCE && !cursor__follow(&c, path->user))
		return call_probe__fail(probe, &c, span, err);

	is_string = path->as_string || (!path->cast && c_type__holds_text(&c.type));
	ret = check_type(path, &c, is_string, span, err);
	if (!ret && c.type.kind == C_ENUM)
		ret = add_constants(probe, test, &c, err);
	if (ret)
		return ret;

	if (is_string)
		field = read_string(path, &c, &expr, &style) ? path->field : NULL;
	else
		field = choose_number(probe, path, &c, &expr, &style);
	if (!field)
		return call_probe__fail(probe, &c, span, err);
	if (expr.too_long)
		return filter_error__set(err, span, "computing '%.64s' takes too many steps",
					 c.name);
	if (call_probe__add_value(probe, field, &expr, style) ||
	    (is_string && describe_string(probe, path, &c.type, &expr)))
		return filter_error__no_memory(err);
	return 0;
}

static struct call_values *values_of(struct call_probe *probe)
{
	if (!probe->values) {
		probe->values = zalloc(sizeof(*probe->values));
		if (!probe->values)
			return NULL;
		INIT_LIST_HEAD(&probe->values->kept);
		site_scope__init(&probe->values->site, &probe->site);
	}
	return probe->values;
}

int call_probe__want(struct filter_probe *filter, const struct filter_test *test,
		     struct filter_error *err)
{
	struct call_probe *probe = container_of(filter, struct call_probe, filter);
	struct call_values *v = values_of(probe);
	const struct filter_test **tests;
	u64 skip = probe->skip;
	int ret;

	if (!probe->site.target.regs) {
		filter_error__set(err, &test->path->span, "perf cannot fetch arguments at %.80s",
				  probe->site.label);
		filter_error__hint(err,
				   "it can on x86-64 (for i386 tasks too), arm64, arm and s390x, if it was built for the kernel's architecture");
		return test->path->bare ? -ENOENT : -EINVAL;
	}
	tests = v ? reallocarray(v->tests, v->nr_tests + 1, sizeof(*tests)) : NULL;
	if (!tests)
		return filter_error__no_memory(err);
	v->tests = tests;

	ret = add_path(probe, test, err);
	if (ret)
		return ret;
	tests[v->nr_tests++] = test;

	/* The probe has moved, and what was found at its old address is no longer right. */
	if (probe->skip != skip) {
		call_probe__free_list(probe);
		for (int i = 0; !ret && i < v->nr_tests; i++)
			ret = add_path(probe, tests[i], err);
	}
	return ret;
}

void call_probe__warn_of_inlines(struct call_probe *probe)
{
	struct filter_error err;

	if (site_debug_file__is_at_hand(&probe->site) && values_of(probe))
		call_probe__load_types(probe, &err);
}

void call_probe__close_values(struct call_probe *probe)
{
	struct call_values *v = probe->values;

	if (!v)
		return;
	site_debug_file__put(v->file);
	v->file = NULL;
	v->has_types = false;
	site_scope__init(&v->site, &probe->site);
	zfree(&v->tests);
	v->nr_tests = 0;
}

void call_probe__free_values(struct call_probe *probe)
{
	if (!probe->values)
		return;
	call_probe__close_values(probe);
	call_probe__free_list(probe);
	zfree(&probe->values);
}
