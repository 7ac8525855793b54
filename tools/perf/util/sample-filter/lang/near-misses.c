// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "arg-values.h"
#include "match.h"
#include "near-misses.h"

#define MAX_WARNINGS	4

/* A quoted name ends with its quote. */
static bool ends_with_semicolon(const struct filter_value *value, struct filter_error *err)
{
	struct filter_span last = { value->span.text, value->span.start + value->span.len - 1, 1 };

	if (last.text[last.start] != ';')
		return false;
	filter_error__set(err, &last, "the ';' is taken as a part of the name");
	filter_error__hint(err, "leave it out, or quote the name if it has one");
	return true;
}

/* Outside a set, only a star at either end looks like a wildcard: there is also JS:*fib. */
static bool has_literal_star(const struct filter_test *test, const struct filter_value *value,
			     struct filter_error *err)
{
	const char *name = value->symbol.text ?: value->source_file.text ?: value->string;
	const char *star = strchr(name, '*');

	if (!star || test->op == FILTER_OP_GLOB || test->field->type == FILTER_TYPE_DATA_TYPE ||
	    strstr(name, "operator*"))
		return false;
	if (test->op != FILTER_OP_SET && star != value->string && star != value->source_file.text &&
	    strrchr(name, '*')[1])
		return false;

	filter_error__set(err, &value->span, "a '*' is a wildcard only after '~'");
	filter_error__hint(err, "write '%s ~ %s'", test->field->name,
			   test->op == FILTER_OP_SET ? "{...}" : "...");
	return true;
}

static bool names_no_event(const struct filter_test *test, const struct filter_value *value,
			   const struct filter_setting *setting, struct filter_error *err)
{
	if (test->field->type != FILTER_TYPE_EVENT)
		return false;
	for (int i = 0; i < setting->nr_events; i++) {
		if (filter_value__match_event(value, setting->events[i].name))
			return false;
	}

	filter_error__set(err, &value->span, "none of the events has that name");
	for (int i = 0; i < setting->nr_events; i++)
		filter_error__hint(err, "%s%s", i ? ", " : "the filter applies to ",
				   setting->events[i].name ?: "?");
	return true;
}

/* The kernel's own filter would take 'pid' for the field of the tracepoint. */
static bool hides_arg(const struct filter_test *test, const struct filter_setting *setting,
		      struct filter_error *err)
{
	const char *name = test->field->name;

	for (int i = 0; !test->path && i < setting->nr_events; i++) {
		if (!filter_event__find_arg(&setting->events[i], name))
			continue;
		filter_error__set(err, &test->span, "'%s' is perf's own field here: %s", name,
				  test->field->help);
		filter_error__hint(err, "for the field of %.128s, write args.%s",
				   setting->events[i].name ?: "the event", name);
		return true;
	}
	return false;
}

static bool is_mistyped(const struct filter_test *test, const struct filter_setting *setting,
			struct filter_error *err)
{
	for (int i = 0; test->path && i < setting->nr_events; i++) {
		if (filter_test__check_arg_type(test, &setting->events[i], err) != -EINVAL)
			continue;
		*err->hint = '\0';
		filter_error__hint(err, "that is so in %.128s, though not in all events",
				   setting->events[i].name ?: "one");
		return true;
	}
	return false;
}

void filter__warn_of_args(const struct filter *filter, const struct filter_setting *setting,
			  FILE *out)
{
	const struct filter_test *test;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		if (hides_arg(test, setting, &err) || is_mistyped(test, setting, &err)) {
			filter_error__warn(&err, out);
			return;
		}
	}
}

void filter__warn_of_events(const struct filter *filter, const struct filter_setting *setting,
			    FILE *out)
{
	const struct filter_value *value;
	const struct filter_test *test;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		filter_test__for_each_value(test, value) {
			if (names_no_event(test, value, setting, &err)) {
				filter_error__warn(&err, out);
				return;
			}
		}
	}
}

void filter__warn_of_names(const struct filter *filter, FILE *out)
{
	const struct filter_value *value;
	const struct filter_test *test;
	int left = MAX_WARNINGS;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		filter_test__for_each_value(test, value) {
			if (!left || !(filter_type__is_string(test->field->type) ||
				       (test->path && value->string)))
				break;
			if (ends_with_semicolon(value, &err) ||
			    has_literal_star(test, value, &err)) {
				filter_error__warn(&err, out);
				left--;
				break;
			}
		}
	}
}

void filter__warn_of_cuts(const struct filter *filter, FILE *out)
{
	const struct filter_test *test;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		if (!test->saw_cut)
			continue;
		filter_error__set(&err, &test->span,
				  "the kernel has recorded too little of some strings to test them");
		filter_error__hint(&err, "so this test has dropped none of those samples");
		filter_error__warn(&err, out);
		return;
	}
}

void filter__warn_of_times(const struct filter *filter, uint64_t began, FILE *out)
{
	const struct filter_test *test;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		const struct filter_value *last;

		if (test->field->type != FILTER_TYPE_TIME || !test->nr_values ||
		    test->op == FILTER_OP_BITS)
			continue;
		last = &test->values[test->nr_values - 1];
		if (!last->number || last->number >= began)
			continue;

		filter_error__set(&err, &last->span,
				  "that time lies before the recording, which began at %.6fs",
				  began / 1e9);
		filter_error__hint(&err, "for the time since then, use 'elapsed'");
		filter_error__warn(&err, out);
		return;
	}
}

void filter__warn_of_child(struct filter *filter, const char *path, FILE *out)
{
	struct filter_value *value;
	struct filter_test *test;
	struct filter_error err;

	filter__for_each_test(filter, test) {
		if (test->field->type != FILTER_TYPE_CGROUP ||
		    filter_test__needs_cgroup_path(test) || filter_test__match_cgroup(test, path))
			continue;

		filter_test__for_each_value(test, value) {
			if (value->warned || !filter_cgroup__is_under(path, value->string))
				continue;
			value->warned = true;
			filter_error__set(&err, &value->span,
					  "this is one cgroup, without those below it, such as %.128s",
					  path);
			filter_error__hint(&err, "for all of them, write 'cgroup under'");
			filter_error__warn(&err, out);
		}
	}
}
