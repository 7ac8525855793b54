// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>

#include "util/build-id.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "symbol-tables.h"

/* The bits of a symbol's version that are its index. */
#define VERSION_INDEX	0x7fff

/* Look where dso__load() does. symsrc__init() refuses a file with another build id. */
static bool open_debug_file(struct symsrc *debug, struct dso *dso)
{
	static const enum dso_binary_type places[] = {
		DSO_BINARY_TYPE__BUILDID_DEBUGINFO,
		DSO_BINARY_TYPE__DEBUGLINK,
		DSO_BINARY_TYPE__BUILD_ID_CACHE,
		DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO,
		DSO_BINARY_TYPE__FEDORA_DEBUGINFO,
		DSO_BINARY_TYPE__UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__OPENEMBEDDED_DEBUGINFO,
		DSO_BINARY_TYPE__MIXEDUP_UBUNTU_DEBUGINFO,
		DSO_BINARY_TYPE__GNU_DEBUGDATA,
	};
	struct build_id id = { .size = 0 };
	char path[PATH_MAX];

	if (filename__read_build_id(dso__long_name(dso), &id) > 0)
		dso__set_build_id(dso, &id);

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (dso__read_binary_type_filename(dso, places[i], "", path, sizeof(path)) ||
		    symsrc__init(debug, dso, path, places[i]))
			continue;
		if (debug->symtab)
			return true;
		symsrc__destroy(debug);
	}
	return false;
}

int symbol_tables__open(struct symbol_tables *tables, const char *path)
{
	struct symsrc *file = &tables->file;
	struct dso *dso;
	struct stat st;

	if (stat(path, &st) || access(path, R_OK))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -ENOEXEC;
	dso = dso__new(path);
	if (!dso)
		return -ENOMEM;

	elf_version(EV_CURRENT);
	tables->has_file = !symsrc__init(file, dso, path, DSO_BINARY_TYPE__SYSTEM_PATH_DSO);
	if (tables->has_file && !file->symtab)
		tables->has_debug = open_debug_file(&tables->debug, dso);
	dso__put(dso);

	if (!tables->has_file || (file->ehdr.e_type != ET_EXEC && file->ehdr.e_type != ET_DYN))
		return -ENOEXEC;
	return 0;
}

void symbol_tables__close(struct symbol_tables *tables)
{
	if (tables->has_file)
		symsrc__destroy(&tables->file);
	if (tables->has_debug)
		symsrc__destroy(&tables->debug);
}

bool symbol_tables__are_stripped(const struct symbol_tables *tables)
{
	return tables->has_file && !tables->file.symtab && !tables->has_debug;
}

