/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample filter language, from text to a tree of typed tests.
 *
 *	filter__parse()		text to tree			parser.c, typecheck.c
 *	filter__check()		does it suit these events?	check-events.c
 * and then one of
 *	filter_node__eval()	a verdict on one sample		eval.h
 *	filter_plan__lower()	simple steps, for the kernel	../plan/, then ../backend/
 */
#ifndef __PERF_FILTER_H
#define __PERF_FILTER_H

#include <stdio.h>

#include "arena.h"
#include "args.h"
#include "fields.h"

#define FILTER_MAX_TESTS	4096
#define FILTER_MAX_DEPTH	64
#define FILTER_MAX_TEXT		(64 * 1024)

struct filter_area;
struct filter_long_glob;
struct pt_reg;

enum filter_op {
	FILTER_OP_TRUE,		/* the field alone: not zero */
	FILTER_OP_EQ,
	FILTER_OP_NE,
	FILTER_OP_LT,
	FILTER_OP_LE,
	FILTER_OP_GT,
	FILTER_OP_GE,
	FILTER_OP_BITS,		/* & */
	FILTER_OP_SET,		/* in { ... } */
	FILTER_OP_RANGE,	/* in a .. b */
	FILTER_OP_GLOB,		/* ~ */
	FILTER_OP_UNDER,	/* that cgroup, or any below it */
};

/* A name, or after '~' a glob. */
struct filter_pattern {
	const char *text;
	const struct filter_long_glob *glob;	/* @text, compiled; NULL for a name */
};

struct filter_value {
	struct filter_span span;
	uint64_t number;	/* ../names/ sets it for a user, group or cgroup, while recording */
	const struct filter_constant *constant;	/* if it was given as one */
	const char *string;	/* of a string field; or the name of a user or group */
	const struct filter_long_glob *glob;	/* after '~': that string, compiled */

	/* The string, read as FILE:SYMBOL if it can be. For a dso, @file is all of it. */
	struct filter_pattern file, symbol;
	/* Set by ../names/: the real paths that @file stands for on this machine. */
	struct filter_pattern *paths;
	int nr_paths;

	/* For a srcfile or srcline */
	struct filter_pattern source_file;
	int first_line, last_line;

	/* For an argument, whose type only the events tell */
	bool quoted;		/* @string cannot be the name of a constant */
	bool negative;		/* @number is in two's complement */
	char constant_field[FILTER_ARG_NAME_SIZE];	/* of a bare word */

	bool warned;		/* of a near miss that only the recording shows */
};

/* As in 'a'. An argument that is a number takes it for one. */
static inline bool filter_value__is_character(const struct filter_value *value)
{
	return value->quoted && value->span.text[value->span.start] == '\'' && value->string &&
	       value->string[0] && !value->string[1];
}

struct filter_test {
	struct filter_test *next;	/* in the whole filter */
	struct filter_span span;	/* of the field */
	const struct filter_field *field;
	uint32_t offset;		/* in the raw record */
	const struct filter_path *path;	/* of an argument, else NULL */
	const char *nearest_field;	/* for a bare path: a field that is like it */
	const char *reg_name;
	const struct pt_reg *reg;	/* set by filter__check() */

	enum filter_op op;
	struct filter_value *values;
	int nr_values;
	bool needs_clock;	/* a period that is given in units of time */
	bool sorted;		/* a set of plain numbers, in rising order */
	unsigned int levels;	/* for mem_lvl: the levels that pass, with '!=' taken as '==' */

	/* For a location, or a cgroup by its path; set by ../names/. */
	int slot;			/* its number in the resolver */
	struct filter_area *areas;	/* what the kernel stage is told: see ../plan/plan.h */
	int nr_areas;

	bool negated;		/* it lies under an odd number of NOTs */
	bool saw_cut;		/* it has let a sample pass whose string was too short to tell */
	bool outcomes[2];	/* the evaluator has found it false, and true */
};

/* Does a test on an argument have the operator and the values for one of that @kind? */
static inline bool filter_test__suits_kind(const struct filter_test *test,
					   enum filter_arg_kind kind)
{
	if (kind != FILTER_ARG_STRING)
		return kind == FILTER_ARG_NUMBER && test->op != FILTER_OP_GLOB &&
		       !test->path->as_string;

	for (int i = 0; i < test->nr_values; i++) {
		if (!test->values[i].string)
			return false;
	}
	return test->op == FILTER_OP_EQ || test->op == FILTER_OP_NE || test->op == FILTER_OP_SET ||
	       test->op == FILTER_OP_GLOB;
}

/* While recording, any other test on a cgroup is one on its id. */
static inline bool filter_test__needs_cgroup_path(const struct filter_test *test)
{
	return test->field->type == FILTER_TYPE_CGROUP &&
	       (test->op == FILTER_OP_GLOB || test->op == FILTER_OP_UNDER);
}

enum filter_node_kind {
	FILTER_NODE_AND,
	FILTER_NODE_OR,
	FILTER_NODE_NOT,
	FILTER_NODE_TEST,
};

struct filter_node {
	enum filter_node_kind kind;
	struct filter_node *children;
	struct filter_node *next;	/* sibling */
	struct filter_test *test;
	bool uses_records;		/* a test at or below it depends on other records */
};

/* All zeros is a filter that keeps everything. */
struct filter {
	struct filter_node root;	/* an AND, none of whose children is one */
	struct filter_test *tests;	/* in the order of the text */
	int nr_tests;
	size_t text_len;
	bool bare_args;			/* set first: an unknown field may be an argument */
	struct filter_arena arena;
};

#define filter__for_each_test(filter, test) \
	for ((test) = (filter)->tests; (test); (test) = (test)->next)

static inline bool filter__tests_type(const struct filter *filter, enum filter_type type)
{
	const struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (test->field->type == type)
			return true;
	}
	return false;
}

#define filter_test__for_each_value(test, value) \
	for ((value) = (test)->values; (value) - (test)->values < (test)->nr_values; (value)++)

#define filter_node__for_each_child(node, child) \
	for ((child) = (node)->children; (child); (child) = (child)->next)

/*
 * AND the expression in @text to @filter, which keeps a copy of it. @fields are the
 * tables of fields, ending with NULL. Returns 0, or -EINVAL or -ENOMEM with @err set;
 * after an error the filter can only be released.
 */
int filter__parse(struct filter *filter, const char *text,
		  const struct filter_field * const *fields, struct filter_error *err);
void filter__release(struct filter *filter);
/* Blank out the comments in the @text of a file, and a byte order mark. */
void filter_text__remove_comments(char *text);

/* Where a filter is to be used. */
struct filter_setting {
	const struct filter_event *events;
	int nr_events;
	unsigned int e_machine;	/* whose registers reg.NAME means */
	bool live;		/* recording: what an event does not sample can be turned on */
};

/*
 * Refuse a field that none of the events has, and look up the registers. This
 * comes before evaluating or lowering, and may be repeated for other events.
 */
int filter__check(struct filter *filter, const struct filter_setting *setting,
		  struct filter_error *err);

/* The expression as it was understood, on one line. It parses to the same meaning. */
void filter_node__print(const struct filter_node *node, FILE *out);
/* What '--filter help' says. */
void filter__print_help(FILE *out, const struct filter_field * const *fields,
			unsigned int e_machine);

#endif /* __PERF_FILTER_H */
