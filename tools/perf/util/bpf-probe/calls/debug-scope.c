// SPDX-License-Identifier: GPL-2.0
/*
 * From the address of a site to its function in DWARF, reading only the unit that has it.
 */
#include <string.h>

#include "util/bpf-probe/dwarf/die.h"
#include "util/bpf-probe/object.h"
#include "util/debuginfo.h"
#include "debug-file.h"

/* So much DWARF of a file is searched for copies in other units, at some 10 ms a megabyte. */
#define MAX_SEARCHED	(2 << 20)
#define MAX_DEPTH	64

void site_scope__init(struct site_scope *s, const struct call_site *site)
{
	s->scope = (struct scope){
		.target = site->target,
		.pc = site->address,
		.module = site->module,
		.kernel = &running_kernel,
	};
}

static bool starts_at(Dwarf_Die *function, Dwarf_Addr pc)
{
	Dwarf_Addr entry;

	return !die_entrypc(function, &entry) && entry == pc;
}

static const char *symbol_of(Dwarf_Die *function)
{
	return die_get_linkage_name(function) ?: dwarf_diename(function) ?: "";
}

/* A linker or a compiler may fold identical functions, so an address can have several. */
struct function_search {
	struct site_scope *s;
	const struct call_site *site;
	bool found, is_named;
	bool named_elsewhere;	/* the site's own function is described, but not with this code */
};

static bool is_the_named(Dwarf_Die *function, const struct call_site *site)
{
	if (site->scope_die)
		return dwarf_dieoffset(function) == site->scope_die;
	return !strcmp(symbol_of(function), site->symbol);
}

static int take_if_at_site(Dwarf_Die *function, void *priv)
{
	struct function_search *search = priv;
	struct site_scope *s = search->s;
	bool is_named = is_the_named(function, search->site);

	/* A function that the linker has discarded is left at 0, and may reach into real code. */
	if (dwarf_haspc(function, s->scope.pc) <= 0 ||
	    (!s->scope.module && starts_at(function, 0))) {
		search->named_elsewhere |= is_named && !dwarf_hasattr(function, DW_AT_inline);
		return DWARF_CB_OK;
	}
	if (search->found && strcmp(symbol_of(function), symbol_of(&s->subprogram)))
		s->folded_with = symbol_of(is_named ? &s->subprogram : function);
	if (!search->found || (is_named && !search->is_named)) {
		s->subprogram = *function;
		search->found = true;
		search->is_named = is_named;
	}
	return DWARF_CB_OK;
}

static Dwarf_Die full_unit(Dwarf_Die *unit)
{
	Dwarf_Die split;
	uint8_t type;

	return !dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	       type == DW_UT_skeleton && split.cu ? split : *unit;
}

static void search_unit(struct function_search *search, Dwarf_Die *unit)
{
	Dwarf_Die full = full_unit(unit);

	/* An assembler describes its functions too, but knows none of their types. */
	if (dwarf_srclang(&full) != DW_LANG_Mips_Assembler)
		dwarf_getfuncs(&full, take_if_at_site, search, 0);
}

static bool find_subprogram(struct site_scope *s, const struct call_site *site, Dwarf *dwarf)
{
	struct function_search search = { .s = s, .site = site };
	Dwarf_Die first = {}, unit;
	Dwarf_CU *cu = NULL;

	s->folded_with = NULL;
	if (dwarf_addrdie(dwarf, s->scope.pc, &first))
		search_unit(&search, &first);
	/* clang writes no .debug_aranges. */
	while (!search.is_named && !(search.found && (site->scope_die || !site->target.uprobe)) &&
	       !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL)) {
		if (unit.addr != first.addr && dwarf_haspc(&unit, s->scope.pc) > 0)
			search_unit(&search, &unit);
	}
	/* The other function's names and types would be wrong. */
	if (search.found && !search.is_named && search.named_elsewhere && !site->scope_die) {
		s->folded_with = symbol_of(&s->subprogram);
		return false;
	}
	return search.found && dwarf_diecu(&s->subprogram, &s->unit, NULL, NULL);
}

