// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "selection.h"
#include "symbols.h"
#include "util/dso.h"
#include "util/kernel-support/kallsyms-cache.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/symbol.h"
#include "util/symsrc.h"

/* With more, there is little to gain from demangling each twice. */
#define MAX_PLACES	8192

/* An address whose symbols are read. They are aliases, and share the best one's extent. */
struct place {
	u64 address;
	bool wanted;	/* else it has an indirect function, which may name a PLT entry */
};

struct selection {
	const struct wanted_symbols *wanted;
	struct dso *dso;
	struct place *places;
	int nr_places;
	bool partial;
	bool or_none;	/* rather than all of them */
};

static __thread struct selection *selection;

static void load(struct map *map, struct selection *own)
{
	selection = own;
	map__load(map);
	selection = NULL;
	free(own->places);
}

bool map__load_selected(struct map *map, const struct wanted_symbols *wanted)
{
	struct selection own = { .wanted = wanted };

	load(map, &own);
	return own.partial;
}

struct dso *dso__select(struct dso *dso, const struct wanted_symbols *wanted)
{
	struct selection own = { .wanted = wanted, .or_none = true };
	struct map *map = dso__new_map(dso__long_name(dso));
	struct dso *copy;

	if (!map)
		return NULL;

	copy = dso__get(map__dso(map));
	dso__set_build_id(copy, dso__bid(dso));
	mutex_lock(dso__lock(copy));
	dso__set_nsinfo(copy, nsinfo__get(dso__nsinfo(dso)));
	mutex_unlock(dso__lock(copy));
	load(map, &own);
	map__put(map);

	if (!own.partial || !dso__has_symbols(copy))
		dso__zput(copy);
	return copy;
}

static int stop_if_wanted(void *priv __maybe_unused, const char *name, char type __maybe_unused,
			  u64 start __maybe_unused)
{
	return wanted_symbols__may_name(selection->wanted, name);
}

/* Its symbols have no sizes, and so are of no use without their neighbours. */
bool symbol_selection__omits_kallsyms(const char *filename)
{
	if (!selection || strcmp(filename, "/proc/kallsyms"))
		return false;
	selection->partial = !kallsyms_cache__parse(filename, NULL, stop_if_wanted);
	return selection->partial;
}

/* On Arm, the lowest bit marks Thumb code. */
static u64 address_of(u64 st_value)
{
	return st_value & ~1ULL;
}

static int compare_places(const void *a, const void *b)
{
	const struct place *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static struct place *find_place(u64 st_value)
{
	const struct place key = { .address = address_of(st_value) };

	return bsearch(&key, selection->places, selection->nr_places, sizeof(key), compare_places);
}

bool symbol_selection__omits(u64 st_value)
{
	return selection && (selection->partial ? !find_place(st_value) : selection->or_none);
}

#ifdef HAVE_LIBELF_SUPPORT
/* Returns false if all the symbols have to be read. */
typedef bool visit_fn(const GElf_Sym *sym, const char *name);

static bool visit_table(Elf *elf, Elf_Scn *table, size_t names_section, visit_fn *visit)
{
	Elf_Data *syms, *names;
	GElf_Sym sym;

	if (!table)
		return true;
	syms = elf_getdata(table, NULL);
	names = elf_getdata(elf_getscn(elf, names_section), NULL);
	if (!syms || !names || !names->d_buf || !names->d_size ||
	    ((char *)names->d_buf)[names->d_size - 1])
		return false;

	for (int i = 0; gelf_getsym(syms, i, &sym); i++) {
		if (sym.st_shndx == SHN_UNDEF || sym.st_shndx == SHN_ABS ||
		    GELF_ST_TYPE(sym.st_info) == STT_SECTION)
			continue;
		if (sym.st_name >= names->d_size || !visit(&sym, names->d_buf + sym.st_name))
			return false;
	}
	return true;
}

static bool visit_all(struct symsrc *symbols, struct symsrc *runtime, visit_fn *visit)
{
	return visit_table(symbols->elf, symbols->symtab, symbols->symshdr.sh_link, visit) &&
	       visit_table(symbols->elf, symbols->dynsym, symbols->dynshdr.sh_link, visit) &&
	       (runtime == symbols ||
		visit_table(runtime->elf, runtime->dynsym, runtime->dynshdr.sh_link, visit));
}

static bool is_wanted(const char *name)
{
	const struct wanted_symbols *wanted = selection->wanted;
	char *demangled;
	bool is;

	if (!filter_clues__allow_mangled(&wanted->clues, name))
		return false;
	if (wanted_symbols__may_name(wanted, name))
		return true;

	demangled = dso__demangle_sym(selection->dso, /*kmodule=*/0, name);
	is = demangled && wanted_symbols__may_name(wanted, demangled);
	free(demangled);
	return is;
}

static bool note_place(const GElf_Sym *sym, const char *name)
{
	bool wanted = is_wanted(name);

	if (!wanted && GELF_ST_TYPE(sym->st_info) != STT_GNU_IFUNC)
		return true;
	if (selection->nr_places == MAX_PLACES)
		return false;
	selection->places[selection->nr_places++] =
		(struct place) { address_of(sym->st_value), wanted };
	return true;
}

static void merge_places(void)
{
	struct place *places = selection->places;
	int nr = 0;

	qsort(places, selection->nr_places, sizeof(*places), compare_places);
	for (int i = 0; i < selection->nr_places; i++) {
		if (nr && places[nr - 1].address == places[i].address)
			places[nr - 1].wanted |= places[i].wanted;
		else
			places[nr++] = places[i];
	}
	selection->nr_places = nr;
}

/* A symbol without a size ends at the next, and an indirect function stands for its variants. */
static bool stands_alone(const GElf_Sym *sym, const char *name __maybe_unused)
{
	const struct place *place;

	if (sym->st_size && GELF_ST_TYPE(sym->st_info) != STT_GNU_IFUNC)
		return true;
	place = find_place(sym->st_value);
	return !place || !place->wanted;
}

static bool find_places(struct symsrc *symbols, struct symsrc *runtime)
{
	/* With .opd, aliases differ in st_value. */
	if (runtime->opdsec)
		return false;

	selection->places = malloc(MAX_PLACES * sizeof(*selection->places));
	if (!selection->places || !visit_all(symbols, runtime, note_place))
		return false;
	merge_places();
	return visit_all(symbols, runtime, stands_alone);
}

void symbol_selection__choose(struct dso *dso, struct symsrc *symbols, struct symsrc *runtime)
{
	/* The symbols of a vmlinux shape its maps. */
	if (!selection || selection->places || dso__kernel(dso))
		return;

	selection->dso = dso;
	selection->partial = find_places(symbols, runtime);
}
#endif /* HAVE_LIBELF_SUPPORT */
