// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kept-nothing.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/sample-filter/lang/match.h"
#include "util/sample-filter/names/resolver.h"
#include "util/strlist.h"

#define MAX_COMMS	65536
#define MAX_LINES	8
#define MAX_GUESSES	4
#define MAX_FILES	3

void seen_comms__init(struct seen_comms *comms)
{
	mutex_init(&comms->lock);
	comms->names = strlist__new(NULL, NULL);
}

void seen_comms__add(struct seen_comms *comms, const char *name)
{
	mutex_lock(&comms->lock);
	if (comms->names && strlist__nr_entries(comms->names) < MAX_COMMS)
		strlist__add(comms->names, name);
	mutex_unlock(&comms->lock);
}

void seen_comms__exit(struct seen_comms *comms)
{
	strlist__delete(comms->names);
	mutex_destroy(&comms->lock);
}

static void consider(struct nearest_name *nearest, const char *name)
{
	if (name)
		nearest_name__consider(nearest, name, strlen(name));
}

static void find_nearest(const struct filter_blame *blame, enum filter_type type,
			 struct nearest_name *nearest)
{
	struct str_node *comm;

	if (type == FILTER_TYPE_COMM && blame->comms->names) {
		strlist__for_each_entry(comm, blame->comms->names)
			consider(nearest, comm->s);
	}
	if (type == FILTER_TYPE_DATA_TYPE)
		data_types__suggest(&blame->resolver->types, nearest);
	if (type != FILTER_TYPE_DSO && !filter_type__is_symbol(type))
		return;

	for (const struct known_file *file = blame->resolver->files; file; file = file->next) {
		for (int i = 0; type == FILTER_TYPE_DSO && i < FILE_MAX_NAMES; i++)
			consider(nearest, file->names.names[i]);
		if (type == FILTER_TYPE_DSO)
			consider(nearest, file->names.path);
		else if (file->whole && !map__load(file->whole))
			nearest_name__consider_symbols(nearest, file->mapped, type);
		else if (file->symbols && !file->elf)
			nearest_name__consider_symbols(nearest, file->symbols, type);
	}
	if (type != FILTER_TYPE_DSO && blame->resolver->passed_over_kallsyms)
		nearest_name__consider_kallsyms(nearest, type);
	/* The kernel stage may have dropped all the samples of these. */
	for (struct elf_file *file = blame->resolver->mapped.files.first; file; file = file->next) {
		for (int i = 0; type == FILTER_TYPE_DSO && i < FILE_MAX_NAMES; i++)
			consider(nearest, file->names.names[i]);
		if (type != FILTER_TYPE_DSO)
			elf_file__suggest(file, type, nearest);
	}
}

/* Then it is not misspelt: that code just had no samples. */
static bool names_a_symbol(const struct name_resolver *resolver, const struct filter_value *value)
{
	for (const struct known_file *file = resolver->files; file; file = file->next) {
		if (symbol_matches__have(&file->matches, value))
			return true;
	}
	for (const struct elf_file *file = resolver->mapped.files.first; file; file = file->next) {
		if (symbol_matches__have(&file->matches, value))
			return true;
	}
	return false;
}

/* A glob is compared by its longest run of plain characters. */
static void word_of(const struct filter_value *value, char *word, size_t size)
{
	const char *text = value->symbol.text ?: value->string, *best = text;
	int len = value->glob ? 0 : strlen(text);

	for (; value->glob && *text; text += !!*text) {
		int run = strcspn(text, "*?");

		if (run > len) {
			best = text;
			len = run;
		}
		text += run;
	}
	snprintf(word, size, "%.*s", len, best);
}

/* Returns true if it has said all that there is to say. */
static bool suggest_from_debug_info(const struct filter_blame *blame,
				    const struct filter_value *value, struct nearest_name *nearest)
{
	const struct wanted_in_debug_info *wanted;

	wanted = wanted_symbols__in_debug_info(&blame->resolver->wanted, value);
	if (!wanted || value->glob)
		return false;
	if (wanted->nearest_line &&
	    (wanted->nearest_line < value->first_line || wanted->nearest_line > value->last_line))
		fprintf(blame->out, "; the nearest line that has code is %d", wanted->nearest_line);
	*nearest = wanted->nearest;
	return wanted->has_file;
}

