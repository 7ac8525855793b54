// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <linux/ctype.h>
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
	int rank;		/* of the aliases at an address, the lowest gives the name */

	/* Of an indirect function */
	bool named, wanted;	/* the name stands for it; for it or an alias */
	bool has_variants, in_vdso;
	u64 chosen;		/* the variant that perf itself gets, or 0 */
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
	const char *plain, *version;	/* the two parts of @name; the second may be NULL */
	u64 address;			/* if @name is one */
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
		.rank = strcmp(symbol, s->plain) ? list->nr : -1,
	};
	return &at[list->nr++];
}

static bool is_wanted(struct search *s, const struct table_symbol *sym)
{
	return function_name__matches_symbol(&s->wanted, sym->name) &&
	       (!s->version || !strcmp(s->version, symbol_tables__version_of(&s->tables, sym)));
}

static void consider_symbol(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;
	struct candidate *ifunc;

	s->has_symbols = true;
	if (sym->kind == TABLE_SYMBOL_IFUNC) {
		ifunc = add(s, &s->ifuncs, sym);
		if (ifunc)
			ifunc->named = is_wanted(s, sym);
		return;
	}
	/* A label may be in the middle of a function, so it has to be asked for by name. */
	if ((sym->kind == TABLE_SYMBOL_LABEL && s->glob) || !is_wanted(s, sym))
		return;

	if (sym->kind == TABLE_SYMBOL_IMPORT)
		s->import = s->import ?: keep(s, sym->name, "@");
	else if (function_name__has_suffix(sym->name, ".cold"))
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

/* glibc's __strncpy_chk, __strspn_c1 and __strcpy_small only look like variants. */
static bool is_lookalike(const char *suffix)
{
	return strstarts(suffix, "_chk") || strstarts(suffix, "_small") ||
	       (strstarts(suffix, "_c") && isdigit(suffix[2]) && !isalnum(suffix[3]));
}

/* Returns how much of @symbol says that it is a variant of @ifunc, or 0. */
static size_t variant_prefix(const char *symbol, const struct candidate *ifunc)
{
	const char *name = ifunc->entry.symbol;

	if (!filter_name__is_variant(symbol, name))
		name += strspn(name, "_");
	if (!filter_name__is_variant(symbol, name) ||
	    is_lookalike(strstr(symbol, name) + strlen(name)))
		return 0;
	return strlen(name);
}

/*
 * By its name, __strcasecmp_l_avx2 could be a variant of strcasecmp. It is one of
 * strcasecmp_l, and the variant of strcasecmp runs on into it. So the longest name wins.
 */
static void consider_variant(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;
	struct candidate *ifunc, *end = s->ifuncs.at + s->ifuncs.nr;
	size_t longest = 0;

	if (sym->kind != TABLE_SYMBOL_FUNCTION || function_name__has_suffix(sym->name, ".cold"))
		return;
	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		if (ifunc->chosen && ifunc->chosen == sym->address + sym->thumb) {
			ifunc->has_variants = true;
			add(s, &s->found, sym);
		} else if (ifunc->wanted && !ifunc->chosen && !ifunc->in_vdso) {
			longest = max(longest, variant_prefix(sym->name, ifunc));
		}
	}
	if (!longest || is_resolver(s, sym->address))
		return;
	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		if (variant_prefix(sym->name, ifunc) > longest)
			return;
	}

	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++)
		ifunc->has_variants |= variant_prefix(sym->name, ifunc) == longest;
	add(s, &s->found, sym);
}

/*
 * One variant may fall back on another, so probing all of them can make two hits of a call.
 * If perf itself runs with the library, as with libc, the loader can tell which of them this
 * CPU gets. Nothing new is loaded for that.
 */
static void ask_loader(struct search *s, struct candidate *ifunc)
{
	void *library = dlopen(s->tables.file.name, RTLD_LAZY | RTLD_NOLOAD), *code;
	const char *name = ifunc->entry.symbol;
	struct link_map *map;
	Dl_info object;
	u64 offset;

	if (!library) {
		/* These are indirect in glibc only so that they can lead there. */
		name += strspn(name, "_");
		ifunc->in_vdso = !strcmp(name, "time") || !strcmp(name, "gettimeofday");
		return;
	}
	code = dlsym(library, name);
	if (code && dladdr(code, &object) && !dlinfo(library, RTLD_DI_LINKMAP, &map)) {
		u64 address = (unsigned long)code - map->l_addr;

		ifunc->in_vdso = (unsigned long)object.dli_fbase == getauxval(AT_SYSINFO_EHDR);
		if (symbol_tables__code_offset(&s->tables, address, &offset))
			ifunc->chosen = address;
	}
	dlclose(library);
}

/* The variants may be named after an alias, and the loader may know only an alias. */
static void want_aliases(struct search *s, const struct candidate *ifunc)
{
	struct candidate *alias, *end = s->ifuncs.at + s->ifuncs.nr, known = {};

	for (alias = s->ifuncs.at; alias < end && !known.chosen && !known.in_vdso; alias++) {
		known.entry = alias->entry;
		if (alias->entry.address == ifunc->entry.address)
			ask_loader(s, &known);
	}
	for (alias = s->ifuncs.at; alias < end; alias++) {
		if (alias->entry.address == ifunc->entry.address) {
			alias->wanted = true;
			alias->chosen = known.chosen;
			alias->in_vdso = known.in_vdso;
		}
	}
}

