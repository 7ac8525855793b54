// SPDX-License-Identifier: GPL-2.0
/*
 * One pass over a file's compilation units turns names into ranges of addresses. A sample
 * then costs a bisection, as for a symbol, and the kernel can be given the same ranges.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <linux/err.h>

#include "debug-info.h"
#include "util/dso.h"
#include "util/dwarf-aux.h"
#include "util/hashmap.h"
#include "util/libdw.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/sample-filter/lang/source-code.h"
#include "util/symbol.h"

/* Of DIEs within DIEs, and of references from one to the next. Only a damaged file has more. */
#define MAX_DEPTH	1000
#define MAX_HOPS	16
/* The values of 'inline' for which the nearest name is looked for. */
#define MAX_GUESSES	4

struct search {
	struct wanted_symbols *wanted;
	struct dso *dso;
	u64 shift;			/* an address in DWARF, less that of the same symbol */
	struct symbol_matches *matches;
	struct filter_arena *arena;

	struct filter_arena scratch;	/* for all that follows */
	/* By the DIE that declares a function: the values that match it, and its name in C++ */
	struct hashmap *functions, *scoped;
	struct filter_ranges unit;	/* the code of the unit in hand */
};

/* From @low up to, but not including, @end. */
static void add_range(struct search *s, const struct wanted_name *wanted, u64 low, u64 end)
{
	struct symbol_match *last = s->matches->nr ? &s->matches->at[s->matches->nr - 1] : NULL;
	struct filter_range range = { low - s->shift, end - 1 - s->shift };

	if (last && last->wanted == wanted && last->range.high + 1 == range.low)
		last->range.high = range.high;
	else
		symbol_matches__add(s->matches, wanted, range, s->arena);
}

/* A linker leaves the DWARF of the functions that it discards, as if they began at 0 or 1. */
static void find_unit_code(struct search *s, Dwarf_Die *unit)
{
	Dwarf_Addr base, low, end;
	ptrdiff_t at = 0;

	s->unit = (struct filter_ranges) {};
	while ((at = dwarf_ranges(unit, at, &base, &low, &end)) > 0) {
		if (low < end && (low > 1 || dso__rel(s->dso)))
			filter_ranges__add(&s->unit, low, end - 1, &s->scratch);
	}
	filter_ranges__normalise(&s->unit, UINT64_MAX);
}

static bool is_code(const struct search *s, Dwarf_Addr low, Dwarf_Addr end)
{
	return low < end && filter_ranges__has(&s->unit, low);
}

static void note_line(struct wanted_in_debug_info *wanted, int line)
{
	int first = wanted->name.value->first_line;

	if (line > 0 &&
	    (!wanted->nearest_line || abs(line - first) < abs(wanted->nearest_line - first) ||
	     (line >= first && line <= wanted->name.value->last_line)))
		wanted->nearest_line = line;
}

/* A row of the line table holds up to the next. @named has a flag for each of @nr_files. */
static void add_rows(struct search *s, struct wanted_in_debug_info *wanted, Dwarf_Die *unit,
		     const bool *named, size_t nr_files)
{
	const struct filter_value *value = wanted->name.value;
	Dwarf_Lines *rows;
	size_t nr_rows;

	if (dwarf_getsrclines(unit, &rows, &nr_rows))
		return;

	for (size_t i = 0; i + 1 < nr_rows; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr low, end;
		Dwarf_Files *files;
		bool is_end;
		size_t file;
		int line;

		if (dwarf_line_file(row, &files, &file) || file >= nr_files || !named[file] ||
		    dwarf_lineendsequence(row, &is_end) || is_end || dwarf_lineno(row, &line) ||
		    dwarf_lineaddr(row, &low) ||
		    dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end) || !is_code(s, low, end))
			continue;

		note_line(wanted, line);
		if (line >= value->first_line && line <= value->last_line)
			add_range(s, &wanted->name, low, end);
	}
}

/* A file in a unit's table, as that has it and from the folder in which it was compiled. */
struct source_file {
	char *given, *whole;
};

static void describe_source(struct source_file *file, const char *name, const char *folder,
			    struct filter_arena *arena)
{
	size_t size = strlen(folder) + strlen(name) + 2;

	file->given = filter_arena__strndup(arena, name, strlen(name));
	file->whole = *name == '/' ? file->given : filter_arena__alloc(arena, size, 1);
	if (!file->given || !file->whole)
		return;

	filter_source__normalise(file->given);
	if (file->whole != file->given) {
		snprintf(file->whole, size, "%s/%s", folder, name);
		filter_source__normalise(file->whole);
	}
}

