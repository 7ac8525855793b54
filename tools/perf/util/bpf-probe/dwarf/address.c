// SPDX-License-Identifier: GPL-2.0
/*
 * Where a global variable is at run time. A process may map its file anywhere,
 * but the variable keeps its link-time distance from the probe, whose address
 * the prologue can read. In the kernel or a module, the address is a constant
 * once they are loaded.
 */
#include <string.h>

#include "address.h"
#include "elf-file.h"

/* A symbol that is not static, in the file that has the debug information. */
static bool debug_symbol(struct scope *scope, const char *name, Dwarf_Addr *address)
{
	Dwfl_Module *file = scope->debug_file;
	int count = file ? dwfl_module_getsymtab(file) : 0;

	for (int i = 1; i < count; i++) {
		GElf_Sym sym;
		const char *found = dwfl_module_getsym_info(file, i, &sym, address, NULL, NULL,
							    NULL);

		if (found && sym.st_shndx != SHN_UNDEF && GELF_ST_TYPE(sym.st_info) != STT_TLS &&
		    GELF_ST_BIND(sym.st_info) != STB_LOCAL && !strcmp(found, name)) {
			*address -= scope->bias;
			return true;
		}
	}
	return false;
}

/* KASLR moves all of vmlinux by the same distance as _stext. */
static bool kernel_address(struct scope *scope, Dwarf_Addr address, uint64_t *result)
{
	Dwarf_Addr start, end;

	if (debug_symbol(scope, "__per_cpu_start", &start) &&
	    debug_symbol(scope, "__per_cpu_end", &end) && start <= address && address < end)
		return scope__per_cpu(scope);
	if (!debug_symbol(scope, "_stext", &start))
		return scope__fail(scope, "vmlinux has no symbol table");
	if (!scope->kernel->symbol(scope, "_stext", result))
		return false;
	*result += address - start;
	return true;
}

/* Each section of a module is loaded at an address of its own. */
static bool module_address(struct scope *scope, Dwarf_Addr address, uint64_t *result)
{
	Dwfl_Module *module = scope->debug_file;
	int index = dwfl_module_relocate_address(module, &address);
	const char *section = index < 0 ? NULL : dwfl_module_relocation_info(module, index, NULL);

	if (!section)
		return scope__optimised_out(scope);
	if (!scope->kernel->section(scope, section, result))
		return false;
	*result += address;
	return true;
}

bool scope__address(struct scope *scope, Dwarf_Addr address, struct prologue_expr *result)
{
	uint64_t running = 0;

	if (scope->target.uprobe) {
		/* The linker gives a variable that it has discarded the address 0 or -1. */
		if (!address || address == ~0ULL >> (64 - 8 * scope->target.regs->word_size))
			return scope__optimised_out(scope);
		prologue_expr__probe_addr(result);
		prologue_expr__alu_imm(result, BPF_ADD, address - scope->pc);
		return true;
	}
	if (!(scope->module ? module_address : kernel_address)(scope, address, &running))
		return false;
	prologue_expr__const(result, running);
	return true;
}

bool scope__dynamic_symbol(struct scope *scope, const char *name, struct prologue_expr *result)
{
	uint64_t slot;

	if (!scope->elf || !elf__find_got_slot(scope->elf, name, &slot) ||
	    !scope__address(scope, slot, result))
		return false;
	prologue_expr__load(result, scope->target.regs->word_size, false);
	return true;
}

bool scope__symbol(struct scope *scope, const char *name, struct prologue_expr *result)
{
	Dwarf_Addr address;
	uint64_t running;

	if (scope__dynamic_symbol(scope, name, result))
		return true;
	if (debug_symbol(scope, name, &address) ||
	    (scope->elf && elf__find_symbol(scope->elf, name, &address)))
		return scope__address(scope, address, result);
	if (scope->elf)
		return scope__fail(scope, "'%s' is thread-local, or not defined in this file",
				   name);
	if (!scope->kernel->symbol(scope, name, &running))
		return false;
	prologue_expr__const(result, running);
	return true;
}
