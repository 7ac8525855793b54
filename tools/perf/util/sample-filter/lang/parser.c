// SPDX-License-Identifier: GPL-2.0
/*
 * A recursive-descent parser for this grammar:
 *
 *	filter := or { "," or }
 *	or     := and { ("||" | "or") and }
 *	and    := not { ("&&" | "and") not }
 *	not    := ("!" | "not") not | test | "(" filter ")"
 *		| "(" field "&" value ")" ("==" | "!=") "0"
 *	test   := field | field op value | field ["!" | "not"] member
 *	field  := one of the tables | a path (path.c)
 *	set    := "{" value { "," value } "}"
 *	member := "in" set | "in" value ".." value | ("~" | "under") (value | set)
 *
 * A negated test is a NOT node above the plain one.
 */
#include <errno.h>
#include <string.h>

#include "arg-values.h"
#include "bits.h"
#include "path.h"
#include "typecheck.h"

struct parser {
	struct filter *filter;
	const struct filter_field * const *fields;
	struct filter_token token;	/* the current one, not yet consumed */
	struct filter_test **last_test;
	int parens, nots;		/* how many of each enclose the token */
	struct filter_error *err;
};

/* The three lists of the grammar, loosest first. */
static const struct {
	enum filter_token_kind separator;
	enum filter_node_kind kind;
} lists[] = {
	{ FILTER_TOK_COMMA, FILTER_NODE_AND },
	{ FILTER_TOK_OR, FILTER_NODE_OR },
	{ FILTER_TOK_AND, FILTER_NODE_AND },
};

static int advance(struct parser *p)
{
	return filter_token__next(&p->token, FILTER_EXPECT_SYNTAX, p->err);
}

static int unexpected(struct parser *p, const char *what)
{
	const struct filter_span *span = &p->token.span;

	if (p->token.kind == FILTER_TOK_END)
		return filter_error__set(p->err, span, "expected %s at the end", what);
	return filter_error__set(p->err, span, "expected %s, not '%s'", what,
				 FILTER_QUOTE(span));
}

/* Step past the current token, which must be of that @kind. */
static int consume(struct parser *p, enum filter_token_kind kind, const char *what)
{
	return p->token.kind == kind ? advance(p) : unexpected(p, what);
}

static enum filter_expect expected_value(const struct filter_test *test)
{
	if (filter_type__is_string(test->field->type) || test->op == FILTER_OP_GLOB)
		return FILTER_EXPECT_STRING;
	/* A bare string would run on over the dots of a range. */
	return test->path && test->op != FILTER_OP_RANGE ? FILTER_EXPECT_ANY : FILTER_EXPECT_NUMBER;
}

/* Read the value after the current token, and step past it. */
static int parse_value(struct parser *p, struct filter_test *test)
{
	int ret = filter_token__next(&p->token, expected_value(test), p->err);

	if (ret)
		return ret;
	if (p->token.kind != FILTER_TOK_WORD && p->token.kind != FILTER_TOK_QUOTED) {
		unexpected(p, "a value");
		return filter_field__hint_values(test->field, p->err);
	}

	if (test->field->type == FILTER_TYPE_SRCLINE)
		filter_token__extend_over_range(&p->token);
	ret = filter_test__add_value(test, &p->token, &p->filter->arena, p->err);
	return ret ?: advance(p);
}

/* The current token is "in". */
static int parse_range(struct parser *p, struct filter_test *test)
{
	/* FILE:FIRST..LAST is one value. */
	bool lines = test->field->type == FILTER_TYPE_SRCLINE;
	int ret = filter_test__set_op(test, lines ? FILTER_OP_SET : FILTER_OP_RANGE, &p->token.span,
				      p->err);

	if (ret)
		return ret;
	ret = parse_value(p, test);
	if (ret || lines)
		return ret;
	if (p->token.kind != FILTER_TOK_DOTS)
		return unexpected(p, "'..'");
	return parse_value(p, test);
}

/* The kind of the next token. If that is to be a value, it must be read again as one. */
static enum filter_token_kind peek(const struct parser *p)
{
	struct filter_token token = p->token;
	struct filter_error ignored;

	return filter_token__next(&token, FILTER_EXPECT_SYNTAX, &ignored) ? FILTER_TOK_WORD :
									    token.kind;
}

/* The next token is '{'. */
static int parse_set(struct parser *p, struct filter_test *test, enum filter_op op)
{
	int ret = filter_test__set_op(test, op, &p->token.span, p->err) ?: advance(p);

	if (ret)
		return ret;
	do
		ret = parse_value(p, test);
	while (!ret && p->token.kind == FILTER_TOK_COMMA);
	return ret ?: consume(p, FILTER_TOK_CLOSE_SET, "',' or '}'");
}

static int parse_in(struct parser *p, struct filter_test *test)
{
	enum filter_token_kind next = peek(p);

	if (next == FILTER_TOK_OPEN_SET)
		return parse_set(p, test, FILTER_OP_SET);
	if (next == FILTER_TOK_OPEN || next == FILTER_TOK_OPEN_INDEX)
		return advance(p) ?: unexpected(p, "'{' or a range");
	return parse_range(p, test);
}