static bool names_source(struct wanted_in_debug_info *wanted, const struct source_file *file)
{
	const struct filter_pattern *pattern = &wanted->name.value->source_file;
	const char *slash = strrchr(file->given, '/'), *base = slash ? slash + 1 : file->given;

	if (filter_source__match(pattern, file->given) ||
	    (file->whole != file->given && filter_source__match(pattern, file->whole))) {
		wanted->has_file = true;
		return true;
	}
	if (!wanted->has_file)
		nearest_name__consider(&wanted->nearest, base, strlen(base));
	return false;
}

static void search_lines(struct search *s, Dwarf_Die *unit)
{
	const char *folder = cu_get_comp_dir(unit) ?: ".";
	struct filter_arena arena = {};
	struct source_file *files;
	Dwarf_Files *table;
	size_t nr;
	bool *named;

	if (dwarf_getsrcfiles(unit, &table, &nr))
		return;

	files = filter_arena__alloc(&arena, nr, sizeof(*files));
	named = filter_arena__alloc(&arena, nr, sizeof(*named));
	for (size_t i = 0; i < nr && !arena.failed; i++)
		describe_source(&files[i], dwarf_filesrc(table, i, NULL, NULL) ?: "", folder,
				&arena);

	for (struct wanted_in_debug_info *w = s->wanted->sources; w && !arena.failed; w = w->next) {
		bool any = false;

		for (size_t i = 0; i < nr; i++) {
			named[i] = names_source(w, &files[i]);
			any |= named[i];
		}
		if (any)
			add_rows(s, w, unit, named, nr);
	}
	s->arena->failed |= arena.failed;
	filter_arena__release(&arena);
}

static size_t hash_address(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool same_address(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static bool is_scope(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static const char *qualify(struct search *s, const char *scope, const char *name)
{
	size_t size = (scope ? strlen(scope) + 2 : 0) + strlen(name) + 1;
	char *whole = scope ? filter_arena__alloc(&s->scratch, size, 1) : NULL;

	if (whole)
		snprintf(whole, size, "%s::%s", scope, name);
	return whole ?: name;
}

/*
 * g++ gives no mangled name to a function with internal linkage, such as std::sort for a
 * lambda. Its namespaces and classes are the DIEs above it, to which libdw has no way up.
 */
static void note_scopes(struct search *s, Dwarf_Die *parent, const char *scope, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		const char *name;

		if (tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_name) &&
		    !die_get_linkage_name(&die)) {
			name = qualify(s, scope, dwarf_diename(&die) ?: "");
			s->scratch.failed |= hashmap__set(s->scoped, die.addr, name, NULL, NULL);
		} else if (is_scope(tag) && dwarf_haschildren(&die) > 0) {
			name = dwarf_diename(&die);
			if (!name && tag == DW_TAG_namespace)
				name = "(anonymous namespace)";
			note_scopes(s, &die, name ? qualify(s, scope, name) : scope, depth + 1);
		}
	} while (!dwarf_siblingof(&die, &die));
}

static bool is_cxx(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* A copy refers to an abstract function, and that to a declaration, which has the name. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attr;

	for (int hops = 0; hops < MAX_HOPS; hops++) {
		if (!dwarf_attr(&die, DW_AT_abstract_origin, &attr) &&
		    !dwarf_attr(&die, DW_AT_specification, &attr))
			break;
		if (!dwarf_formref_die(&attr, &die))
			break;
	}
	return die;
}

/* It has the name that perf prints for an inlined frame, and in C++ also its whole name. */
static const struct symbol_matches *values_naming(struct search *s, Dwarf_Die *function)
{
	struct wanted_in_debug_info *wanted = s->wanted->inlines;
	Dwarf_Die declaration = declaration_of(*function);
	struct symbol_matches *values;
	const char *name, *whole;
	char *demangled;

	if (hashmap__find(s->functions, declaration.addr, &values))
		return values;

	name = die_get_linkage_name(function) ?: dwarf_diename(function) ?: "";
	values = filter_arena__alloc(&s->scratch, 1, sizeof(*values));
	if (!values || hashmap__add(s->functions, declaration.addr, values)) {
		s->scratch.failed = true;
		return NULL;
	}

	demangled = dso__demangle_sym(s->dso, /*kmodule=*/0, name);
	whole = demangled;
	if (!whole)
		hashmap__find(s->scoped, declaration.addr, &whole);
	if (*name)
		*values = wanted_symbols__find_inline(s->wanted, name, whole, &s->scratch);
	for (int i = 0; wanted && i < MAX_GUESSES; i++, wanted = wanted->next)
		nearest_name__consider(&wanted->nearest, whole ?: name, strlen(whole ?: name));
	free(demangled);
	return values;
}

/* Returns false if all of its code was discarded. */
static bool add_function(struct search *s, Dwarf_Die *function)
{
	const struct symbol_matches *values = NULL;
	bool has_ranges = false, has_code = false;
	Dwarf_Addr base, low, end;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(function, at, &base, &low, &end)) > 0) {
		has_ranges = true;
		if (!is_code(s, low, end))
			continue;
		if (!has_code)
			values = values_naming(s, function);
		has_code = true;
		for (int i = 0; values && i < values->nr; i++)
			add_range(s, values->at[i].wanted, low, end);
	}
	return has_code || !has_ranges;
}

