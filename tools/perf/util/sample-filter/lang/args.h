/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arguments of a probe and the fields of a tracepoint: args.NAME, argN and retval.
 *
 * Unlike the fields of fields.h they have no table. A test holds a path, and each event
 * lists the arguments that it has, with their types. The two meet by name: a probe records
 * req->len in a field "req__len", so a path means the same while recording and on a file.
 */
#ifndef __PERF_FILTER_ARGS_H
#define __PERF_FILTER_ARGS_H

#include <stdbool.h>
#include <stdint.h>

#include "error.h"

/* The kernel's limit on the name of a probe's field, with the NUL. */
#define FILTER_ARG_NAME_SIZE	33
/* How much of a string is looked at. The kernel records no more. */
#define FILTER_MAX_STRING	4095

/* A probe bounds a string by the size of its array, up to this one. */
#define FILTER_MAX_BOUND	64

/* ".member", "->member" or "[index]" */
struct filter_path_step {
	enum { FILTER_STEP_DOT, FILTER_STEP_ARROW, FILTER_STEP_INDEX } kind;
	const char *member;
	long index;
	struct filter_span span;	/* of the member, or of the brackets */
};

enum filter_path_root {
	FILTER_PATH_NAME,	/* args.NAME, or NAME alone */
	FILTER_PATH_POSITION,	/* argN */
	FILTER_PATH_RETVAL,
};

struct filter_path {
	enum filter_path_root root;
	const char *variable;		/* the NAME; or "argN" or "retval" */
	int position;			/* the N */
	struct filter_span span;	/* of @variable */
	struct filter_path_step *steps;
	int nr_steps;

	char cast;		/* 's', 'u' or 'x', as in ":s32"; or 0 */
	int cast_bits;
	bool as_string;		/* str(...) */
	bool user;		/* "@user": its pointers lead to user memory */
	bool bare;		/* NAME without "args." */

	/* The field that holds it, and the one that would without the cast or str(). */
	char field[FILTER_ARG_NAME_SIZE], plain_field[FILTER_ARG_NAME_SIZE];
	/*
	 * With a string, a probe records the size of its array, which need not hold a NUL; or a
	 * uprobe its address, which tells one that was too long to record from a NULL one.
	 */
	char bound_field[FILTER_ARG_NAME_SIZE], address_field[FILTER_ARG_NAME_SIZE];
	/*
	 * For each step, the field for the path up to it, that step left out. The kernel
	 * does not record that a read failed, so a probe also records the pointers that it
	 * follows, under these names. Behind a NULL one, a value is missing.
	 */
	char (*pointer_fields)[FILTER_ARG_NAME_SIZE];
};

/* A format has no enums, so a probe records each constant that a test names in this field. */
void filter_constant__field(const char *constant, char field[FILTER_ARG_NAME_SIZE]);

/* What str() adds to the name of a field. A cast adds "_s32" and so on. */
#define FILTER_STRING_SUFFIX		"_str"
/* A format has no signed bitfields. One of N bits is recorded unsigned, with "_sN" on its name. */
#define FILTER_SIGNED_BITS_SUFFIX	"_s%d"

enum filter_arg_kind {
	FILTER_ARG_NUMBER,
	FILTER_ARG_STRING,
	FILTER_ARG_OTHER,	/* an array or a structure, which cannot be compared */
};

/* Where in a raw record a value is. */
enum filter_arg_place {
	FILTER_ARG_NOWHERE,	/* only a program on the probe can get it */
	FILTER_ARG_INLINE,
	FILTER_ARG_DATA_LOC,	/* a word with its length and its offset in the record */
	FILTER_ARG_REL_LOC,	/* the same, with the offset from the end of that word */
};

/* How the kernel's own filter sees it. */
enum filter_arg_ftrace {
	FILTER_ARG_NOT_FTRACE,
	FILTER_ARG_SAME_TYPE,
	FILTER_ARG_WIDER_TYPE,	/* as an unsigned word, whose low bits it is */
};

/* Who may have cut a string short on its way into a record. */
enum filter_arg_cutter {
	FILTER_ARG_WHOLE,
	FILTER_ARG_CUT_BY_PROBE,
	FILTER_ARG_CUT_BY_SYSCALL,
};

struct prologue_expr;

/* One argument of one event. A list of them ends with a NULL name. */
struct filter_arg {
	const char *name;		/* of its field */
	enum filter_arg_kind kind;
	int bits;			/* of a number */
	bool is_signed;

	enum filter_arg_place place;
	int offset, size;
	int element_size;		/* of an array of numbers or characters; else 0 */
	enum filter_arg_ftrace ftrace;
	enum filter_arg_cutter cutter;

	/* While recording a probe */
	const struct prologue_expr *expr;	/* the number, widened to 64 bits; or the address */
	bool user;			/* the string is in user memory, even for a kprobe */
	int bound;			/* the size of the string's array, or 0 */
	bool is_constant;		/* it has no @expr, and is always @constant */
	int64_t constant;
};

#endif /* __PERF_FILTER_ARGS_H */
