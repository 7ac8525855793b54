// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/sample-filter/lang/spellings.h"
#include "function-name.h"
#include "functions.h"
#include "symbol-tables.h"
#include "target.h"

struct candidate {
	struct function_entry entry;
	bool thumb;
	bool wanted;		/* of an indirect function: the name stands for it */
	bool has_variants;
	int rank;		/* of the aliases at an address, the lowest gives the name */
};

struct candidates {
	struct candidate *at;
	int nr;
};

struct search {
	struct function_entries *entries;
	struct filter_arena *arena;
	struct symbol_tables tables;
	const char *name, *where;
	bool glob;
	struct function_name wanted;

	struct candidates found;
	struct candidates ifuncs;	/* all that the file has */
	const char *import, *cold;	/* symbols that match, but are no entries */
	struct nearest_name nearest;
	bool has_symbols;
};

static int __printf(3, 4) fail(struct search *s, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(s->entries->error, sizeof(s->entries->error), fmt, args);
	va_end(args);
	return err;
}

static void __printf(2, 3) hint(struct search *s, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(s->entries->hint, sizeof(s->entries->hint), fmt, args);
	va_end(args);
}

/* Without memory this is "", and the arena says so. */
static const char *keep(struct search *s, const char *text, const char *stop)
{
	return filter_arena__strndup(s->arena, text, strcspn(text, stop)) ?: "";
}

static struct candidate *add(struct search *s, struct candidates *list,
			     const struct table_symbol *sym)
{
	struct candidate *at = filter_arena__extend(s->arena, list->at, list->nr, sizeof(*at));
	const char *symbol = keep(s, sym->name, "@");

	if (!at)
		return NULL;
	list->at = at;
	at[list->nr] = (struct candidate) {
		.entry = {
			.symbol = symbol,
			.module = sym->module ? keep(s, sym->module, "") : NULL,
			.address = sym->address,
			.size = sym->size,
		},
		.thumb = sym->thumb,
		.rank = strcmp(symbol, s->name) ? list->nr : -1,
	};
	return &at[list->nr++];
}

/* Has a compiler added @suffix to @symbol, as ".cold" in f.cold and f.cold.1? */
static bool has_suffix(const char *symbol, const char *suffix)
{
	const char *at = strstr(symbol, suffix);

	return at && (!at[strlen(suffix)] || at[strlen(suffix)] == '.');
}

static void consider_symbol(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;
	struct candidate *ifunc;

	s->has_symbols = true;
	if (sym->kind == TABLE_SYMBOL_IFUNC) {
		ifunc = add(s, &s->ifuncs, sym);
		if (ifunc)
			ifunc->wanted = function_name__matches_symbol(&s->wanted, sym->name);
		return;
	}
	/* A label may be in the middle of a function, so it has to be asked for by name. */
	if ((sym->kind == TABLE_SYMBOL_LABEL && s->glob) ||
	    !function_name__matches_symbol(&s->wanted, sym->name))
		return;

	if (sym->kind == TABLE_SYMBOL_IMPORT)
		s->import = s->import ?: keep(s, sym->name, "@");
	else if (has_suffix(sym->name, ".cold"))
		s->cold = s->cold ?: keep(s, sym->name, "");
	else
		add(s, &s->found, sym);
}

static bool is_resolver(const struct search *s, u64 address)
{
	for (int i = 0; i < s->ifuncs.nr; i++) {
		if (s->ifuncs.at[i].entry.address == address)
			return true;
	}
	return false;
}

/* Returns how much of @symbol says that it is a variant of @ifunc, or 0. */
static size_t variant_prefix(const char *symbol, const struct candidate *ifunc)
{
	const char *name = ifunc->entry.symbol;

	if (!filter_name__is_variant(symbol, name))
		name += strspn(name, "_");
	return filter_name__is_variant(symbol, name) ? strlen(name) : 0;
}

/*
 * By its name, __memcpy_chk_erms could be a variant of memcpy. It is one of __memcpy_chk,
 * and runs on into one of memcpy, which would make two hits. So the longest name wins.
 */
static void consider_variant(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;
	struct candidate *ifunc, *end = s->ifuncs.at + s->ifuncs.nr;
	size_t longest = 0;

	if (sym->kind != TABLE_SYMBOL_FUNCTION || has_suffix(sym->name, ".cold"))
		return;
	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		if (ifunc->wanted)
			longest = max(longest, variant_prefix(sym->name, ifunc));
	}
	if (!longest || is_resolver(s, sym->address))
		return;
	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		if (!ifunc->wanted && variant_prefix(sym->name, ifunc) > longest)
			return;
	}

	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++)
		ifunc->has_variants |= variant_prefix(sym->name, ifunc) == longest;
	add(s, &s->found, sym);
}

/*
 * A stripped library has no names for its variants. If perf itself runs with it, as with
 * libc, the loader can tell which of them this CPU gets. Nothing new is loaded for that.
 */
