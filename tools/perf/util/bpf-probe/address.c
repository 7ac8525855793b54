// SPDX-License-Identifier: GPL-2.0
/*
 * Where a global is at run time. In a process, that is a fixed distance from
 * the probe; in the kernel or a module, it is a constant once they are loaded.
 */
#include <string.h>

#include "scope.h"

static uint64_t translate(Elf *elf, uint64_t from, bool to_offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t into = from - (to_offset ? segment.p_vaddr : segment.p_offset);

		if (segment.p_type == PT_LOAD && into < segment.p_filesz)
			return into + (to_offset ? segment.p_offset : segment.p_vaddr);
	}
	return from;
}

uint64_t elf__file_offset(Elf *elf, uint64_t address)
{
	return translate(elf, address, true);
}

uint64_t elf__address(Elf *elf, uint64_t file_offset)
{
	return translate(elf, file_offset, false);
}

/* A symbol that is not static, in the file that has the debug information. */
static bool debug_symbol(struct scope *scope, const char *name, Dwarf_Addr *address)
{
	struct debuginfo *dbg = scope->finder ? scope->finder->dbg : NULL;
	int count = dbg ? dwfl_module_getsymtab(dbg->mod) : 0;

	for (int i = 1; i < count; i++) {
		GElf_Sym sym;
		const char *found = dwfl_module_getsym_info(dbg->mod, i, &sym, address, NULL, NULL,
							    NULL);

		if (found && sym.st_shndx != SHN_UNDEF && GELF_ST_TYPE(sym.st_info) != STT_TLS &&
		    GELF_ST_BIND(sym.st_info) != STB_LOCAL && !strcmp(found, name)) {
			*address -= dbg->bias;
			return true;
		}
	}
	return false;
}

static bool kernel_address(struct scope *scope, Dwarf_Addr address, u64 *result)
{
	Dwarf_Addr start, end;

	if (debug_symbol(scope, "__per_cpu_start", &start) &&
	    debug_symbol(scope, "__per_cpu_end", &end) && start <= address && address < end)
		return scope__fail(scope, PER_CPU);
	if (!debug_symbol(scope, "_stext", &start))
		return scope__fail(scope, "vmlinux has no symbol table");
	if (!scope__loaded_symbol(scope, "_stext", result))
		return false;
	*result += address - start;
	return true;
}

/* The sections of a module are loaded apart. */
static bool module_address(struct scope *scope, Dwarf_Addr address, u64 *result)
{
	Dwfl_Module *module = scope->finder->dbg->mod;
	int index = dwfl_module_relocate_address(module, &address);
	const char *section = index < 0 ? NULL : dwfl_module_relocation_info(module, index, NULL);

	if (!section)
		return scope__fail(scope, OPTIMISED_OUT);
	if (!scope__loaded_section(scope, section, result))
		return false;
	*result += address;
	return true;
}

bool scope__address(struct scope *scope, Dwarf_Addr address, struct prologue_expr *result)
{
	u64 running = 0;

	if (scope->target.uprobe) {
		/* That is what the linker leaves for a variable that it has discarded. */
		if (!address || address == ~0ULL >> (64 - 8 * scope->target.regs->word_size))
			return scope__fail(scope, OPTIMISED_OUT);
		prologue_expr__probe_addr(result);
		prologue_expr__alu_imm(result, BPF_ADD, address - scope->pc);
		return true;
	}
	if (!(scope->module ? module_address : kernel_address)(scope, address, &running))
		return false;
	prologue_expr__const(result, running);
	return true;
}

static bool symbol_is(Elf *elf, Elf_Scn *table, size_t index, const char *name, GElf_Sym *sym)
{
	const char *found;
	GElf_Shdr shdr;

	if (!gelf_getshdr(table, &shdr) || !gelf_getsym(elf_getdata(table, NULL), index, sym))
		return false;
	found = elf_strptr(elf, shdr.sh_link, sym->st_name);
	return found && !strcmp(found, name);
}

static bool elf_symbol(Elf *elf, const char *name, Dwarf_Addr *address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	GElf_Sym sym;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &shdr)) {
		if ((shdr.sh_type != SHT_SYMTAB && shdr.sh_type != SHT_DYNSYM) || !shdr.sh_entsize)
			continue;
		for (size_t i = 1; i < shdr.sh_size / shdr.sh_entsize; i++) {
			if (symbol_is(elf, section, i, name, &sym) && sym.st_shndx != SHN_UNDEF &&
			    GELF_ST_TYPE(sym.st_info) != STT_TLS) {
				*address = sym.st_value;
				return true;
			}
		}
	}
	return false;
}

/* The type of the relocation that puts a variable's address in the global offset table. */
static unsigned int got_relocation(Elf *elf)
{
	GElf_Ehdr header;

	switch (gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE) {
	case EM_386:
		return R_386_GLOB_DAT;
	case EM_AARCH64:
		return R_AARCH64_GLOB_DAT;
	case EM_ARM:
		return R_ARM_GLOB_DAT;
	case EM_S390:
		return R_390_GLOB_DAT;
	default:
		return R_X86_64_GLOB_DAT;
	}
}

static bool read_relocation(Elf_Scn *section, const GElf_Shdr *shdr, int index, GElf_Rel *rel)
{
	GElf_Rela rela;

	if (shdr->sh_type == SHT_REL)
		return gelf_getrel(elf_getdata(section, NULL), index, rel);
	if (shdr->sh_type != SHT_RELA || !gelf_getrela(elf_getdata(section, NULL), index, &rela))
		return false;
	*rel = (GElf_Rel){ .r_offset = rela.r_offset, .r_info = rela.r_info };
	return true;
}

bool scope__dynamic_symbol(struct scope *scope, const char *name, struct prologue_expr *result)
{
	Elf_Scn *section = NULL;
	Elf *elf = scope->elf;
	GElf_Shdr shdr;
	GElf_Rel rel;
	GElf_Sym sym;

	while (elf && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &shdr)) {
		for (int i = 0; read_relocation(section, &shdr, i, &rel); i++) {
			if (GELF_R_TYPE(rel.r_info) != got_relocation(elf) ||
			    !symbol_is(elf, elf_getscn(elf, shdr.sh_link), GELF_R_SYM(rel.r_info),
				       name, &sym) ||
			    !scope__address(scope, rel.r_offset, result))
				continue;
			prologue_expr__load(result, scope->target.regs->word_size, false);
			return true;
		}
	}
	return false;
}

bool scope__symbol(struct scope *scope, const char *name, struct prologue_expr *result)
{
	Dwarf_Addr address;
	u64 running;

	if (scope__dynamic_symbol(scope, name, result))
		return true;
	if (debug_symbol(scope, name, &address) ||
	    (scope->elf && elf_symbol(scope->elf, name, &address)))
		return scope__address(scope, address, result);
	if (scope->elf)
		return scope__fail(scope, "'%s' is thread-local, or not defined in this file",
				   name);
	if (!scope__loaded_symbol(scope, name, &running))
		return false;
	prologue_expr__const(result, running);
	return true;
}
