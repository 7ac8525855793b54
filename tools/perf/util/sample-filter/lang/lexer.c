// SPDX-License-Identifier: GPL-2.0
#include "bits.h"
#include "lexer.h"
#include "numbers.h"
#include "chars.h"

struct spelling {
	const char *text;
	enum filter_token_kind kind;
	enum filter_op op;
};

#define TOKEN(_text, _kind)	{ .text = _text, .kind = FILTER_TOK_##_kind }
#define OP(_text, _op)		{ .text = _text, .kind = FILTER_TOK_OP, .op = FILTER_OP_##_op }

/* The first match wins, so "<=" comes before "<". */
static const struct spelling punctuation[] = {
	TOKEN("&&", AND), TOKEN("||", OR), TOKEN("..", DOTS),
	OP("==", EQ), OP("!=", NE), OP("<=", LE), OP(">=", GE),
	OP("=", EQ), OP("<", LT), OP(">", GT), OP("&", BITS), OP("~", GLOB),
	TOKEN("!", NOT), TOKEN(",", COMMA), TOKEN("(", OPEN), TOKEN(")", CLOSE),
	TOKEN("{", OPEN_SET), TOKEN("}", CLOSE_SET),
	TOKEN("[", OPEN_INDEX), TOKEN("]", CLOSE_INDEX),
};

static const struct spelling keywords[] = {
	TOKEN("and", AND), TOKEN("or", OR), TOKEN("not", NOT), TOKEN("in", IN),
	OP("under", UNDER),
};