static bool add_chosen_variant(struct search *s, const struct candidate *ifunc)
{
	void *library = dlopen(s->tables.file.name, RTLD_LAZY | RTLD_NOLOAD), *code;
	struct table_symbol sym = { .name = ifunc->entry.symbol };
	struct link_map *map;
	bool found = false;
	u64 offset;

	if (!library)
		return false;
	code = dlsym(library, sym.name);
	if (code && !dlinfo(library, RTLD_DI_LINKMAP, &map)) {
		sym.address = (unsigned long)code - map->l_addr;
		sym.thumb = s->tables.file.ehdr.e_machine == EM_ARM && (sym.address & 1);
		/* It may have chosen code in the vDSO. */
		found = symbol_tables__code_offset(&s->tables, sym.address, &offset);
	}
	dlclose(library);
	if (found)
		add(s, &s->found, &sym);
	return found;
}

static int add_variants(struct search *s)
{
	struct candidate *ifunc, *end = s->ifuncs.at + s->ifuncs.nr;
	const char *chosen = NULL, *missed = NULL;
	bool any = false;

	/* The variants may be named after an alias. */
	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		for (struct candidate *alias = s->ifuncs.at; ifunc->wanted && alias < end; alias++)
			alias->wanted |= alias->entry.address == ifunc->entry.address;
		any |= ifunc->wanted;
	}
	if (!any)
		return 0;
	s->entries->indirect = !s->glob;
	symbol_tables__for_each(&s->tables, consider_variant, s);

	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		bool done = !ifunc->wanted ||
			    !function_name__matches_symbol(&s->wanted, ifunc->entry.symbol);

		for (struct candidate *alias = s->ifuncs.at; !done && alias < end; alias++)
			done = alias->has_variants && alias->entry.address == ifunc->entry.address;
		if (!done)
			*(add_chosen_variant(s, ifunc) ? &chosen : &missed) = ifunc->entry.symbol;
	}

	if (missed && (!s->glob || !s->found.nr)) {
		hint(s, "%sprobe the functions that it chooses from by their own names",
		     symbol_tables__are_stripped(&s->tables) ?
		     "install the file's debug symbols, or " : "");
		return fail(s, -EINVAL,
			    "'%s' is an indirect function, and no symbol in %s is named as a variant of it",
			    missed, s->where);
	}
	if (missed)
		pr_warning("Warning: '%s' leaves out indirect functions whose variants have no names, such as %s.\n",
			   s->name, missed);
	if (chosen)
		pr_warning("Warning: %s is an indirect function whose variants have no names. Only the one that perf itself gets on this CPU is probed.\n",
			   chosen);
	return 0;
}

/* GCC splits f into a head, which callers may inline, and f.part.0, which the head calls. */
static bool is_part_with_head(const struct search *s, const struct function_entry *part)
{
	size_t len = strcspn(part->symbol, ".");

	if (!has_suffix(part->symbol, ".part"))
		return false;
	for (int i = 0; i < s->found.nr; i++) {
		const struct function_entry *head = &s->found.at[i].entry;

		if (!strncmp(head->symbol, part->symbol, len) &&
		    strcspn(head->symbol, ".") == len && !has_suffix(head->symbol, ".part") &&
		    !strcmp(head->module ?: "", part->module ?: ""))
			return true;
	}
	return false;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	if (x->entry.address != y->entry.address)
		return x->entry.address < y->entry.address ? -1 : 1;
	return x->rank - y->rank;
}

static int choose_entries(struct search *s)
{
	struct function_entries *entries = s->entries;

	if (!s->found.nr)
		return 0;
	entries->at = filter_arena__alloc(s->arena, s->found.nr, sizeof(*entries->at));
	if (!entries->at)
		return -ENOMEM;
	qsort(s->found.at, s->found.nr, sizeof(*s->found.at), compare_candidates);

	for (int i = 0; i < s->found.nr; i++) {
		struct function_entry entry = s->found.at[i].entry;
		char *demangled;

		if (entries->nr && entry.address &&
		    entry.address == entries->at[entries->nr - 1].address)
			continue;
		if (is_resolver(s, entry.address) || is_part_with_head(s, &entry))
			continue;
		/* The kernel would write an Arm breakpoint over it. */
		if (s->found.at[i].thumb) {
			hint(s, "build it with -marm");
			return fail(s, -EOPNOTSUPP, "%s in %s is Thumb code, which has no uprobes",
				    entry.symbol, s->where);
		}
		if (s->tables.has_file &&
		    !symbol_tables__code_offset(&s->tables, entry.address, &entry.file_offset))
			continue;

		demangled = function_name__demangle(entry.symbol);
		entry.name = demangled ? keep(s, demangled, "") : entry.symbol;
		free(demangled);
		entries->at[entries->nr++] = entry;
	}
	return 0;
}