static bool takes_set(const struct filter_token *token)
{
	return token->kind == FILTER_TOK_OP &&
	       (token->op == FILTER_OP_GLOB || token->op == FILTER_OP_UNDER);
}

/* The "[N]" of raw.u8[N]. */
static int parse_offset(struct parser *p, struct filter_test *test)
{
	int ret;

	if (p->token.kind != FILTER_TOK_OPEN_INDEX)
		return unexpected(p, "'[' and a byte offset");
	ret = filter_token__next(&p->token, FILTER_EXPECT_NUMBER, p->err);
	if (ret)
		return ret;
	ret = filter_test__set_offset(test, &p->token, &p->filter->arena, p->err);
	if (ret)
		return ret;
	ret = advance(p);
	return ret ?: consume(p, FILTER_TOK_CLOSE_INDEX, "']'");
}

static int parse_field(struct parser *p, struct filter_test *test)
{
	int ret;

	test->span = p->token.span;
	if (filter_path__starts(&p->token)) {
		ret = filter_test__set_path(test, &p->token, &p->filter->arena, p->err);
	} else if (p->filter->bare_args && filter_path__may_be_bare(&p->token) &&
		   !filter_field__find(p->fields, test->span.text + test->span.start,
				       test->span.len)) {
		test->nearest_field = filter_field__guess(p->fields, &test->span);
		ret = filter_test__set_path(test, &p->token, &p->filter->arena, p->err);
	} else {
		ret = filter_test__set_field(test, p->fields, &p->filter->arena, p->err);
	}
	if (ret)
		return ret;
	ret = advance(p);
	if (ret || test->field->argument != FILTER_ARG_OFFSET)
		return ret;
	return parse_offset(p, test);
}

/* What follows the field, which may be nothing. */
static int parse_comparison(struct parser *p, struct filter_test *test)
{
	int ret;

	if (p->token.kind == FILTER_TOK_IN)
		return parse_in(p, test);
	if (takes_set(&p->token) && peek(p) == FILTER_TOK_OPEN_SET)
		return parse_set(p, test, p->token.op);
	if (p->token.kind != FILTER_TOK_OP)
		return filter_test__set_op(test, FILTER_OP_TRUE, &test->span, p->err);

	ret = filter_test__set_op(test, p->token.op, &p->token.span, p->err);
	return ret ?: parse_value(p, test);
}

static int put_not_above(struct parser *p, struct filter_node *node)
{
	struct filter_node *plain = filter_arena__alloc(&p->filter->arena, 1, sizeof(*plain));

	if (!plain)
		return filter_error__no_memory(p->err);
	*plain = *node;
	node->kind = FILTER_NODE_NOT;
	node->children = plain;
	node->test = NULL;
	return 0;
}

/* Step past the '!' of '!~' or the "not" of "not in". */
static int parse_negation(struct parser *p, struct filter_node *node)
{
	int ret = advance(p);

	if (ret)
		return ret;
	if (p->token.kind != FILTER_TOK_IN && !takes_set(&p->token))
		return unexpected(p, "'in', '~' or 'under'");
	return put_not_above(p, node);
}

static int parse_test(struct parser *p, struct filter_node *node)
{
	struct filter_test *test;
	int ret;

	if (p->token.kind != FILTER_TOK_WORD && !filter_path__starts(&p->token)) {
		unexpected(p, "a field");
		return filter_error__hint(p->err, "'--filter help' lists the fields");
	}
	if (p->filter->nr_tests++ == FILTER_MAX_TESTS) {
		filter_error__set(p->err, &p->token.span, "too many tests: the limit is %d",
				  FILTER_MAX_TESTS);
		return filter_error__hint(p->err, "a set, 'FIELD in {...}', counts as one");
	}

	test = filter_arena__alloc(&p->filter->arena, 1, sizeof(*test));
	if (!test)
		return filter_error__no_memory(p->err);
	ret = parse_field(p, test);
	if (ret)
		return ret;

	*p->last_test = test;
	p->last_test = &test->next;
	node->kind = FILTER_NODE_TEST;
	node->test = test;
	node->uses_records = filter_type__is_string(test->field->type) ||
			     test->field->type == FILTER_TYPE_ELAPSED;

	ret = p->token.kind == FILTER_TOK_NOT ? parse_negation(p, node) : 0;
	if (ret)
		return ret;
	ret = parse_comparison(p, test);
	if (ret)
		return ret;
	/* Beside NULL, a 'char *' is no string. */
	if (test->path && !test->path->cast && !test->path->as_string && test->nr_values == 1 &&
	    test->op != FILTER_OP_GLOB && filter_value__is_null(test->values))
		return filter_test__take_address(test, &p->filter->arena, p->err);
	return filter_test__finish(test, p->err);
}

/* Move @child, or its children if it is a list of the same kind, to the end of @parent's. */
static int adopt(struct parser *p, struct filter_node *parent, struct filter_node ***end,
		 const struct filter_node *child)
{
	if (child->kind == parent->kind && child->kind != FILTER_NODE_NOT) {
		**end = child->children;
	} else {
		**end = filter_arena__alloc(&p->filter->arena, 1, sizeof(*child));
		if (!**end)
			return filter_error__no_memory(p->err);
		***end = *child;
	}
	while (**end)
		*end = &(**end)->next;
	parent->uses_records |= child->uses_records;
	return 0;
}