/* What web pages and word processors substitute for plain characters. */
static const struct look_alike {
	const char *utf8;
	const char *name;
	const char *plain;
} look_alikes[] = {
	{ "\xc2\xa0", "U+00A0 no-break space", "a plain space" },
	{ "\xc2\xab", "U+00AB left angle quotation mark", "a plain \"" },
	{ "\xc2\xb4", "U+00B4 acute accent", "a plain '" },
	{ "\xc2\xb5", "U+00B5 micro sign", "'u'" },
	{ "\xc2\xbb", "U+00BB right angle quotation mark", "a plain \"" },
	{ "\xe2\x80\x8b", "U+200B zero width space", "nothing" },
	{ "\xe2\x80\x90", "U+2010 hyphen", "a plain -" },
	{ "\xe2\x80\x91", "U+2011 non-breaking hyphen", "a plain -" },
	{ "\xe2\x80\x92", "U+2012 figure dash", "a plain -" },
	{ "\xe2\x80\x93", "U+2013 en dash", "a plain -, or '..' for a range," },
	{ "\xe2\x80\x94", "U+2014 em dash", "a plain -, or '..' for a range," },
	{ "\xe2\x80\x98", "U+2018 left single quotation mark", "a plain '" },
	{ "\xe2\x80\x99", "U+2019 right single quotation mark", "a plain '" },
	{ "\xe2\x80\x9a", "U+201A low single quotation mark", "a plain '" },
	{ "\xe2\x80\x9c", "U+201C left double quotation mark", "a plain \"" },
	{ "\xe2\x80\x9d", "U+201D right double quotation mark", "a plain \"" },
	{ "\xe2\x80\x9e", "U+201E low double quotation mark", "a plain \"" },
	{ "\xe2\x80\xa6", "U+2026 ellipsis", "'..'" },
	{ "\xe2\x88\x92", "U+2212 minus sign", "a plain -" },
	{ "\xe2\x89\xa0", "U+2260 not equal to", "'!='" },
	{ "\xe2\x89\xa4", "U+2264 less than or equal to", "'<='" },
	{ "\xe2\x89\xa5", "U+2265 greater than or equal to", "'>='" },
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const struct look_alike *find_look_alike(const char *at)
{
	for (int i = 0; (*at & 0x80) && i < FILTER_ARRAY_SIZE(look_alikes); i++) {
		if (starts_with(at, look_alikes[i].utf8))
			return &look_alikes[i];
	}
	return NULL;
}

static int bad_character(const char *text, const char *at, struct filter_error *err)
{
	const struct look_alike *alike = find_look_alike(at);
	struct filter_span span = { text, at - text, 1 };

	while (span.len < 4 && filter_is_utf8_tail(at[span.len]))
		span.len++;

	if (alike) {
		filter_error__set(err, &span, "typographic character %s (%s)", alike->utf8,
				  alike->name);
		return filter_error__hint(err, "type %s in its place", alike->plain);
	}
	if (filter_is_control(*at) || ((*at & 0x80) && span.len == 1))
		return filter_error__set(err, &span, "unexpected byte 0x%02x", *at & 0xff);

	filter_error__set(err, &span, "unexpected character '%s'", FILTER_QUOTE(&span));
	return filter_error__hint(err, "%s", *at == '|' ? "did you mean '||'?" : "");
}

static bool is_escape(const char *at, char quote)
{
	return at[0] == '\\' && (at[1] == quote || at[1] == '\\');
}

static int scan_quoted(struct filter_token *token, struct filter_error *err)
{
	const char *start = token->span.text + token->span.start, *end = start + 1;

	while (*end && *end != *start)
		end += is_escape(end, *start) ? 2 : 1;

	token->kind = FILTER_TOK_QUOTED;
	token->span.len = end - start + !!*end;
	if (*end)
		return 0;

	for (end = start; *end; end++) {
		if (find_look_alike(end))
			return bad_character(token->span.text, end, err);
	}
	filter_error__set(err, &token->span, "the string has no end");
	return filter_error__hint(err, "close it with %c", *start);
}

static const char *skip_word(const char *at, enum filter_expect expect)
{
	/* A dash is a minus, or part of a name such as www-data. */
	while (filter_is_letter(*at) || filter_is_digit(*at) || *at == '_' ||
	       (*at == '.' && at[1] != '.') || (*at == '-' && expect == FILTER_EXPECT_NUMBER))
		at++;
	return at;
}

static const char *skip_bare_string(const char *at)
{
	while (!filter_is_control(*at) && !strchr(" ,(){}&|\"'", *at) && !find_look_alike(at))
		at++;
	return at;
}

/* Extend a number that ends at @end over a unit after a space, as in "100 us". */
static const char *skip_unit(const char *end)
{
	const char *unit = filter_skip_space(end);
	const char *unit_end = skip_word(unit, FILTER_EXPECT_SYNTAX);

	return filter_unit__exists(unit, unit_end - unit) ? unit_end : end;
}

/* The keyword from @start to @end, or if they are equal, the punctuation at @start. */
static const struct spelling *find_spelling(const char *start, const char *end)
{
	for (int i = 0; end > start && i < FILTER_ARRAY_SIZE(keywords); i++) {
		if (filter_is_word(start, end - start, keywords[i].text))
			return &keywords[i];
	}
	for (int i = 0; end == start && i < FILTER_ARRAY_SIZE(punctuation); i++) {
		if (starts_with(start, punctuation[i].text))
			return &punctuation[i];
	}
	return NULL;
}

int filter_token__next(struct filter_token *token, enum filter_expect expect,
		       struct filter_error *err)
{
	struct filter_span *span = &token->span;
	const char *start = filter_skip_space(span->text + span->start + span->len), *end;
	const struct spelling *spelling = NULL;

	span->start = start - span->text;
	span->len = 0;
	token->kind = FILTER_TOK_END;
	if (!*start)
		return 0;
	if (*start == '"' || *start == '\'')
		return scan_quoted(token, err);

	if (expect == FILTER_EXPECT_ANY)
		expect = filter_number__starts(start) ? FILTER_EXPECT_NUMBER : FILTER_EXPECT_STRING;
	if (expect == FILTER_EXPECT_STRING && !strchr("=<>~", *start))
		end = skip_bare_string(start);
	else
		end = skip_word(start, expect);
	if (find_look_alike(end))
		return bad_character(span->text, end, err);
	if (expect == FILTER_EXPECT_NUMBER && filter_is_digit(*start))
		end = skip_unit(end);

	if (end == start || expect == FILTER_EXPECT_SYNTAX)
		spelling = find_spelling(start, end);
	if (spelling) {
		token->kind = spelling->kind;
		token->op = spelling->op;
		span->len = strlen(spelling->text);
		return 0;
	}

	token->kind = FILTER_TOK_WORD;
	span->len = end - start;
	return span->len ? 0 : bad_character(span->text, start, err);
}

void filter_token__extend_over_range(struct filter_token *token)
{
	const char *start = token->span.text + token->span.start, *at = start + token->span.len;

	if (token->kind != FILTER_TOK_WORD)
		return;
	if (starts_with(filter_skip_space(at), ".."))
		at = filter_skip_space(at) + 2;
	else if (token->span.len < 2 || !starts_with(at - 2, ".."))
		return;
	token->span.len = skip_word(filter_skip_space(at), FILTER_EXPECT_SYNTAX) - start;
}

/* As in a shell, a '#' inside a word or a string is no comment: Ruby has Class#method. */
void filter_text__remove_comments(char *text)
{
	char quote = '\0';

	if (starts_with(text, "\xef\xbb\xbf"))
		memset(text, ' ', 3);

	for (char *at = text; *at; at++) {
		if (quote && is_escape(at, quote))
			at++;
		else if (quote)
			quote = *at == quote ? '\0' : quote;
		else if (*at == '"' || *at == '\'')
			quote = *at;
		else if (*at == '#' && (at == text || filter_is_space(at[-1]) ||
					strchr(",(){}\"'", at[-1])))
			memset(at, ' ', strcspn(at, "\n"));
	}
}

char *filter_token__text(const struct filter_token *token, struct filter_arena *arena)
{
	const char *from = token->span.text + token->span.start;
	char *text = filter_arena__strndup(arena, from, token->span.len), *to = text;
	char quote = *from;

	if (!text || token->kind != FILTER_TOK_QUOTED)
		return text;

	for (from++; *from != quote; from++) {
		from += is_escape(from, quote);
		*to++ = *from;
	}
	*to = '\0';
	return text;
}
