// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/err.h>
#include <linux/string.h>

#include "debug-info.h"
#include "resolver.h"
#include "selection.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/symbol.h"
#include "util/vdso.h"

struct file_verdict {
	struct filter_ranges ranges;
	bool known;
};

static size_t hash_file(long key, void *ctx __maybe_unused)
{
	return (size_t)RC_CHK_ACCESS(((const struct known_file *)key)->mapped);
}

static bool same_file(long a, long b, void *ctx __maybe_unused)
{
	const struct known_file *x = (const void *)a, *y = (const void *)b;

	return RC_CHK_EQUAL(x->named, y->named) && RC_CHK_EQUAL(x->mapped, y->mapped);
}

void name_resolver__init(struct name_resolver *r)
{
	*r = (struct name_resolver) { .by_dso = hashmap__new(hash_file, same_file, NULL) };
	if (IS_ERR(r->by_dso)) {
		r->by_dso = NULL;
		r->arena.failed = true;
	}
	mapped_files__init(&r->mapped);
}

void name_resolver__exit(struct name_resolver *r)
{
	for (struct known_file *file = r->files; file; file = file->next) {
		dso__put(file->named);
		dso__put(file->mapped);
		dso__put(file->symbols);
		map__put(file->whole);
	}
	for (int i = 0; i < r->nr_kernel_parts; i++)
		dso__put(r->kernel_parts[i].dso);
	hashmap__free(r->by_dso);
	wanted_symbols__exit(&r->wanted);
	mapped_files__exit(&r->mapped);
	known_cgroups__exit(&r->cgroups);
	data_types__exit(&r->types);
	call_frames__exit(&r->frames);
	filter_arena__release(&r->arena);
}

void name_resolver__add(struct name_resolver *r, struct filter *filter)
{
	struct filter_value *value;
	struct filter_test *test;

	filter__for_each_test(filter, test) {
		if (!filter_type__is_location(test->field->type))
			continue;
		test->slot = r->nr_slots++;
		filter_test__for_each_value(test, value)
			filter_value__find_paths(value, &r->arena);
		if (test->field->type == FILTER_TYPE_DATA_TYPE) {
			r->tests_types = true;
			data_types__prepare();
		}
		if (test->field->type == FILTER_TYPE_DSO ||
		    test->field->type == FILTER_TYPE_DATA_TYPE)
			continue;

		wanted_symbols__add(&r->wanted, test, &r->arena);
		/* Aliases must share one symbol, to have the same extent in every command. */
		symbol_conf.allow_aliases = false;
		symbol_conf.keep_aliases = true;
	}
}

bool name_resolver__failed(const struct name_resolver *r)
{
	return r->arena.failed || r->mapped.files.arena.failed;
}

static void warn_of_ambiguous(const struct symbol_matches *matches, const struct elf_file *headers,
			      const char *path)
{
	for (const struct symbol_match *m = matches->at; m < matches->at + matches->nr; m++) {
		if (m->wanted->test->field->type != FILTER_TYPE_DATA_SYM ||
		    !elf_file__is_ambiguous(headers, m->range))
			continue;
		pr_warning("Warning: --filter: %s has a segment after its .bss, so perf cannot tell '%s' from the data at the same offset\n",
			   path, m->wanted->text);
		return;
	}
}

/* @map is one of @dso, or NULL for a JIT's code. */
static struct symbol_matches search(struct name_resolver *r, struct dso *dso, struct map *map,
				    const char *path)
{
	struct symbol_matches matches = wanted_symbols__find(&r->wanted, dso, &r->arena);

	for (int i = 0; i < matches.nr && !r->warned_of_ifunc; i++) {
		const struct wanted_name *wanted = matches.at[i].wanted;

		r->warned_of_ifunc = matches.at[i].no_variants && !wanted->glob;
		if (r->warned_of_ifunc)
			pr_warning("Warning: --filter: '%s' is an indirect function, and %s does not name its variants, so their samples do not match. Install that file's debug symbols.\n",
				   wanted->text, path);
	}
	if (map)
		debug_info__search(&r->wanted, map, &matches, &r->arena);
	return matches;
}

const struct symbol_matches *name_resolver__search(struct name_resolver *r, struct elf_file *file)
{
	struct dso *dso = file->matched ? NULL : elf_file__load(file, &r->wanted);

	if (dso) {
		file->matches = search(r, dso, file->map, file->names.path);
		warn_of_ambiguous(&file->matches, file, file->names.path);
	}
	r->arena.failed |= !file->map;
	file->matched = true;
	return &file->matches;
}

static struct known_file *add_file(struct name_resolver *r, struct dso *named, struct dso *mapped)
{
	struct known_file *file = filter_arena__alloc(&r->arena, 1, sizeof(*file));
	struct file_verdict *verdicts;

