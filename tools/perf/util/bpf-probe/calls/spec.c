// SPDX-License-Identifier: GPL-2.0
/*
 * The event grammar cannot delimit these events: a path has slashes, as terms do, and a
 * C++ name has colons, commas and braces. So the end is found here, by counting brackets,
 * and the optional parts are then taken off from the right.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <api/fs/tracing_path.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/string2.h"
#include "spec.h"

/* As in parse-events.l */
#define MODIFIERS	"ukhpPGHSDIWebRX"
#define TERM_NAME	"abcdefghijklmnopqrstuvwxyz0123456789_-"

static const struct kind {
	const char *name, *short_name;
	bool uprobe, retprobe;
} kinds[] = {
	{ "uprobe",	"u",	true,	false },
	{ "uretprobe",	"ur",	true,	true },
	{ "kprobe",	"k",	false,	false },
	{ "kretprobe",	"kr",	false,	true },
};

char *span__strdup(const struct filter_span *span)
{
	return strndup(span__start(span), span->len);
}

static struct filter_span between(const struct call_spec *spec, const char *from, const char *to)
{
	return (struct filter_span){ spec->all.text, from - spec->all.text, to - from };
}

static bool starts_with_word(const char *str, const char *word)
{
	return strstarts(str, word) && str[strlen(word)] == ':';
}

static const struct kind *find_kind(const char *str)
{
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (starts_with_word(str, kind->name) || starts_with_word(str, kind->short_name))
			return kind;
	}
	return NULL;
}

/* Anyone can add a probe to a group called "uprobe". */
static bool is_tracepoint(const char *str)
{
	const char *colon = strchr(str, ':');
	char system[16], glob[NAME_MAX + 1];
	const struct dirent *entry;
	bool found = false;
	char *path;
	DIR *dir;

	scnprintf(system, sizeof(system), "%.*s", (int)(colon - str), str);
	scnprintf(glob, sizeof(glob), "%.*s", (int)strcspn(colon + 1, ":/,} "), colon + 1);
	path = get_events_file(system);
	dir = path ? opendir(path) : NULL;
	while (dir && !found && (entry = readdir(dir)))
		found = entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
			strglobmatch(entry->d_name, glob);
	if (dir)
		closedir(dir);
	put_events_file(path);
	return found;
}

bool call_spec__starts(const char *str)
{
	return find_kind(str) && !is_tracepoint(str);
}

static bool ends_event(const char *str)
{
	str = skip_spaces(str);
	return !*str || *str == ',' || *str == '}';
}

/* If the slash at @str opens terms, the one that closes them. "@src/lib/a.c" has none. */
static const char *end_of_terms(const char *str)
{
	const char *name = skip_spaces(str + 1), *end = strchr(name, '/'), *rest;

	if (!end || !strchr("=,/ ", name[strspn(name, TERM_NAME)]))
		return NULL;
	rest = end + 1 + (end[1] == ':');
	return ends_event(rest + strspn(rest, MODIFIERS)) ? end : NULL;
}

/* The length of the C++ operator whose sign is at @str, if the word "operator" ends there. */
static int operator_length(const char *start, const char *str)
{
	static const char * const signs[] = {
		"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">", ",", "/",
	};
	const char *word = str - strlen("operator");

	if (word < start || !strstarts(word, "operator") ||
	    (word > start && (isalnum(word[-1]) || word[-1] == '_')))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (strstarts(str, signs[i]))
			return strlen(signs[i]);
	}
	return 0;
}

/* Where the terms or the next event begin. Sets @unclosed to a bracket that has no match. */
static const char *end_of_place(const char *start, const char **unclosed)
{
	const char *str = start;
	int depth = 0;

	*unclosed = NULL;
	for (; *str; str++) {
		int operator = operator_length(start, str);

		if (operator) {
			str += operator - 1;
		} else if (*str == '"' && strchr(str + 1, '"')) {
			str = strchr(str + 1, '"');
		} else if (strstarts(str, "->")) {
			str++;
		} else if (strchr("<([{", *str)) {
			if (!depth++)
				*unclosed = str;
		} else if (depth && strchr(">)]}", *str)) {
			if (!--depth)
				*unclosed = NULL;
		} else if (!depth && (ends_event(str) || (*str == '/' && end_of_terms(str)))) {
			break;
		}
	}
	return str;
}