static int descend(struct parser *p, int *depth)
{
	if (++*depth > FILTER_MAX_DEPTH)
		return filter_error__set(p->err, &p->token.span,
					 "nesting is too deep: the limit is %d", FILTER_MAX_DEPTH);
	return advance(p);
}

static int parse_list(struct parser *p, int level, struct filter_node *node);

/* The "!= 0" or "== 0" that C puts after "(flags & 4)". */
static int parse_zero(struct parser *p, struct filter_node *node)
{
	enum filter_op op = p->token.op;
	int ret = advance(p);

	if (ret)
		return ret;
	if ((op != FILTER_OP_EQ && op != FILTER_OP_NE) || p->token.span.len != 1 ||
	    p->token.span.text[p->token.span.start] != '0') {
		filter_error__set(p->err, &p->token.span, "'&' is only true or false");
		return filter_error__hint(p->err, "compare it with == 0 or != 0, or test each bit");
	}
	ret = op == FILTER_OP_EQ ? put_not_above(p, node) : 0;
	return ret ?: advance(p);
}

static int parse_brackets(struct parser *p, struct filter_node *node)
{
	int ret = descend(p, &p->parens);

	if (ret)
		return ret;
	ret = parse_list(p, 0, node);
	p->parens--;
	ret = ret ?: consume(p, FILTER_TOK_CLOSE, "'&&', '||' or ')'");
	if (!ret && node->test && node->test->op == FILTER_OP_BITS &&
	    p->token.kind == FILTER_TOK_OP)
		ret = parse_zero(p, node);
	return ret;
}

static int parse_not(struct parser *p, struct filter_node *node)
{
	struct filter_node child = {}, **end = &node->children;
	int ret;

	if (p->token.kind == FILTER_TOK_OPEN && !filter_path__starts(&p->token))
		return parse_brackets(p, node);
	if (p->token.kind != FILTER_TOK_NOT)
		return parse_test(p, node);

	node->kind = FILTER_NODE_NOT;
	ret = descend(p, &p->nots);
	if (ret)
		return ret;
	ret = parse_not(p, &child);
	p->nots--;
	return ret ?: adopt(p, node, &end, &child);
}

/* @level is an index into lists[]. A list of one term is just that term. */
static int parse_list(struct parser *p, int level, struct filter_node *node)
{
	struct filter_node child, **end = &node->children;
	int ret;

	if (level == FILTER_ARRAY_SIZE(lists))
		return parse_not(p, node);

	ret = parse_list(p, level + 1, node);
	if (ret || p->token.kind != lists[level].separator)
		return ret;

	child = *node;
	*node = (struct filter_node) { .kind = lists[level].kind };
	ret = adopt(p, node, &end, &child);
	while (!ret && p->token.kind == lists[level].separator) {
		memset(&child, 0, sizeof(child));
		ret = advance(p);
		if (!ret)
			ret = parse_list(p, level + 1, &child);
		if (!ret)
			ret = adopt(p, node, &end, &child);
	}
	return ret;
}

static void mark_negated(const struct filter_node *node, bool negated)
{
	const struct filter_node *child;

	if (node->test)
		node->test->negated = negated;
	filter_node__for_each_child(node, child)
		mark_negated(child, negated != (node->kind == FILTER_NODE_NOT));
}

int filter__parse(struct filter *filter, const char *text,
		  const struct filter_field * const *fields, struct filter_error *err)
{
	struct parser p = {
		.filter = filter, .fields = fields, .last_test = &filter->tests, .err = err,
	};
	struct filter_node node = {}, **end = &filter->root.children;
	size_t len = strnlen(text, FILTER_MAX_TEXT + 1);
	int ret;

	filter->text_len += len;
	if (filter->text_len > FILTER_MAX_TEXT)
		return filter_error__set(err, NULL, "the text is too long: the limit is %d KiB",
					 FILTER_MAX_TEXT / 1024);
	p.token.span.text = filter_arena__strndup(&filter->arena, text, len);
	if (!p.token.span.text)
		return filter_error__no_memory(err);

	while (*p.last_test)
		p.last_test = &(*p.last_test)->next;
	while (*end)
		end = &(*end)->next;

	if (advance(&p))
		return -EINVAL;
	if (p.token.kind == FILTER_TOK_END) {
		filter_error__set(err, NULL, "the expression is empty");
		return filter_error__hint(err, "'--filter help' lists the fields");
	}

	ret = parse_list(&p, 0, &node);
	if (ret)
		return ret;
	if (p.token.kind != FILTER_TOK_END)
		return unexpected(&p, "an operator, '&&', '||' or ','");
	mark_negated(&node, false);
	return adopt(&p, &filter->root, &end, &node);
}

void filter__release(struct filter *filter)
{
	filter_arena__release(&filter->arena);
	memset(filter, 0, sizeof(*filter));
}
