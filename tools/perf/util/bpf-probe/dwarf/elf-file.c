// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "elf-file.h"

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

static bool symbol_is(Elf *elf, Elf_Scn *table, size_t index, const char *name, GElf_Sym *sym)
{
	const char *found;
	GElf_Shdr shdr;

	if (!gelf_getshdr(table, &shdr) || !gelf_getsym(elf_getdata(table, NULL), index, sym))
		return false;
	found = elf_strptr(elf, shdr.sh_link, sym->st_name);
	return found && !strcmp(found, name);
}

bool elf__find_symbol(Elf *elf, const char *name, uint64_t *address)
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

bool elf__find_got_slot(Elf *elf, const char *name, uint64_t *address)
{
	unsigned int type = got_relocation(elf);
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;
	GElf_Rel rel;
	GElf_Sym sym;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &shdr)) {
		Elf_Scn *symbols = elf_getscn(elf, shdr.sh_link);

		for (int i = 0; read_relocation(section, &shdr, i, &rel); i++) {
			if (GELF_R_TYPE(rel.r_info) == type &&
			    symbol_is(elf, symbols, GELF_R_SYM(rel.r_info), name, &sym)) {
				*address = rel.r_offset;
				return true;
			}
		}
	}
	return false;
}