/* The finder's scope may be a block. The variables are those of the function around it. */
static void find_function(struct site_scope *s, Dwarf *dwarf, Dwarf_Off scope_die)
{
	if (scope_die && dwarf_offdie(dwarf, scope_die, &s->function)) {
		if (dwarf_tag(&s->function) == DW_TAG_inlined_subroutine)
			return;
		if (dwarf_tag(&s->function) == DW_TAG_lexical_block &&
		    die_find_inlinefunc(&s->subprogram, s->scope.pc, &s->function))
			return;
	}
	s->function = s->subprogram;
}

bool site_scope__find(struct site_scope *s, const struct call_site *site,
		      const struct site_debug_file *file)
{
	struct debuginfo *dwarf = file->dwarf;
	struct scope *scope = &s->scope;

	scope->elf = file->elf;
	if (!dwarf || (!site->target.uprobe && !kernel_dwarf__address(dwarf, site, &scope->pc)) ||
	    !find_subprogram(s, site, dwarf->dbg))
		return false;
	find_function(s, dwarf->dbg, site->scope_die);

	scope->dwarf = dwarf->dbg;
	scope->debug_file = dwarf->mod;
	scope->bias = dwarf->bias;
	scope->debug_frame = dwarf_getcfi(dwarf->dbg);
	scope->unit = &s->unit;
	scope->subprogram = &s->subprogram;
	scope->function = &s->function;
	scope->at_entry = starts_at(&s->subprogram, scope->pc);
	scope->at_function_start = starts_at(&s->function, scope->pc);
	scope->body_pc = scope->pc;
	if (scope->at_entry)
		die_skip_prologue(&s->subprogram, &s->unit, &scope->body_pc);
	return true;
}

/* Each unit that includes a header has a DIE of its own for a function there. */
static bool is_same_function(Dwarf_Die *a, Dwarf_Die *b)
{
	int line_a = 0, line_b = 0;

	if (a->cu == b->cu)
		return die__origin(a).addr == die__origin(b).addr;
	return !strcmp(symbol_of(a), symbol_of(b)) && !dwarf_decl_line(a, &line_a) &&
	       !dwarf_decl_line(b, &line_b) && line_a == line_b;
}

static bool holds_copy(Dwarf_Die *parent, Dwarf_Die *function, int depth)
{
	Dwarf_Addr entry;
	Dwarf_Die child;

	die__for_each_child(parent, &child) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine && is_same_function(&child, function) &&
		    !die_entrypc(&child, &entry))
			return true;
		/* gcc also describes the pieces of a function that it has split as copies of it. */
		if (dwarf_haschildren(&child) > 0 && depth < MAX_DEPTH &&
		    !(tag == DW_TAG_subprogram && is_same_function(&child, function)) &&
		    holds_copy(&child, function, depth + 1))
			return true;
	}
	return false;
}

/* Is it from a header, or has link-time optimisation moved it to another unit? */
static bool is_from_other_file(struct site_scope *s)
{
	Dwarf_Die origin = die__origin(&s->subprogram);
	const char *file;

	if (origin.cu != s->unit.cu)
		return true;
	file = die_get_decl_file(&s->subprogram);
	return file && strcmp(basename(file), basename(dwarf_diename(&s->unit) ?: ""));
}

bool site_scope__has_inlined_copies(struct site_scope *s, struct site_debug_file *file)
{
	Dwarf_Off offset, next;
	Dwarf_Die unit;
	size_t header;

	if (dwarf_hasattr(&s->subprogram, DW_AT_abstract_origin) &&
	    holds_copy(&s->unit, &s->subprogram, 0))
		return true;
	if (!is_from_other_file(s))
		return false;
	for (offset = 0; !dwarf_nextcu(s->scope.dwarf, offset, &next, &header, NULL, NULL, NULL);
	     offset = next) {
		file->searched += next - offset;
		if (file->searched > MAX_SEARCHED)
			break;
		if (dwarf_offdie(s->scope.dwarf, offset + header, &unit) &&
		    holds_copy(&unit, &s->subprogram, 0))
			return true;
	}
	return false;
}