/* A stripped library has no names for its variants. */
static void add_nameless_variant(struct search *s, const struct candidate *ifunc)
{
	struct table_symbol sym = { .name = ifunc->entry.symbol, .address = ifunc->chosen };

	sym.thumb = s->tables.file.ehdr.e_machine == EM_ARM && (sym.address & 1);
	add(s, &s->found, &sym);
}

static int explain_no_variant(struct search *s, const struct candidate *ifunc)
{
	const char *name = ifunc->entry.symbol;

	if (s->glob && s->found.nr) {
		pr_warning("Warning: '%s' leaves out indirect functions that run in the vDSO or whose variants have no names, such as %s.\n",
			   s->name, name);
		return 0;
	}
	if (ifunc->in_vdso) {
		hint(s, "probe a function that calls it");
		return fail(s, -EOPNOTSUPP, "'%s' runs in the vDSO, which cannot be probed", name);
	}
	hint(s, "%sprobe the functions that it chooses from by their own names",
	     symbol_tables__are_stripped(&s->tables) ?
	     "install the file's debug symbols, or " : "");
	return fail(s, -EINVAL,
		    "'%s' is an indirect function, and no symbol in %s is named as a variant of it",
		    name, s->where);
}

static int add_variants(struct search *s)
{
	struct candidate *ifunc, *end = s->ifuncs.at + s->ifuncs.nr, *missed = NULL;
	bool any = false;

	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		if (ifunc->named && !ifunc->wanted)
			want_aliases(s, ifunc);
		any |= ifunc->named;
	}
	if (!any)
		return 0;
	s->entries->indirect = !s->glob;
	symbol_tables__for_each(&s->tables, consider_variant, s);

	for (ifunc = s->ifuncs.at; ifunc < end; ifunc++) {
		bool done = !ifunc->named;

		for (struct candidate *alias = s->ifuncs.at; !done && alias < end; alias++)
			done = alias->has_variants && alias->entry.address == ifunc->entry.address;
		if (!done && ifunc->chosen)
			add_nameless_variant(s, ifunc);
		else if (!done)
			missed = ifunc;
	}
	return missed ? explain_no_variant(s, missed) : 0;
}

/* GCC splits f into a head, which callers may inline, and f.part.0, which the head calls. */
static bool is_part_with_head(const struct search *s, const struct function_entry *part)
{
	size_t len = strcspn(part->symbol, ".");

	if (!function_name__has_suffix(part->symbol, ".part"))
		return false;
	for (int i = 0; i < s->found.nr; i++) {
		const struct function_entry *head = &s->found.at[i].entry;

		if (!strncmp(head->symbol, part->symbol, len) &&
		    strcspn(head->symbol, ".") == len &&
		    !function_name__has_suffix(head->symbol, ".part") &&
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

	s->nearest.word = s->plain;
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
	function_name__init(&s->wanted, s->plain, glob, s->arena);

	err = symbol_tables__for_each(&s->tables, consider_symbol, s);
	if (err)
		fail(s, err, "cannot read the symbols of %s: %s", s->where, strerror(-err));
	else
		err = add_variants(s);
	function_name__exit(&s->wanted);
	return err == -ENOENT ? -ENODATA : err;
}

/* kallsyms has no sizes, so there the nearest symbol before the address has it. */
static void consider_address(void *priv, const struct table_symbol *sym)
{
	struct search *s = priv;

	if (sym->kind == TABLE_SYMBOL_IMPORT || !sym->address || sym->address > s->address ||
	    (s->tables.has_file && s->address - sym->address >= (sym->size ?: 1)) ||
	    (s->found.nr && sym->address <= s->found.at->entry.address))
		return;
	s->found = (struct candidates) {};
	add(s, &s->found, sym);
}

static int search_address(struct search *s)
{
	struct table_symbol nameless = { .name = s->name };
	char *end;
	u64 offset;

	s->address = strtoull(s->name, &end, 16);
	nameless.address = s->address;
	if (*end)
		return fail(s, -EINVAL, "'%s' is not an address", s->name);
	symbol_tables__for_each(&s->tables, consider_address, s);
	if (s->found.nr) {
		s->entries->offset = s->address - s->found.at->entry.address;
		return 0;
	}
	if (!s->tables.has_file || !symbol_tables__code_offset(&s->tables, s->address, &offset)) {
		hint(s, "give an address as %s shows it", s->tables.has_file ? "nm" : "kallsyms");
		return fail(s, -EINVAL, "%s has no code at %s", s->where, s->name);
	}
	pr_warning("Warning: no symbol covers %s. If no instruction starts there, the probe corrupts the program.\n",
		   s->name);
	add(s, &s->found, &nameless);
	return 0;
}

static int find_entries(struct search *s)
{
	const char *at = strchr(s->name, '@');
	bool glob = strpbrk(s->name, "*?");
	int err = 0;

	if (!*s->name || strlen(s->name) > FILTER_MAX_TEXT)
		return fail(s, -EINVAL, "the name of the function is %s",
			    *s->name ? "too long" : "missing");
	s->arena = &s->entries->arena;
	s->plain = keep(s, s->name, "@");
	s->version = at ? at + strspn(at, "@") : NULL;

	if (strstarts(s->name, "0x"))
		err = search_address(s);
	/* The star in f(char*) or operator* is first taken for a part of the name. */
	else if (!glob || strpbrk(s->name, "(<") || strstr(s->name, "operator"))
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