static void unquote(struct filter_span *span)
{
	if (span->len >= 2 && *span__start(span) == '"' && span__end(span)[-1] == '"') {
		span->start++;
		span->len -= 2;
	}
}

/* The first colon, unless only a later one ends the name of a file. */
static const char *end_of_file(const char *start)
{
	for (const char *colon = start; (colon = strchr(colon, ':')); colon++) {
		char path[PATH_MAX];
		struct stat st;

		scnprintf(path, sizeof(path), "%.*s", (int)(colon - start), start);
		if (!stat(path, &st) && S_ISREG(st.st_mode))
			return colon;
	}
	/* The colon of the next event is not ours. */
	start += strcspn(start, ":,}");
	return *start == ':' ? start : NULL;
}

/* The last @c in @span that is not half of a "::", or NULL. */
static const char *last_separator(const struct filter_span *span, char c)
{
	const char *start = span__start(span), *at = memrchr(start, c, span->len);

	return at && c == ':' && at > start && at[-1] == ':' ? NULL : at;
}

/* Whether all from @from to @to, which is something, is in @set. */
static bool made_of(const char *from, const char *to, const char *set)
{
	return from < to && from + strspn(from, set) >= to;
}

static bool is_module(const char *name, const char *end)
{
	char module[NAME_MAX + 1], path[PATH_MAX];

	scnprintf(module, sizeof(module), "%.*s", (int)(end - name), name);
	strreplace(module, '-', '_');
	scnprintf(path, sizeof(path), "%s/module/%s/initstate", sysfs__mountpoint(), module);
	return !access(path, F_OK);
}

/* In "kprobe:A:up", "up" is a function if A is a module, and else two modifiers. */
static void take_modifiers(struct call_spec *spec)
{
	const char *start = span__start(&spec->place), *end = span__end(&spec->place);
	const char *colon = last_separator(&spec->place, ':');

	if (!colon || !made_of(colon + 1, end, MODIFIERS) ||
	    (!spec->uprobe && is_module(start, colon)))
		return;
	spec->modifiers = between(spec, colon + 1, end);
	spec->place.len = colon - start;
}

static void take_module(struct call_spec *spec)
{
	const char *start = span__start(&spec->place), *end = span__end(&spec->place);
	const char *colon = memchr(start, ':', spec->place.len);

	if (!colon || colon[1] == ':' || isdigit(colon[1]))
		return;
	spec->object = between(spec, start, colon);
	spec->place = between(spec, colon + 1, end);
}

/* Take "+OFFSET" or ":LINE", as @sign says, off the end of the function. */
static int take_number(struct call_spec *spec, char sign, struct filter_error *err)
{
	const char *at = last_separator(&spec->function, sign);
	char *end;
	u64 value;

	if (!at || !isdigit(at[1]) || memchr(at, '"', span__end(&spec->function) - at) ||
	    (sign == '+' && memchr(at, '.', span__end(&spec->function) - at)))
		return 0;
	if (spec->number.len)
		return filter_error__set(err, &spec->place, "give an offset or a line, not both");

	spec->number = between(spec, at + 1, span__end(&spec->function));
	spec->function.len = at - span__start(&spec->function);
	value = strtoull(at + 1, &end, sign == '+' && strstarts(at, "+0x") ? 16 : 10);
	if (end != span__end(&spec->number) || value > INT_MAX)
		return filter_error__set(err, &spec->number, "'%s' is not %s",
					 FILTER_QUOTE(&spec->number),
					 sign == '+' ? "an offset" : "a line number");
	if (sign == '+')
		spec->offset = value;
	else
		spec->line = value;
	return 0;
}

/* GLIBC_2.2.5 or libjansson.so.4 is the version of a symbol; Main.cpp or vector is a file. */
static bool is_version(const char *start, const char *end)
{
	const char *dot = memrchr(start, '.', end - start);

	if (start == end || memchr(start, '/', end - start))
		return false;
	return dot ? isdigit(dot[1]) : isupper(*start) || isdigit(end[-1]);
}