/* Code may be described in a namespace, a class or another function, so all is searched. */
static void search_functions(struct search *s, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine)
			add_function(s, &die);
		if (tag != DW_TAG_subprogram || add_function(s, &die))
			search_functions(s, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

/* With -gsplit-dwarf, a unit's functions are in a .dwo file. */
static Dwarf_Die functions_of(Dwarf_Die *unit)
{
	Dwarf_Die split;
	u8 type;

	if (!dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		return split;
	return *unit;
}

static void search_unit(struct search *s, Dwarf_Die *unit)
{
	Dwarf_Die functions;

	find_unit_code(s, unit);
	if (s->unit.nr && s->wanted->sources)
		search_lines(s, unit);
	if (s->unit.nr && s->wanted->inlines) {
		functions = functions_of(unit);
		search_functions(s, &functions, 0);
	}
}

/* For a file that was stripped, libdw is given its path, where there may be a new one by now. */
static bool is_replaced(struct dso *dso)
{
	struct build_id found = { .size = 0 };

	return !dso__symsrc_filename(dso) && dso__has_build_id(dso) &&
	       (filename__read_build_id(dso__long_name(dso), &found) <= 0 ||
		!dso__build_id_equal(dso, &found));
}

/* It is opened as for the srcline of perf script, so the two find the same debug files. */
static bool search_units(struct search *s)
{
	Dwfl *dwfl = is_replaced(s->dso) ? NULL : dso__libdw_dwfl(s->dso);
	Dwarf_Die *unit = NULL;
	bool found = false;
	Dwarf_Addr bias;

	/* After link-time optimisation, a function is declared in another unit than its code. */
	while (dwfl && s->wanted->inlines && (unit = dwfl_nextcu(dwfl, unit, &bias))) {
		Dwarf_Die functions = functions_of(unit);

		if (is_cxx(&functions))
			note_scopes(s, &functions, /*scope=*/NULL, 0);
	}
	while (dwfl && (unit = dwfl_nextcu(dwfl, unit, &bias))) {
		search_unit(s, unit);
		found = true;
	}
	/* libdw would keep the line tables of all units. */
	dso__free_libdw(s->dso);
	return found;
}

void debug_info__search(struct wanted_symbols *wanted, struct map *map,
			struct symbol_matches *matches, struct filter_arena *arena)
{
	struct search s = {
		.wanted = wanted, .dso = map__dso(map), .shift = map__rip_2objdump(map, 0),
		.matches = matches, .arena = arena,
	};
	enum dso_binary_type origin = dso__symtab_type(s.dso);
	/* The build id cache is in perf's own mount namespace. */
	bool cached = origin == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
		      origin == DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO;
	struct nscookie cookie;

	if (!wanted->inlines && !wanted->sources)
		return;

	matches->no_debug_info = true;
	if (!dso__has_symbols(s.dso) || dso__is_kcore(s.dso))
		return;

	s.functions = hashmap__new(hash_address, same_address, NULL);
	s.scoped = hashmap__new(hash_address, same_address, NULL);
	if (IS_ERR(s.functions) || IS_ERR(s.scoped)) {
		s.scratch.failed = true;
		goto out;
	}

	mutex_lock(dso__lock(s.dso));
	nsinfo__mountns_enter(cached ? NULL : dso__nsinfo(s.dso), &cookie);
	matches->no_debug_info = !search_units(&s);
	nsinfo__mountns_exit(&cookie);
	mutex_unlock(dso__lock(s.dso));
out:
	arena->failed |= s.scratch.failed;
	hashmap__free(s.functions);
	hashmap__free(s.scoped);
	filter_arena__release(&s.scratch);
}
