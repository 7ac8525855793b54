// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <string.h>
#include <linux/err.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>

#include "aliases.h"
#include "symbols.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/kernel-support/kallsyms-cache.h"
#include "util/sample-filter/lang/glob.h"
#include "util/sample-filter/lang/spellings.h"
#include "util/symbol.h"

/* One pass over the symbols of a dso. */
struct search {
	const struct wanted_symbols *wanted;
	struct filter_arena *arena;	/* NULL if only @named is of interest */
	bool named;			/* a spelling has matched */
	struct symbol_matches matches;
	const struct symbol *sym;	/* whose range a match gets; NULL for an inlined function */
	int first;			/* of its matches */
};

static size_t hash_name(long key, void *ctx __maybe_unused)
{
	const struct wanted_name *name = (const void *)key;
	size_t hash = 0;

	for (size_t i = 0; i < name->len; i++)
		hash = hash * 31 + name->text[i];
	return hash;
}

static bool same_name(long a, long b, void *ctx __maybe_unused)
{
	const struct wanted_name *x = (const void *)a, *y = (const void *)b;

	return x->len == y->len && !memcmp(x->text, y->text, x->len);
}

static void want(struct wanted_symbols *wanted, struct wanted_name name, struct filter_arena *arena)
{
	struct wanted_name *copy = filter_arena__alloc(arena, 1, sizeof(name));

	if (!copy)
		return;
	*copy = name;
	copy->len = strlen(name.text);
	filter_clues__add(&wanted->clues, name.text);
	if (name.glob) {
		copy->next_glob = wanted->globs;
		wanted->globs = copy;
		return;
	}

	wanted->initials[(u8)*name.text] = true;
	if (!wanted->exact)
		wanted->exact = hashmap__new(hash_name, same_name, NULL);
	if (IS_ERR(wanted->exact))
		wanted->exact = NULL;
	if (!wanted->exact || hashmap__append(wanted->exact, copy, copy))
		arena->failed = true;
}

bool filter_value__is_anywhere(const struct filter_value *value)
{
	return value->symbol.text && !strcmp(value->file.text, "*");
}

static void want_in_debug_info(struct wanted_in_debug_info **list, struct wanted_name name,
			       const char *word, struct filter_arena *arena)
{
	struct wanted_in_debug_info *wanted = filter_arena__alloc(arena, 1, sizeof(*wanted));

	if (!wanted)
		return;
	*wanted = (struct wanted_in_debug_info) {
		.next = *list, .name = name, .nearest.word = word,
	};
	*list = wanted;
}

void wanted_symbols__add(struct wanted_symbols *wanted, const struct filter_test *test,
			 struct filter_arena *arena)
{
	const struct filter_value *value;

	filter_test__for_each_value(test, value) {
		struct wanted_name name = {
			.text = value->string, .glob = value->glob, .test = test, .value = value,
		};

		if (filter_type__is_source_code(test->field->type)) {
			const char *file = value->source_file.text, *slash = strrchr(file, '/');

			want_in_debug_info(&wanted->sources, name, slash ? slash + 1 : file, arena);
			continue;
		}
		if (test->field->type == FILTER_TYPE_INLINE)
			want_in_debug_info(&wanted->inlines, name, value->symbol.text ?: name.text,
					   arena);

		want(wanted, name, arena);
		if (!value->symbol.text)
			continue;
		name.text = value->symbol.text;
		name.glob = value->symbol.glob;
		name.in_file = !filter_value__is_anywhere(value);
		want(wanted, name, arena);
	}
}

const struct wanted_in_debug_info *
wanted_symbols__in_debug_info(const struct wanted_symbols *wanted,
			      const struct filter_value *value)
{
	const struct wanted_in_debug_info *at = value->source_file.text ? wanted->sources :
									  wanted->inlines;

	while (at && at->name.value != value)
		at = at->next;
	return at;
}

void wanted_symbols__exit(struct wanted_symbols *wanted)
{
	hashmap__free(wanted->exact);
}

static bool can_match(enum filter_type type, const struct symbol *sym)
{
	if (!sym)
		return type == FILTER_TYPE_INLINE;
	return type != FILTER_TYPE_DATA_SYM || symbol__type(sym) == STT_OBJECT;
}