/* As for perf probe, a name with a dot before a line is that of a source file. */
static void take_source(struct call_spec *spec)
{
	const char *start = span__start(&spec->function), *end = span__end(&spec->function);
	const char *at = last_separator(&spec->function, '@');

	if (at && !memchr(at, '"', end - at)) {
		if (is_version(at + 1, end))
			return;
		spec->source = between(spec, at + 1, end);
		spec->function.len = at - start;
	} else if (spec->line && *start != '"' && memchr(start, '.', end - start)) {
		spec->source = spec->function;
		spec->function.len = 0;
	}
	unquote(&spec->source);
	unquote(&spec->function);
}

static int incomplete(const struct call_spec *spec, const char *what, struct filter_error *err)
{
	filter_error__set(err, &spec->all, "this event names no %s", what);
	return filter_error__hint(err, "write %.*s:%s", spec->kind.len, span__start(&spec->kind),
				  spec->uprobe ? "FILE:FUNCTION" : "[MODULE:]FUNCTION");
}

static int parse_place(struct call_spec *spec, struct filter_error *err)
{
	const char *start = span__start(&spec->place), *percent;
	int ret;

	/* bpftrace wants this before a demangled name. */
	if (spec->uprobe && spec->place.len > 4 && strstarts(start, "cpp:") &&
	    (isalpha(start[4]) || start[4] == '"'))
		spec->place = between(spec, start + 4, span__end(&spec->place));

	spec->function = spec->place;
	percent = last_separator(&spec->place, '%');
	if (percent && strstarts(percent, "%return")) {
		struct filter_span span = between(spec, percent, span__end(&spec->place));

		filter_error__set(err, &span, "a return is an event of another kind");
		return filter_error__hint(err, "leave this out, and write %cretprobe:",
					  spec->uprobe ? 'u' : 'k');
	}

	ret = take_number(spec, ':', err);
	if (!ret)
		ret = take_number(spec, '+', err);
	if (ret)
		return ret;
	take_source(spec);

	if (!spec->function.len && !(spec->source.len && spec->line))
		return incomplete(spec, "function", err);
	if (spec->retprobe && (spec->offset || spec->line))
		return filter_error__set(err, &spec->number,
					 "a return probe takes a function, not a line or an offset in one");
	return 0;
}

int call_spec__parse(struct call_spec *spec, const char *list, const char *start,
		     struct filter_error *err)
{
	const struct filter_span none = { .text = list };
	const struct kind *kind = find_kind(start);
	const char *at = strchr(start, ':'), *end, *unclosed;

	*spec = (struct call_spec){
		.uprobe = kind->uprobe, .retprobe = kind->retprobe, .all = none, .object = none,
		.source = none, .number = none, .terms = none, .modifiers = none,
	};
	spec->kind = between(spec, start, at++);
	if (spec->uprobe) {
		end = end_of_file(at);
		if (!end || end == at) {
			spec->all = between(spec, start, at + strcspn(at, ",}"));
			return incomplete(spec, end ? "file" : "file and function", err);
		}
		spec->object = between(spec, at, end);
		unquote(&spec->object);
		at = end + 1;
	}

	end = end_of_place(at, &unclosed);
	spec->place = between(spec, at, end);
	if (*end == '/') {
		spec->terms = between(spec, end + 1, end_of_terms(end));
		end = span__end(&spec->terms) + 1;
		end += *end == ':';
		spec->modifiers = between(spec, end, end + strspn(end, MODIFIERS));
		end = span__end(&spec->modifiers);
	} else {
		take_modifiers(spec);
	}
	spec->all = between(spec, start, end);
	spec->event = between(spec, start, span__end(&spec->place));
	if (unclosed) {
		struct filter_span span = between(spec, unclosed, unclosed + 1);

		return filter_error__set(err, &span, "this '%c' is never closed", *unclosed);
	}

	if (!spec->uprobe)
		take_module(spec);
	return parse_place(spec, err);
}
