// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "util/sample-filter/lang/match.h"
#include "resolve.h"
#include "util/cgroup.h"

/* One value of a test, while it is looked up. */
struct lookup {
	struct name_scope *scope;
	struct filter_arena *arena;	/* the filter's */
	const struct filter_test *test;
	struct filter_value *value;
	const char *last_file;		/* the FILE of the last value, already searched for */
	bool guessing;			/* it was not found: look for a name like it */
	struct filter_guess guess;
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
	return filter_error__hint(l->err, "%s", mounted ? "give it as /proc/PID/cgroup does" :
				  "no cgroup file system is mounted");
}

static void add_range(const struct lookup *l, struct filter_addr_range range)
{
	struct filter_value *value = l->value;
	struct filter_addr_range *all;

	all = filter_arena__extend(l->arena, value->addr_ranges, value->nr_addr_ranges,
				   sizeof(range));
	if (!all)
		return;
	value->addr_ranges = all;
	value->addr_ranges[value->nr_addr_ranges++] = range;
}

static bool is_glob(const struct lookup *l)
{
	return l->test->op == FILTER_OP_GLOB;
}

/* Might @file, a name or a glob, mean the kernel or a module? Those are in brackets. */
static bool may_be_kernel(const struct lookup *l, const char *file)
{
	return l->scope->kernel && (!file || *file == '[' || (is_glob(l) && strchr("*?", *file)));
}

/* The first symbol from @i on that the value matches, or list->nr. @where has the file. */
static int next_match(struct lookup *l, const struct symbol_list *list, int i,
		      struct filter_location where)
{
	enum filter_type type = l->test->field->type;
	bool by_hash = !is_glob(l) && !l->guessing && type != FILTER_TYPE_DSO;
	u32 hash = symbol_list__hash(l->value->string);

	for (; i < list->nr; i++) {
		const struct listed_symbol *symbol = &list->at[i];

		if ((by_hash && list->hashes[i] != hash) ||
		    (type == FILTER_TYPE_DATA_SYM && !symbol->variable))
			continue;

		where.sym = symbol->name;
		if (symbol->module) {
			where.dso = symbol->module;
			where.path = symbol->module;
		}
		if (filter_value__match_location(l->value, l->test, &where))
			break;
		if (l->guessing)
			filter_guess__consider(&l->guess, symbol->name);
	}
	return i;
}

#define for_each_match(l, list, where, i) \
	for ((i) = 0; ((i) = next_match(l, list, i, where)) < (list)->nr; (i)++)

static void search_kernel(struct lookup *l)
{
	struct symbol_list *list = &l->scope->kernel_symbols;
	struct filter_location where = {};
	int i;

	if (!list->hashes)
		symbol_list__from_kallsyms(list, &l->scope->arena);
	for_each_match(l, list, where, i)
		add_range(l, (struct filter_addr_range) {
			.kind = FILTER_ADDR_KERNEL, .range = list->at[i].range,
		});
}

/* A library may also be named by the link that it was found under: libz.so.1. */
static bool file_matches(const char *name, const struct filter_long_glob *glob,
			 const struct elf_file *file, struct filter_location *where)
{
	*where = (struct filter_location) { .dso = file->name, .path = file->path };
	if (!name || filter_file__match(name, glob, where))
		return true;
	where->dso = file->link_name;
	return filter_file__match(name, glob, where);
}

/* Returns how many files it has looked in. */
static int search_everywhere(struct lookup *l)
{
	struct elf_files *files = &l->scope->files;
	struct filter_location where;
	int nr_files = 0, i;

	for (struct elf_file *file = files->first; file; file = file->next) {
		const struct symbol_list *list;

		if (!file_matches(l->value->file, l->value->file_glob, file, &where))
			continue;
		list = elf_files__symbols(files, file);
		for_each_match(l, list, where, i)
			add_range(l, elf_file__addr_range(file, &list->at[i]));
		nr_files++;
	}
	if (may_be_kernel(l, l->value->file))
		search_kernel(l);
	return nr_files;
}

/* perf knows a file by its real path. */
static void make_real(const struct lookup *l, const char **name)
{
	char *real = !is_glob(l) && strchr(*name, '/') ? realpath(*name, NULL) : NULL;

	if (real)
		*name = filter_arena__strndup(l->arena, real, strlen(real)) ?: *name;
	free(real);
}

static int resolve_symbol(struct lookup *l)
{
	struct filter_value *value = l->value;
	struct name_scope *scope = l->scope;
	int nr_files;

	name_scope__find_files(scope);
	if (value->file) {
		make_real(l, &value->file);
		if (strcmp(value->file, l->last_file))
			name_scope__find_named(scope, value->file, is_glob(l));
		l->last_file = value->file;
	}

	nr_files = search_everywhere(l);
	if (value->nr_addr_ranges)
		return 0;

	if (value->file && !nr_files && *value->file != '[') {
		no_such(l, "program or library", value->file);
		return filter_error__hint(l->err, "give its path");
	}

	l->guessing = true;
	l->guess = (struct filter_guess) { .word = value->string, .len = strlen(value->string) };
	search_everywhere(l);
	no_such(l, "symbol", value->string);
	if (l->guess.best)
		return filter_error__hint(l->err, "did you mean '%s'?", l->guess.best);
	if (value->file)
		return filter_error__hint(l->err, "is the file stripped?");
	return filter_error__hint(l->err, "it is not in the %d files found%s; write FILE:NAME",
				  nr_files, scope->kernel ? " or in the kernel" : "");
}

/* A base name needs no address range, as the kernel compares those itself. */
static int resolve_dso(struct lookup *l)
{
	struct filter_value *value = l->value;
	struct filter_location where;

	if (may_be_kernel(l, value->string))
		search_kernel(l);
	if (!strchr(value->string, '/'))
		return 0;

	make_real(l, &value->string);
	if (is_glob(l))
		name_scope__find_files(l->scope);
	name_scope__find_named(l->scope, value->string, is_glob(l));

	for (const struct elf_file *file = l->scope->files.first; file; file = file->next) {
		if (file_matches(value->string, value->glob, file, &where))
			add_range(l, (struct filter_addr_range) {
				.kind = FILTER_ADDR_MAPPED, .file = file->id,
				.range = { 0, UINT64_MAX },
			});
	}
	return value->nr_addr_ranges ? 0 : no_such(l, "program or library", value->string);
}

static int resolve(struct lookup *l)
{
	enum filter_type type = l->test->field->type;

	if (!l->value->string || type == FILTER_TYPE_COMM)
		return 0;
	if (type == FILTER_TYPE_USER)
		return resolve_user(l);
	if (type == FILTER_TYPE_GROUP)
		return resolve_group(l);
	if (type == FILTER_TYPE_CGROUP)
		return resolve_cgroup(l);
	if (type == FILTER_TYPE_DSO)
		return resolve_dso(l);
	return resolve_symbol(l);
}

int name_scope__resolve(struct name_scope *scope, struct filter *filter, struct filter_error *err)
{
	struct lookup l = { .scope = scope, .arena = &filter->arena, .last_file = "", .err = err };

	filter__for_each_test(filter, l.test) {
		filter_test__for_each_value(l.test, l.value) {
			if (resolve(&l))
				return -EINVAL;
		}
	}
	if (filter->arena.failed || scope->arena.failed || scope->files.arena.failed)
		return filter_error__no_memory(err);
	return 0;
}

void name_scope__exit(struct name_scope *scope)
{
	elf_files__exit(&scope->files);
	filter_arena__release(&scope->arena);
}