static bool is_mangled(const char *name)
{
	return strstarts(name, "_Z") || strstarts(name, "_R");
}

static bool spell_name(const char *name, bool has_mangled, filter_spelling_fn fn, void *priv)
{
	enum filter_name_form form = FILTER_NAME_PLAIN;

	if (has_mangled)
		form = is_mangled(name) ? FILTER_NAME_MANGLED : FILTER_NAME_DEMANGLED;
	/* In kallsyms, a tab and the module follow. */
	return filter_name__spell(name, strcspn(name, "\t"), form, fn, priv);
}

static bool spell_symbol(const struct symbol *sym, filter_spelling_fn fn, void *priv)
{
	const struct symbol_alias *alias;
	bool has_mangled = false, ok;

	for (alias = sym->aliases; alias; alias = alias->next)
		has_mangled |= is_mangled(alias->name) && !is_mangled(sym->name);

	ok = spell_name(sym->name, has_mangled, fn, priv);
	for (alias = sym->aliases; alias; alias = alias->next)
		ok &= spell_name(alias->name, has_mangled, fn, priv);
	return ok;
}

void symbol_matches__add(struct symbol_matches *matches, const struct wanted_name *wanted,
			 struct filter_range range, struct filter_arena *arena)
{
	struct symbol_match *at = filter_arena__extend(arena, matches->at, matches->nr,
						       sizeof(*at));

	if (!at)
		return;
	matches->at = at;
	at[matches->nr++] = (struct symbol_match) { .wanted = wanted, .range = range };
}

bool symbol_matches__have(const struct symbol_matches *matches, const struct filter_value *value)
{
	for (int i = 0; i < matches->nr; i++) {
		if (matches->at[i].wanted->value == value)
			return true;
	}
	return false;
}

static void add_match(struct search *s, const struct wanted_name *wanted)
{
	const struct symbol *sym = s->sym;
	struct filter_range range = {};

	s->named = true;
	if (!s->arena || !can_match(wanted->test->field->type, sym))
		return;
	for (int i = s->first; i < s->matches.nr; i++) {
		if (s->matches.at[i].wanted == wanted)
			return;
	}

	if (sym) {
		range.low = sym->start;
		range.high = sym->end > sym->start ? sym->end - 1 : sym->start;
	}
	symbol_matches__add(&s->matches, wanted, range, s->arena);
}

static void try_spelling(void *priv, const char *text, size_t len, enum filter_spelling_kind kind)
{
	const struct wanted_name key = { .text = text, .len = len };
	struct search *s = priv;
	struct hashmap_entry *entry;

	if (s->wanted->exact) {
		hashmap__for_each_key_entry(s->wanted->exact, entry, (long)&key)
			add_match(s, entry->pvalue);
	}
	for (const struct wanted_name *name = s->wanted->globs; name; name = name->next_glob) {
		if (filter_spelling__suits_glob(kind, name->text) &&
		    filter_long_glob__match(name->glob, text, len))
			add_match(s, name);
	}
}

/* A quick test that most names fail. */
static bool is_promising(const struct wanted_symbols *wanted, const char *name)
{
	if (!wanted->globs && !wanted->initials[(u8)*name] && filter_name__keeps_start(name))
		return false;
	return filter_clues__allow(&wanted->clues, name);
}

bool wanted_symbols__may_name(const struct wanted_symbols *wanted, const char *name)
{
	struct search s = { .wanted = wanted };

	if (!is_promising(wanted, name))
		return false;
	if (!spell_name(name, /*has_mangled=*/false, try_spelling, &s))
		return true;
	/* Its form depends on its aliases. Only these names gain spellings in the other. */
	if (strpbrk(name, "<[:") && !spell_name(name, /*has_mangled=*/true, try_spelling, &s))
		return true;
	return s.named;
}

static bool has_promising_name(const struct wanted_symbols *wanted, const struct symbol *sym)
{
	bool has = is_promising(wanted, sym->name);

	for (const struct symbol_alias *alias = sym->aliases; alias && !has; alias = alias->next)
		has = is_promising(wanted, alias->name);
	return has;
}