bool symbol_tables__code_offset(struct symbol_tables *tables, u64 address, u64 *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(tables->file.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

/* Some linkers give symbols to the stubs in the PLT. */
static bool is_function_section(struct symsrc *src, size_t index)
{
	const char *name;
	GElf_Shdr shdr;

	if (!gelf_getshdr(elf_getscn(src->elf, index), &shdr) || !(shdr.sh_flags & SHF_EXECINSTR))
		return false;
	name = elf_strptr(src->elf, src->ehdr.e_shstrndx, shdr.sh_name) ?: "";
	return !strstarts(name, ".plt") && !strstarts(name, ".iplt");
}

static void read_table(struct symsrc *src, Elf_Scn *table, const GElf_Shdr *shdr,
		       table_symbol_fn fn, void *priv)
{
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
	size_t section = SHN_UNDEF;
	bool has_functions = false;
	GElf_Sym sym;

	for (int i = 1; data && gelf_getsym(data, i, &sym); i++) {
		struct table_symbol found = { .address = sym.st_value, .size = sym.st_size };
		int type = GELF_ST_TYPE(sym.st_info);

		if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
			continue;
		if (sym.st_shndx != section) {
			section = sym.st_shndx;
			has_functions = is_function_section(src, section);
		}

		if (section == SHN_UNDEF)
			found.kind = TABLE_SYMBOL_IMPORT;
		else if (!has_functions)
			continue;
		else if (type == STT_GNU_IFUNC)
			found.kind = TABLE_SYMBOL_IFUNC;
		else if (type == STT_NOTYPE)
			found.kind = TABLE_SYMBOL_LABEL;

		if (src->ehdr.e_machine == EM_ARM) {
			found.thumb = found.address & 1;
			found.address -= found.thumb;
		}
		/* Calls from the same file skip the instructions that set up the TOC. */
		if (src->ehdr.e_machine == EM_PPC64)
			found.address += PPC64_LOCAL_ENTRY_OFFSET(sym.st_other);

		found.dynamic_index = table == src->dynsym ? i : 0;
		found.name = elf_strptr(src->elf, shdr->sh_link, sym.st_name);
		if (found.name && *found.name)
			fn(priv, &found);
	}
}

struct kallsyms_reader {
	const char *module;
	table_symbol_fn fn;
	void *priv;
	bool in_init;	/* in the code that was freed after booting */
};

/* @text is the name, and then for a module a tab and "[MODULE]". */
static int read_kallsyms_line(void *arg, const char *text, char type, u64 address)
{
	struct kallsyms_reader *reader = arg;
	char name[KSYM_NAME_LEN + 1], *module;
	struct table_symbol found = { .name = name, .address = address };

	if (!strcmp(text, "_sinittext") || !strcmp(text, "_einittext"))
		reader->in_init = text[1] == 's';
	/* These two name the padding before a function. */
	if (!kallsyms__is_function(type) || reader->in_init || strstarts(text, "__pfx_") ||
	    strstarts(text, "__cfi_"))
		return 0;

	strlcpy(name, text, sizeof(name));
	module = strstr(name, "\t[");
	if (module) {
		*module = '\0';
		module += strlen("\t[");
		*strchrnul(module, ']') = '\0';
		/* Code that the kernel has generated takes no kprobes. */
		if (!strcmp(module, "bpf") || strstarts(module, "__builtin__"))
			return 0;
	}
	found.module = module;
	if (!*reader->module || (module && !strcmp(module, reader->module)))
		reader->fn(reader->priv, &found);
	return 0;
}

int symbol_tables__for_each(struct symbol_tables *tables, table_symbol_fn fn, void *priv)
{
	struct symsrc *file = &tables->file, *full = tables->has_debug ? &tables->debug : file;
	struct kallsyms_reader reader = { .module = tables->module, .fn = fn, .priv = priv };

	if (!tables->has_file)
		return kallsyms__parse("/proc/kallsyms", &reader, read_kallsyms_line) ? -errno : 0;

	read_table(file, file->dynsym, &file->dynshdr, fn, priv);
	read_table(full, full->symtab, &full->symshdr, fn, priv);
	return 0;
}

static Elf_Data *section_data(Elf *elf, GElf_Word type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr shdr;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &shdr) && shdr.sh_type == type)
			return elf_getdata(section, NULL);
	}
	return NULL;
}

const char *symbol_tables__version_of(struct symbol_tables *tables, const struct table_symbol *sym)
{
	struct symsrc *file = &tables->file;
	GElf_Versym version;
	GElf_Verdaux aux;
	GElf_Verdef def;
	Elf_Data *defs;

	if (!sym->dynamic_index ||
	    !gelf_getversym(section_data(file->elf, SHT_GNU_versym), sym->dynamic_index, &version))
		return "";
	defs = section_data(file->elf, SHT_GNU_verdef);
	for (size_t at = 0; at < INT_MAX && gelf_getverdef(defs, at, &def); at += def.vd_next) {
		if (def.vd_ndx == (version & VERSION_INDEX) &&
		    gelf_getverdaux(defs, at + def.vd_aux, &aux))
			return elf_strptr(file->elf, file->dynshdr.sh_link, aux.vda_name) ?: "";
		if (!def.vd_next)
			break;
	}
	return "";
}

static const char *library_with_version(struct symsrc *file, GElf_Versym version)
{
	Elf_Data *needs = section_data(file->elf, SHT_GNU_verneed);
	GElf_Verneed need;
	GElf_Vernaux aux;

	for (size_t at = 0; at < INT_MAX && gelf_getverneed(needs, at, &need); at += need.vn_next) {
		size_t aux_at = at + need.vn_aux;

		for (int i = 0; i < need.vn_cnt && gelf_getvernaux(needs, aux_at, &aux); i++) {
			if (aux.vna_other == (version & VERSION_INDEX))
				return elf_strptr(file->elf, file->dynshdr.sh_link, need.vn_file);
			aux_at += aux.vna_next;
		}
		if (!need.vn_next)
			break;
	}
	return NULL;
}

const char *symbol_tables__library_of(struct symbol_tables *tables, const char *name)
{
	struct symsrc *file = &tables->file;
	Elf_Data *symbols = file->dynsym ? elf_getdata(file->dynsym, NULL) : NULL;
	Elf_Data *versions = section_data(file->elf, SHT_GNU_versym);
	GElf_Versym version;
	GElf_Sym sym;

	for (int i = 1; gelf_getsym(symbols, i, &sym) && gelf_getversym(versions, i, &version);
	     i++) {
		if (!strcmp(elf_strptr(file->elf, file->dynshdr.sh_link, sym.st_name) ?: "", name))
			return library_with_version(file, version);
	}
	return NULL;
}
