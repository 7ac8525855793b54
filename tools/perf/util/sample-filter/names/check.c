// SPDX-License-Identifier: GPL-2.0
/* Catches a name that does not exist, before the workload runs for nothing. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "scope.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample-filter/lang/near-misses.h"
#include "util/sample-filter/lang/spellings.h"

/* One value of a test, while it is looked up. */
struct lookup {
	struct name_scope *scope;
	const struct filter_test *test;
	struct filter_value *value;
	const char *last_file;		/* the FILE of the last value, already searched for */
	struct nearest_name *nearest;	/* it was not found: look for a name like it */
	int nr_files;			/* that its FILE names, or all */
	int nr_without_debug_info;	/* among those */
	struct filter_error *err;
};

static int no_such(const struct lookup *l, const char *what, const char *name)
{
	return filter_error__set(l->err, &l->value->span, "no such %s: '%.160s'", what, name);
}

static int resolve_user(const struct lookup *l)
{
	const struct passwd *user = getpwnam(l->value->string);

	if (!user)
		return no_such(l, "user", l->value->string);
	l->value->number = user->pw_uid;
	return 0;
}

static int resolve_group(const struct lookup *l)
{
	const struct group *group = getgrnam(l->value->string);

	if (!group)
		return no_such(l, "group", l->value->string);
	l->value->number = group->gr_gid;
	return 0;
}

static int resolve_cgroup(const struct lookup *l)
{
	struct cgroup *cgroup = cgroup__new(l->value->string, false);
	bool mounted;

	if (!cgroup)
		return filter_error__no_memory(l->err);
	mounted = !read_cgroup_id(cgroup);
	l->value->number = cgroup->id;
	cgroup__put(cgroup);

	if (mounted && l->value->number != -1ULL)
		return 0;
	no_such(l, "cgroup", l->value->string);
	if (!mounted)
		return filter_error__hint(l->err, "no cgroup file system is mounted");
	return filter_error__hint(l->err,
				  "give it as /proc/PID/cgroup does; for one that comes later, use a glob after '~'");
}

static bool is_named(const struct lookup *l, const struct file_names *names)
{
	return !l->value->file.text || filter_value__names_file(l->value, names);
}

/* Look in one file. FILE:SYMBOL counts only if @names are FILE's, but all of it counts anywhere. */
static bool has_symbol(struct lookup *l, const struct symbol_matches *matches, struct dso *dso,
		       const struct file_names *names)
{
	const struct filter_value *value = l->value;
	bool named = is_named(l, names);

	l->nr_files += named;
	l->nr_without_debug_info += named && matches->no_debug_info;
	if (l->nearest && named && dso)
		nearest_name__consider_symbols(l->nearest, dso, l->test->field->type);

	for (int i = 0; i < matches->nr; i++) {
		const struct wanted_name *wanted = matches->at[i].wanted;

		if (wanted->value == value && (named || !wanted->in_file))
			return true;
	}
	return false;
}

static bool is_in_kernel(struct lookup *l)
{
	struct name_resolver *resolver = l->scope->resolver;
	int nr_named_before = l->nr_files;
	bool found = false;

	for (int i = 0; l->scope->kernel && !found && i < resolver->nr_kernel_parts; i++) {
		struct known_file *file;
		struct map *map;

		file = name_resolver__in_kernel(resolver, l->scope->kernel, l->test,
						resolver->kernel_parts[i].start, &map);
		if (file) {
			name_resolver__ranges(resolver, file, map, l->test);
			found = has_symbol(l, &file->matches, file->symbols, &file->names);
		}
		map__put(map);
	}
	if (l->nearest && l->nr_files > nr_named_before && resolver->passed_over_kallsyms)
		nearest_name__consider_kallsyms(l->nearest, l->test->field->type);
	return found;
}

static bool is_in_files(struct lookup *l)
{
	struct name_scope *scope = l->scope;
	const struct symbol_matches *matches;
	struct elf_file *file;

	l->nr_files = 0;
	l->nr_without_debug_info = 0;
	name_scope__for_each_file(scope, file) {
		matches = name_resolver__search(scope->resolver, file);
		if (l->nearest && is_named(l, &file->names))
			elf_file__suggest(file, l->test->field->type, l->nearest);
		if (has_symbol(l, matches, /*dso=*/NULL, &file->names))
			return true;
	}

	for (int i = 0; i < scope->nr_jit_maps; i++) {
		const struct file_names names = { .path = dso__long_name(scope->jit_maps[i].dso) };

		if (has_symbol(l, &scope->jit_maps[i].matches, scope->jit_maps[i].dso, &names))
			return true;
	}
	return false;
}

/* A name like it may be in a library, while the program that has it was built without -g. */
static void hint_from_debug_info(const struct lookup *l, const char *nearest)
{
	const struct elf_file *file;

	if (*nearest)
		filter_error__hint(l->err, "did you mean '%s'?", nearest);
	name_scope__for_each_file(l->scope, file) {
		if (file->matches.no_debug_info && file->executable) {
			filter_error__hint(l->err, "%s%.96s has no debug info", *nearest ? " " : "",
					   file->names.path);
			return;
		}
	}
	if (!*nearest)
		filter_error__hint(l->err, "%d of the %d files found have no debug info",
				   l->nr_without_debug_info, l->nr_files);
}

static void hint_later(const struct lookup *l, const char *how)
{
	filter_error__hint(l->err, "%s if it comes later, by dlopen%s, write ",
			   l->err->hint[strlen(l->err->hint) - 1] == '?' ? "" : ";", how);
}