	verdicts = filter_arena__alloc(&r->arena, r->nr_slots, sizeof(*verdicts));
	if (!file || !verdicts)
		return NULL;

	*file = (struct known_file) {
		.next = r->files, .named = dso__get(named), .mapped = dso__get(mapped),
		.elf = mapped_files__find(&r->mapped, named), .verdicts = verdicts,
	};
	r->files = file;
	if (hashmap__add(r->by_dso, file, file))
		r->arena.failed = true;

	file_names__init(&file->names, dso__long_name(named), &r->arena);
	file_names__add(&file->names, filter_arena__strndup(&r->arena, dso__short_name(named),
							    strlen(dso__short_name(named))));
	if (!perf_pid_map_tid(dso__long_name(named), &file->jit_pid))
		file->jit_pid = 0;
	return file;
}

struct known_file *name_resolver__file(struct name_resolver *r, struct dso *named,
				       struct dso *mapped)
{
	struct known_file key, *file;

	key.named = named;
	key.mapped = mapped;
	if (!r->by_dso)
		return NULL;
	return hashmap__find(r->by_dso, &key, &file) ? file : add_file(r, named, mapped);
}

/* Those of a file that perf holds open, or else read into @own. */
static const struct elf_file *headers_of(struct name_resolver *r, const struct known_file *file,
					 struct elf_file *own)
{
	*own = (struct elf_file) {};
	if (!file->elf && !dso__kernel(file->named) && !file->jit_pid && file->machine &&
	    dso__data_get_fd(file->named, file->machine, &own->fd)) {
		elf_file__read_headers(own, &r->arena);
		dso__data_put_fd(file->named);
	}
	return file->elf ?: own;
}

static void add_soname(struct name_resolver *r, struct known_file *file)
{
	struct elf_file own;

	file->has_soname = true;
	file_names__add(&file->names, headers_of(r, file, &own)->soname);
}

static bool is_named(struct name_resolver *r, struct known_file *file,
		     const struct filter_value *value)
{
	if (filter_value__names_file(value, &file->names))
		return true;
	if (file->has_soname || strchr(value->file.text, '/'))
		return false;
	add_soname(r, file);
	return filter_value__names_file(value, &file->names);
}

/* That search needs the loaded dso of a file's own map, and the kernel's too. */
static bool needs_debug_info(const struct name_resolver *r)
{
	return r->wanted.inlines || r->wanted.sources;
}

/* Returns the size of the JIT's map, or -1. */
static off_t find_jit_map(struct name_resolver *r, const struct known_file *file, char *path)
{
	struct stat st;

	if (mapped_files__find_jit_map(&r->mapped, file->jit_pid, path, PATH_MAX) &&
	    !stat(path, &st))
		return st.st_size;
	strlcpy(path, dso__long_name(file->named), PATH_MAX);
	return stat(path, &st) ? -1 : st.st_size;
}

/* A dso reads its symbols only once, so each reading of a map that may grow gets a new one. */
static struct dso *read_jit_map(struct name_resolver *r, struct known_file *file)
{
	struct dso *dso = dso__new(dso__long_name(file->named));
	char path[PATH_MAX];

	r->await_jit(r->priv, file->jit_pid);
	file->jit_map_size = find_jit_map(r, file, path);
	if (dso)
		dso__load_perf_map(path, dso);
	return dso;
}

/* The command needs a file's other symbols only if it is to show a sample there. */
static bool select_symbols(struct name_resolver *r, struct known_file *file, struct map *map)
{
	struct dso *dso = file->mapped;

	if (dso__loaded(dso) || dso__kernel(dso) || dso__is_vdso(dso) || file->jit_pid ||
	    *dso__long_name(dso) != '/' || needs_debug_info(r))
		return false;

	file->symbols = dso__select(dso, &r->wanted);
	file->whole = file->symbols ? map__get(map) : NULL;
	return file->symbols;
}

static void read_symbols(struct name_resolver *r, struct known_file *file, struct map *map)
{
	if (file->jit_pid && r->await_jit) {
		file->symbols = read_jit_map(r, file);
	} else if (!file->elf && !select_symbols(r, file, map)) {
		/* Entering a mount namespace takes privilege, but looking into it does not. */
		if (map__load(map) || !dso__has_symbols(file->mapped))
			file->elf = mapped_files__open_dso(&r->mapped, file->mapped);
		if (!file->elf)
			file->symbols = dso__get(file->mapped);
		file->passed_over = r->passed_over_kallsyms && dso__kernel(file->mapped);
	}

	if (file->elf) {
		file->matches = *name_resolver__search(r, file->elf);
		file->symbols = file->elf->map ? dso__get(map__dso(file->elf->map)) : NULL;
	} else if (file->symbols) {
		struct elf_file own;

		file->matches = search(r, file->symbols, file->jit_pid ? NULL : map,
				       file->names.path);
		if (file->matches.nr)
			warn_of_ambiguous(&file->matches, headers_of(r, file, &own),
					  file->names.path);
	}
	r->arena.failed |= !file->symbols;
}