static void consider_spelling(void *priv, const char *text, size_t len,
			      enum filter_spelling_kind kind __maybe_unused)
{
	nearest_name__consider(priv, text, len);
}

static void consider_nearest(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;
	const char *name;
	char *demangled;

	if (sym->kind != TABLE_SYMBOL_FUNCTION && sym->kind != TABLE_SYMBOL_IFUNC)
		return;
	demangled = function_name__demangle(sym->name);
	name = demangled ?: sym->name;
	filter_name__spell(name, strlen(name),
			   demangled ? FILTER_NAME_DEMANGLED : FILTER_NAME_PLAIN,
			   consider_spelling, &s->nearest);
	free(demangled);
}

static int explain_no_entry(struct search *s)
{
	if (s->found.nr) {
		if (!is_resolver(s, s->found.at->entry.address))
			return fail(s, -ENOEXEC, "%s has a symbol for '%s', but not its code",
				    s->where, s->name);
		hint(s, "name the indirect function itself");
		return fail(s, -EINVAL, "'%s' only chooses the variant of an indirect function",
			    s->name);
	}
	if (s->cold) {
		hint(s, "name the function itself");
		return fail(s, -EINVAL, "%s is a part of a function, and is not called", s->cold);
	}
	if (s->import) {
		const char *library = symbol_tables__library_of(&s->tables, s->import);

		s->entries->imported = true;
		hint(s, "probe it in %s", library ?: "the library that has it; ldd lists them");
		return fail(s, -ENOENT, "%s only imports '%s'", s->where, s->name);
	}
	if (*s->tables.module && !s->has_symbols)
		return fail(s, -ENODEV, "the module %s is not loaded", s->tables.module);

	s->nearest.word = s->name;
	if (!s->glob)
		symbol_tables__for_each(&s->tables, consider_nearest, s);
	if (*s->nearest.name)
		hint(s, "did you mean '%s'?", s->nearest.name);
	else if (symbol_tables__are_stripped(&s->tables))
		hint(s, "the file is stripped: install its debug symbols");
	return fail(s, -ENOENT, "%s has no function %s'%s'", s->where,
		    s->glob ? "that matches " : "", s->name);
}

static int search_tables(struct search *s, bool glob)
{
	int err;

	s->glob = glob;
	s->ifuncs = (struct candidates) {};
	function_name__init(&s->wanted, s->name, glob, s->arena);

	err = symbol_tables__for_each(&s->tables, consider_symbol, s);
	if (err)
		fail(s, err, "cannot read the symbols of %s: %s", s->where, strerror(-err));
	else
		err = add_variants(s);
	function_name__exit(&s->wanted);
	return err == -ENOENT ? -ENODATA : err;
}

static int find_entries(struct search *s)
{
	bool glob = strpbrk(s->name, "*?");
	int err = 0;

	if (!*s->name || strlen(s->name) > FILTER_MAX_TEXT)
		return fail(s, -EINVAL, "the name of the function is %s",
			    *s->name ? "too long" : "missing");
	s->arena = &s->entries->arena;

	/* The star in f(char*) or operator* is first taken for a part of the name. */
	if (!glob || strpbrk(s->name, "(<") || strstr(s->name, "operator"))
		err = search_tables(s, /*glob=*/false);
	if (!err && glob && !s->found.nr)
		err = search_tables(s, /*glob=*/true);
	if (!err)
		err = choose_entries(s);

	if (s->arena->failed)
		return fail(s, -ENOMEM, "out of memory");
	return err || s->entries->nr ? err : explain_no_entry(s);
}

int function_entries__find_in_file(struct function_entries *entries, const char *path,
				   const char *name)
{
	struct search s = { .entries = entries, .name = name, .where = path };
	char real[PATH_MAX];
	int err;

	*entries = (struct function_entries) {};
	/* The real path leads to the debug file. */
	err = symbol_tables__open(&s.tables, probe_target__real_path(path, real));
	if (err == -ENOEXEC)
		fail(&s, err, "%s is not an ELF executable or library", path);
	else if (err)
		err = fail(&s, -EIO, "cannot open %s: %s", path, strerror(-err));
	else
		err = find_entries(&s);
	symbol_tables__close(&s.tables);
	return err;
}

int function_entries__find_in_kernel(struct function_entries *entries, const char *module,
				     const char *name)
{
	struct search s = { .entries = entries, .name = name, .where = module ?: "the kernel" };

	*entries = (struct function_entries) {};
	strlcpy(s.tables.module, module ? basename(module) : "", sizeof(s.tables.module));
	*strchrnul(s.tables.module, '.') = '\0';
	strreplace(s.tables.module, '-', '_');
	return find_entries(&s);
}

void function_entries__release(struct function_entries *entries)
{
	filter_arena__release(&entries->arena);
	entries->at = NULL;
	entries->nr = 0;
}