/* Give @sym the matches of the names of @named. */
static void match_symbol(struct search *s, const struct symbol *sym, const struct symbol *named)
{
	s->sym = sym;
	s->first = s->matches.nr;
	if (!spell_symbol(named, try_spelling, s))
		s->arena->failed = true;
}

static bool is_variant_named(const char *name, const struct symbol *ifunc)
{
	bool is = filter_name__is_variant(name, ifunc->name);

	for (const struct symbol_alias *alias = ifunc->aliases; alias && !is; alias = alias->next)
		is = alias->ifunc && filter_name__is_variant(name, alias->name);
	return is;
}

static bool is_variant(const struct symbol *sym, const struct symbol *ifunc)
{
	bool is = is_variant_named(sym->name, ifunc);

	for (const struct symbol_alias *alias = sym->aliases; alias && !is; alias = alias->next)
		is = is_variant_named(alias->name, ifunc);
	return is && sym != ifunc;
}

/* The code of an indirect function only chooses a variant, once. The time goes to that. */
static void match_variants(struct search *s, struct dso *dso, const struct symbol *ifunc)
{
	int first = s->first, end = s->matches.nr;
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(dso, sym, node) {
		if (is_variant(sym, ifunc))
			match_symbol(s, sym, ifunc);
	}
	for (int i = first; i < end; i++)
		s->matches.at[i].no_variants = s->matches.nr == end;
}

struct symbol_matches wanted_symbols__find(const struct wanted_symbols *wanted, struct dso *dso,
					   struct filter_arena *arena)
{
	struct search s = { .wanted = wanted, .arena = arena };
	struct rb_node *node;
	struct symbol *sym;

	if (!wanted->exact && !wanted->globs)
		return s.matches;

	dso__for_each_symbol(dso, sym, node) {
		if (!has_promising_name(wanted, sym))
			continue;
		match_symbol(&s, sym, sym);
		if (s.matches.nr > s.first &&
		    (symbol__type(sym) == STT_GNU_IFUNC || symbol__ifunc_alias(sym)))
			match_variants(&s, dso, sym);
	}
	arena->failed |= symbol_aliases__incomplete();
	return s.matches;
}

struct symbol_matches wanted_symbols__find_inline(const struct wanted_symbols *wanted,
						  const char *name, const char *demangled,
						  struct filter_arena *arena)
{
	struct search s = { .wanted = wanted, .arena = arena };

	if (!spell_name(name, demangled, try_spelling, &s) ||
	    (demangled && !spell_name(demangled, /*has_mangled=*/true, try_spelling, &s)))
		arena->failed = true;
	return s.matches;
}

void nearest_name__consider(struct nearest_name *nearest, const char *text, size_t len)
{
	struct filter_guess guess = { .word = nearest->word, .len = strlen(nearest->word) };
	char name[sizeof(nearest->name)];

	if (len >= sizeof(name))
		return;
	memcpy(name, text, len);
	name[len] = '\0';

	filter_guess__consider(&guess, name);
	if (guess.best && (!*nearest->name || guess.distance < nearest->distance)) {
		strcpy(nearest->name, name);
		nearest->distance = guess.distance;
	}
}

static void consider_spelling(void *priv, const char *text, size_t len,
			      enum filter_spelling_kind kind __maybe_unused)
{
	nearest_name__consider(priv, text, len);
}

void nearest_name__consider_symbols(struct nearest_name *nearest, struct dso *dso,
				    enum filter_type type)
{
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(dso, sym, node) {
		if (can_match(type, sym))
			spell_symbol(sym, consider_spelling, nearest);
	}
}

static int consider_variable(void *priv, const char *name, char type, u64 start __maybe_unused)
{
	if (strchr("bBdD", type))
		spell_name(name, /*has_mangled=*/false, consider_spelling, priv);
	return 0;
}

static int consider_any(void *priv, const char *name, char type, u64 start)
{
	return consider_variable(priv, name, kallsyms__is_function(type) ? 'd' : type, start);
}

void nearest_name__consider_kallsyms(struct nearest_name *nearest, enum filter_type type)
{
	kallsyms_cache__parse("/proc/kallsyms", nearest,
			      type == FILTER_TYPE_DATA_SYM ? consider_variable : consider_any);
}