static void suggest(const struct filter_blame *blame, const struct filter_node *node, int *left)
{
	const struct filter_value *value;
	const struct filter_node *child;

	filter_node__for_each_child(node, child) {
		if (node->kind != FILTER_NODE_NOT)
			suggest(blame, child, left);
	}
	if (!node->test || node->test->op == FILTER_OP_NE ||
	    !filter_type__is_string(node->test->field->type))
		return;

	filter_test__for_each_value(node->test, value) {
		char word[128];
		struct nearest_name nearest = { .word = word };

		if ((*left)-- <= 0)
			break;
		word_of(value, word, sizeof(word));
		if (suggest_from_debug_info(blame, value, &nearest) ||
		    names_a_symbol(blame->resolver, value))
			continue;
		find_nearest(blame, node->test->field->type, &nearest);
		if (*nearest.name && strcmp(nearest.name, nearest.word))
			fprintf(blame->out, "; did you mean '%s'?", nearest.name);
	}
}

static void write_line(struct filter_blame *blame, const struct filter_node *node, bool wanted)
{
	int left = MAX_GUESSES;

	if (blame->nr_lines++ >= MAX_LINES)
		return;
	fprintf(blame->out, "  %s held: ", wanted ? "never" : "always");
	filter_node__print(node, blame->out);
	if (wanted)
		suggest(blame, node, &left);
	fputc('\n', blame->out);
}

static void blame_tests(struct filter_blame *blame, const struct filter_node *node, bool wanted)
{
	const struct filter_node *child;

	if (node->test && node->test->outcomes[!wanted] && !node->test->outcomes[wanted])
		write_line(blame, node, wanted);
	filter_node__for_each_child(node, child)
		blame_tests(blame, child, wanted != (node->kind == FILTER_NODE_NOT));
}

static void list_files(const struct name_resolver *resolver,
		       bool (*listed)(const struct known_file *file), const char *before,
		       const char *after, FILE *out)
{
	int nr = 0;

	for (const struct known_file *file = resolver->files; file; file = file->next) {
		if (!file->names.path || *file->names.path != '/' || !listed(file))
			continue;
		if (nr++ < MAX_FILES)
			fprintf(out, "%s %s", nr > 1 ? "," : before, file->names.path);
	}
	if (nr > MAX_FILES)
		fprintf(out, " and %d more files", nr - MAX_FILES);
	if (nr)
		fputs(after, out);
}

static bool lacks_debug_info(const struct known_file *file)
{
	return file->matches.no_debug_info;
}

void filter_blame__tests(struct filter_blame *blame, const struct filter_node **parts, int nr)
{
	for (int i = 0; i < nr; i++)
		blame_tests(blame, parts[i], true);
	if (!blame->nr_lines)
		fputs("  each test that was tried passed some sample, but not the same one\n",
		      blame->out);
	list_files(blame->resolver, lacks_debug_info, "  there is no debug info for the samples in",
		   "\n", blame->out);
}

void filter_blame__part(struct filter_blame *blame, const struct filter_node *part)
{
	write_line(blame, part, true);
}

void filter_blame__comm(struct filter_blame *blame, const struct filter_node *part)
{
	const struct filter_test *test = part->test;
	const struct filter_value *value;
	struct str_node *comm;

	if (!test || test->field->type != FILTER_TYPE_COMM || test->op == FILTER_OP_NE ||
	    !blame->comms->names)
		return;

	strlist__for_each_entry(comm, blame->comms->names) {
		filter_test__for_each_value(test, value) {
			if (filter_text__match(value->string, value->glob, comm->s,
					       strlen(comm->s)))
				return;
		}
	}
	write_line(blame, part, true);
}

/* A stripped file was read, and a JIT need not have a map. */
static bool is_unread(const struct known_file *file)
{
	return file->symbols && !dso__has_symbols(file->symbols) && !file->elf && !file->jit_pid &&
	       !file->passed_over;
}

void name_resolver__warn_of_unread(const struct name_resolver *resolver, FILE *out)
{
	list_files(resolver, is_unread, "Warning: --filter: no symbol could match the samples in",
		   ", whose symbols perf cannot read\n", out);
}

static bool is_replaced(const struct known_file *file)
{
	return file->elf && !elf_file__is_at_its_path(file->elf);
}

void name_resolver__warn_of_unknown(const struct name_resolver *resolver, FILE *out)
{
	/* The unwinder and the disassembler open a file by its path. */
	if (resolver->frames.unwinds || resolver->types.by_place)
		list_files(resolver, is_replaced,
			   "Warning: --filter: frames and types may be missing in",
			   ", as another file or none is there now\n", out);
	if (resolver->nr_unmapped)
		fprintf(out,
			"Warning: --filter: no 'data_dso' matches %lu samples, as perf has no\n"
			"record of their mapping. That is so where a stack or mremap() grows.\n",
			resolver->nr_unmapped);
	if (resolver->cgroups.has_unnamed)
		fputs("Warning: --filter: some samples are in a cgroup that matches no path,\n"
		      "as perf has no record of it\n", out);
}
