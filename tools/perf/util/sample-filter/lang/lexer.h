/* SPDX-License-Identifier: GPL-2.0 */
/* Text to tokens. What a word is depends on the field, so the parser says what it expects. */
#ifndef __PERF_FILTER_LEXER_H
#define __PERF_FILTER_LEXER_H

#include "filter.h"

enum filter_token_kind {
	FILTER_TOK_END,
	FILTER_TOK_WORD,
	FILTER_TOK_QUOTED,
	FILTER_TOK_OP,
	FILTER_TOK_AND,
	FILTER_TOK_OR,
	FILTER_TOK_NOT,
	FILTER_TOK_IN,
	FILTER_TOK_COMMA,
	FILTER_TOK_DOTS,
	FILTER_TOK_OPEN,
	FILTER_TOK_CLOSE,
	FILTER_TOK_OPEN_SET,
	FILTER_TOK_CLOSE_SET,
	FILTER_TOK_OPEN_INDEX,
	FILTER_TOK_CLOSE_INDEX,
};

struct filter_token {
	enum filter_token_kind kind;
	enum filter_op op;		/* of FILTER_TOK_OP */
	struct filter_span span;	/* with the quotes, if any */
};

enum filter_expect {
	FILTER_EXPECT_SYNTAX,	/* a field, a keyword or punctuation */
	FILTER_EXPECT_NUMBER,	/* also a constant or a user; a unit after a space is part of it */
	FILTER_EXPECT_STRING,	/* a bare one runs to the next space, comma, bracket, & or | */
	FILTER_EXPECT_ANY,	/* a number if it starts as one, else a string */
};

/* Replace @token with the one after it. Start with an empty span at the start of the text. */
int filter_token__next(struct filter_token *token, enum filter_expect expect,
		       struct filter_error *err);

/* Make a word such as a.c:10 take in the " .. 20" after it, however that is spaced. */
void filter_token__extend_over_range(struct filter_token *token);

/* The text of a word, or what is between the quotes; NULL without memory. */
char *filter_token__text(const struct filter_token *token, struct filter_arena *arena);

#endif /* __PERF_FILTER_LEXER_H */