static int refuse_source(struct lookup *l)
{
	const struct wanted_in_debug_info *wanted;

	wanted = wanted_symbols__in_debug_info(&l->scope->resolver->wanted, l->value);
	if (wanted && wanted->has_file) {
		filter_error__set(l->err, &l->value->span, "no code comes from '%.160s'",
				  l->value->string);
		if (wanted->nearest_line)
			filter_error__hint(l->err, "the nearest line that has some is %d",
					   wanted->nearest_line);
		return -EINVAL;
	}

	no_such(l, "source file", l->value->source_file.text);
	hint_from_debug_info(l, wanted ? wanted->nearest.name : "");
	hint_later(l, " or a child");
	return filter_error__hint(l->err, "it after '~'");
}

static int refuse_symbol(struct lookup *l)
{
	const struct filter_value *value = l->value;
	struct nearest_name nearest = { .word = value->symbol.text ?: value->string };
	const struct wanted_in_debug_info *inlined;
	int nr_files;

	inlined = wanted_symbols__in_debug_info(&l->scope->resolver->wanted, value);
	if (inlined)
		nearest = inlined->nearest;
	l->nearest = &nearest;
	is_in_files(l);
	nr_files = l->nr_files;
	is_in_kernel(l);
	l->nearest = NULL;

	if (value->file.text && !l->nr_files && *value->file.text != '[') {
		no_such(l, "program or library", value->file.text);
		filter_error__hint(l->err, "give its path");
		/* It may be a JIT's name, which has colons of its own. */
		if (strchr(value->string, ' '))
			nearest.word = value->string;
	} else {
		no_such(l, inlined ? "function" : "symbol", nearest.word);
		if (inlined)
			hint_from_debug_info(l, nearest.name);
		else if (*nearest.name)
			filter_error__hint(l->err, "did you mean '%s'?", nearest.name);
		else if (value->file.text)
			filter_error__hint(l->err, "is the file stripped?");
		else
			filter_error__hint(l->err, "it is not in the %d files found%s", nr_files,
					   l->scope->kernel ? " or in the kernel" : "");
	}
	hint_later(l, ", a child or a JIT");
	return filter_error__hint(l->err, "\"*:%.64s\"", nearest.word);
}

static void find_files(struct lookup *l)
{
	struct filter_value *value = l->value;
	struct elf_file *file;

	name_scope__find_files(l->scope);
	if (!value->file.text || value->glob || filter_value__is_anywhere(value))
		return;

	if (strcmp(value->file.text, l->last_file))
		name_scope__find_named(l->scope, value->file.text);
	l->last_file = value->file.text;

	/* A file may also be named by the link that the search has come through. */
	name_scope__for_each_file(l->scope, file) {
		if (file->link_name && !strcmp(file->link_name, value->file.text) &&
		    !filter_value__names_file(value, &file->names))
			filter_value__add_path(value, file->names.path, false,
					       &l->scope->resolver->arena);
	}
}

static int check_symbol(struct lookup *l)
{
	const struct filter_value *value = l->value;

	/* Python makes its names only as it runs. */
	if (value->glob || filter_value__is_anywhere(value) ||
	    filter_name__is_python(value->string, strlen(value->string)))
		return 0;
	if (is_in_files(l) || is_in_kernel(l))
		return 0;
	return filter_type__is_source_code(l->test->field->type) ? refuse_source(l) :
								   refuse_symbol(l);
}

/* A base name may well be that of a file which is yet to come. */
static int check_dso(const struct lookup *l)
{
	const struct filter_value *value = l->value;
	const struct elf_file *file;

	if (value->glob || !strchr(value->string, '/'))
		return 0;

	name_scope__for_each_file(l->scope, file) {
		if (filter_value__names_file(value, &file->names))
			return 0;
	}
	no_such(l, "program or library", value->string);
	return filter_error__hint(l->err, "for a file that comes later, write it after '~'");
}

static int check_value(struct lookup *l)
{
	enum filter_type type = l->test->field->type;

	/* Any file may hold data, and a type shows only once code is disassembled. */
	if (!l->value->string || type == FILTER_TYPE_COMM || type == FILTER_TYPE_EVENT ||
	    type == FILTER_TYPE_ARG || type == FILTER_TYPE_DATA_TYPE ||
	    (type == FILTER_TYPE_DSO && l->test->field->source == FILTER_SRC_ADDR))
		return 0;
	if (type == FILTER_TYPE_USER)
		return resolve_user(l);
	if (type == FILTER_TYPE_GROUP)
		return resolve_group(l);
	if (type == FILTER_TYPE_CGROUP)
		return l->value->glob ? 0 : resolve_cgroup(l);

	find_files(l);
	return type == FILTER_TYPE_DSO ? check_dso(l) : check_symbol(l);
}

static void warn_of_children(struct known_cgroups *cgroups, struct filter *filter)
{
	struct cgroup *cgroup, *next;

	known_cgroups__read(cgroups);
	known_cgroups__for_each(cgroups, cgroup, next)
		filter__warn_of_child(filter, cgroup->name, stderr);
}

int name_scope__check(struct name_scope *scope, struct filter *filter, struct filter_error *err)
{
	struct lookup l = { .scope = scope, .last_file = "", .err = err };

	filter__for_each_test(filter, l.test) {
		filter_test__for_each_value(l.test, l.value) {
			if (check_value(&l) && !name_resolver__failed(scope->resolver))
				return -EINVAL;
		}
	}
	if (filter__tests_type(filter, FILTER_TYPE_CGROUP) && verbose >= 0)
		warn_of_children(&scope->resolver->cgroups, filter);
	return name_resolver__failed(scope->resolver) ? filter_error__no_memory(err) : 0;
}
