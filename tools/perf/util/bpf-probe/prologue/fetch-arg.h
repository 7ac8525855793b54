/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's fetch arguments, such as "+8(%di):s32" (Documentation/trace/kprobetrace.rst).
 *
 * Users may write an argument this way, and it is how the kernel is told to
 * put the same value in the sample.
 */
#ifndef __PERF_BPF_PROLOGUE_FETCH_ARG_H
#define __PERF_BPF_PROLOGUE_FETCH_ARG_H

#include <stddef.h>

#include "expr.h"

/* The kernel's limit on the text of one, and its terminator. */
#define FETCH_ARG_SIZE 64

/* How a value is shown in a sample. */
enum fetch_style {
	FETCH_HEX,
	FETCH_UNSIGNED,
	FETCH_SIGNED,
	FETCH_CHAR,
	FETCH_SYMBOL,
	FETCH_STRING,	/* for these two the value is the address of the text */
	FETCH_USTRING,
};

/* What follows the colon. */
struct fetch_type {
	enum fetch_style style;
	unsigned int bits;	/* 0 if it does not say, as in ":s" */
	unsigned int shift;	/* for a bitfield: its lowest bit, */
	unsigned int container;	/* and the bits that are read for it; else 0 */
};

static inline bool fetch_style__is_string(enum fetch_style style)
{
	return style == FETCH_STRING || style == FETCH_USTRING;
}

/**
 * struct fetch_site - one address that is probed
 * @target: the kind of probe
 * @file_offset: for a uprobe, where in its file it is
 * @symbol: sets @addr to the address of a symbol, or returns false; may be NULL
 * @priv: for @symbol
 */
struct fetch_site {
	struct prologue_target target;
	uint64_t file_offset;
	bool (*symbol)(void *priv, const char *name, struct prologue_expr *addr);
	void *priv;
};

/* These return NULL, or a sentence that says what is wrong. */
const char *fetch_type__parse(struct fetch_type *type, const char *text);
/* @text has no type; @type is all zeros for none. With @user every read is of user memory. */
const char *fetch_arg__parse(struct prologue_expr *e, const char *text,
			     const struct fetch_type *type, bool user,
			     const struct fetch_site *site);

/* Write the fetch argument for @e. Returns false if the kernel cannot compute it. */
bool fetch_arg__format(char text[FETCH_ARG_SIZE], const struct prologue_expr *e,
		       enum fetch_style style, const struct fetch_site *site);

#endif /* __PERF_BPF_PROLOGUE_FETCH_ARG_H */