void name_resolver__forget_jit(struct name_resolver *r)
{
	char path[PATH_MAX];

	for (struct known_file *file = r->files; file; file = file->next) {
		if (!file->jit_pid || !file->symbols ||
		    find_jit_map(r, file, path) == file->jit_map_size)
			continue;
		dso__zput(file->symbols);
		memset(file->verdicts, 0, r->nr_slots * sizeof(*file->verdicts));
	}
}

static void find_symbols(struct name_resolver *r, struct known_file *file,
			 const struct filter_test *test, struct filter_ranges *ranges)
{
	const struct filter_value *last = NULL;
	bool named = false;

	for (int i = 0; i < file->matches.nr; i++) {
		const struct symbol_match *match = &file->matches.at[i];

		if (match->wanted->test != test)
			continue;
		if (match->wanted->in_file && match->wanted->value != last) {
			last = match->wanted->value;
			named = is_named(r, file, last);
		}
		if (!match->wanted->in_file || named)
			filter_ranges__add(ranges, match->range.low, match->range.high, &r->arena);
	}
}

const struct filter_ranges *name_resolver__ranges(struct name_resolver *r, struct known_file *file,
						  struct map *map, const struct filter_test *test)
{
	struct file_verdict *verdict = &file->verdicts[test->slot];
	const struct filter_value *value;

	if (verdict->known)
		return &verdict->ranges;

	if (test->field->type == FILTER_TYPE_DSO) {
		filter_test__for_each_value(test, value) {
			if (!verdict->ranges.nr && is_named(r, file, value))
				filter_ranges__add(&verdict->ranges, 0, UINT64_MAX, &r->arena);
		}
	} else {
		if (!file->symbols)
			read_symbols(r, file, map);
		find_symbols(r, file, test, &verdict->ranges);
	}
	filter_ranges__normalise(&verdict->ranges, UINT64_MAX);
	verdict->known = true;
	return &verdict->ranges;
}

static int add_kernel_part(struct map *map, void *priv)
{
	struct name_resolver *r = priv;
	struct kernel_part *parts;

	if (!__map__is_kernel(map) && !dso__is_kmod(map__dso(map)))
		return 0;

	parts = filter_arena__extend(&r->arena, r->kernel_parts, r->nr_kernel_parts,
				     sizeof(*parts));
	if (!parts)
		return -1;
	r->kernel_parts = parts;
	parts[r->nr_kernel_parts++] = (struct kernel_part) {
		map__start(map), map__end(map), dso__get(map__dso(map)), __map__is_kernel(map)
	};
	return 0;
}

void name_resolver__see_kernel(struct name_resolver *r, struct machine *machine)
{
	if (!r->nr_kernel_parts && machine__is_host(machine) && machine__kernel_map(machine))
		maps__for_each_map(machine__kernel_maps(machine), add_kernel_part, r);
}

static const struct kernel_part *find_kernel_part(const struct name_resolver *r, u64 address)
{
	/* Modules come after the core, whose end may not be known. */
	for (int i = r->nr_kernel_parts - 1; i >= 0; i--) {
		if (address >= r->kernel_parts[i].start && address < r->kernel_parts[i].end)
			return &r->kernel_parts[i];
	}
	return NULL;
}

/* That gives modules their symbols, and may change the maps. */
static void load_kernel(struct name_resolver *r, struct machine *machine)
{
	struct map *map = machine__kernel_map(machine);

	if (!map || dso__loaded(map__dso(map)))
		return;
	if (machine == r->own_machine && !needs_debug_info(r))
		r->passed_over_kallsyms = map__load_selected(map, &r->wanted);
	else
		map__load(map);
}

struct known_file *name_resolver__in_kernel(struct name_resolver *r, struct machine *machine,
					    const struct filter_test *test, u64 address,
					    struct map **map)
{
	const struct kernel_part *part = NULL;
	struct known_file *file;

	if (test->field->type != FILTER_TYPE_DSO)
		load_kernel(r, machine);

	*map = maps__find(machine__kernel_maps(machine), address);
	if (!*map)
		return NULL;

	if (machine__is_host(machine) && !__map__is_bpf_prog(*map))
		part = find_kernel_part(r, address);
	file = name_resolver__file(r, part ? part->dso : map__dso(*map), map__dso(*map));

	/* perf prints one or the other, by where it has found the symbols. */
	if (file && part && part->core && !file->has_soname) {
		file_names__add(&file->names, DSO__NAME_KALLSYMS);
		file_names__add(&file->names, "[kernel.vmlinux]");
		file->has_soname = true;
	}
	return file;
}
