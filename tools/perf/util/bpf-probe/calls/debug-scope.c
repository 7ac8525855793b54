// SPDX-License-Identifier: GPL-2.0
/*
 * From the address of a site to its function in DWARF, reading only the unit that has it.
 */
#include "util/bpf-probe/dwarf/die.h"
#include "util/bpf-probe/object.h"
#include "util/debuginfo.h"
#include "debug-file.h"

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

static int take_if_at_site(Dwarf_Die *function, void *priv)
{
	struct site_scope *s = priv;

	/* A function that the linker has discarded is left at 0, and may reach into real code. */
	if (dwarf_haspc(function, s->scope.pc) <= 0 || (!s->scope.module && starts_at(function, 0)))
		return DWARF_CB_OK;
	s->subprogram = *function;
	return DWARF_CB_ABORT;
}

static bool search_unit(struct site_scope *s)
{
	Dwarf_Die split;
	uint8_t type;

	if (!dwarf_cu_info(s->unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.cu)
		s->unit = split;
	return dwarf_getfuncs(&s->unit, take_if_at_site, s, 0) > 0;
}

static bool find_subprogram(struct site_scope *s, Dwarf *dwarf)
{
	Dwarf_CU *cu = NULL;

	if (dwarf_addrdie(dwarf, s->scope.pc, &s->unit) && search_unit(s))
		return true;
	/* clang writes no .debug_aranges. */
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &s->unit, NULL)) {
		if (dwarf_haspc(&s->unit, s->scope.pc) > 0 && search_unit(s))
			return true;
	}
	return false;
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
	    !find_subprogram(s, dwarf->dbg))
		return false;
	/* An assembler describes its functions too, but knows none of their types. */
	if (dwarf_srclang(&s->unit) == DW_LANG_Mips_Assembler)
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

/* gcc also describes the pieces of a function that it has split as copies of it. */
static int is_copy_elsewhere(Dwarf_Die *instance, void *priv)
{
	struct site_scope *s = priv;
	Dwarf_Die host, origin, own_origin;
	Dwarf_Addr entry;

	if (dwarf_tag(instance) != DW_TAG_inlined_subroutine || die_entrypc(instance, &entry) ||
	    !die_find_realfunc(&s->unit, entry, &host))
		return 0;
	return !die__reference(&host, DW_AT_abstract_origin, &origin) ||
	       !die__reference(&s->subprogram, DW_AT_abstract_origin, &own_origin) ||
	       origin.addr != own_origin.addr;
}

bool site_scope__has_inlined_copies(struct site_scope *s)
{
	Dwarf_Die origin;

	return die__reference(&s->subprogram, DW_AT_abstract_origin, &origin) &&
	       die_walk_instances(&origin, is_copy_elsewhere, s) > 0;
}
