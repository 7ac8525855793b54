// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "elf-files.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/symbol.h"
#include "util/vdso.h"

#define NATIVE_EHDR	ElfW(Ehdr)

static const char *copy_string(struct elf_files *files, const char *text)
{
	return filter_arena__strndup(&files->arena, text, strlen(text)) ?: "";
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static void read_dynamic(struct elf_files *files, struct elf_file *file, Elf *elf, Elf_Scn *section,
			 size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Dyn dyn;

	for (int i = 0; data && gelf_getdyn(data, i, &dyn); i++) {
		const char *text, **needed;

		if (dyn.d_tag == DT_FLAGS_1 && (dyn.d_un.d_val & DF_1_PIE))
			file->executable = true;
		if (dyn.d_tag != DT_NEEDED && dyn.d_tag != DT_RUNPATH && dyn.d_tag != DT_RPATH)
			continue;

		text = copy_string(files, elf_strptr(elf, strings, dyn.d_un.d_val) ?: "");
		if (dyn.d_tag != DT_NEEDED) {
			file->run_path = text;
			continue;
		}
		needed = filter_arena__extend(&files->arena, file->needed, file->nr_needed,
					      sizeof(*needed));
		if (needed) {
			file->needed = needed;
			file->needed[file->nr_needed++] = text;
		}
	}
}

static bool read_elf(struct elf_files *files, struct elf_file *file, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr header;
	GElf_Phdr phdr;
	GElf_Shdr shdr;

	if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return false;
	file->executable = header.e_type == ET_EXEC;

	file->segments = filter_arena__alloc(&files->arena, header.e_phnum,
					     sizeof(*file->segments));
	for (int i = 0; file->segments && i < header.e_phnum && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD)
			file->segments[file->nr_segments++] = (struct elf_segment) {
				phdr.p_offset, phdr.p_vaddr, phdr.p_filesz, phdr.p_memsz,
				phdr.p_flags & PF_X,
			};
	}

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &shdr) && shdr.sh_type == SHT_DYNAMIC)
			read_dynamic(files, file, elf, section, shdr.sh_link);
	}
	return file->nr_segments;
}

static struct elf_file *add(struct elf_files *files, const char *open_path, const char *path,
			    u64 id)
{
	struct elf_file *file = filter_arena__alloc(&files->arena, 1, sizeof(*file));
	int fd = open(open_path, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool usable = file && elf && read_elf(files, file, elf);

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	if (!usable)
		return NULL;

	file->open_path = copy_string(files, open_path);
	file->path = copy_string(files, path);
	file->name = base_name(file->path);
	file->link_name = file->name;
	file->id = id;
	*(files->last ? &files->last->next : &files->first) = file;
	files->last = file;
	return file;
}

struct elf_file *elf_files__get(struct elf_files *files, const char *root, const char *path)
{
	char full[PATH_MAX], real[PATH_MAX];
	struct elf_file *file;
	struct stat st;
	u64 id;

	if (snprintf(full, sizeof(full), "%s%s", root, path) >= PATH_MAX || stat(full, &st) ||
	    !S_ISREG(st.st_mode) || !st.st_size)
		return NULL;

	id = filter_file_id(st.st_ino, st.st_size);
	for (file = files->first; file && file->id != id;)
		file = file->next;

	if (!file && *root)
		file = add(files, full, path, id);
	else if (!file && realpath(path, real))
		file = add(files, real, real, id);

	if (file && strcmp(file->name, base_name(path)))
		file->link_name = copy_string(files, base_name(path));
	return file;
}

/* Tasks of perf's own ABI share its vDSO. perf reads symbols only from files, so copy it. */
void elf_files__add_vdso(struct elf_files *files)
{
	unsigned long start = getauxval(AT_SYSINFO_EHDR);
	const NATIVE_EHDR *header = (void *)start;
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	struct elf_file *file = NULL;
	char path[64];

	if (fd < 0)
		return;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (writen(fd, header, header->e_shoff + header->e_shnum * header->e_shentsize) > 0)
		file = add(files, path, DSO__NAME_VDSO, FILTER_FILE_SPECIAL);
	if (file)
		elf_files__symbols(files, file);
	close(fd);
}

void elf_files__exit(struct elf_files *files)
{
	for (struct elf_file *file = files->first; file; file = file->next)
		map__zput(file->map);
	filter_arena__release(&files->arena);
}

const struct symbol_list *elf_files__symbols(struct elf_files *files, struct elf_file *file)
{
	if (!file->map) {
		pr_debug("filter: looking for symbols in %s\n", file->path);
		file->map = dso__new_map(file->open_path);
		if (file->map && dso__load(map__dso(file->map), file->map) > 0)
			symbol_list__from_dso(&file->symbols, map__dso(file->map), &files->arena);
	}
	return &file->symbols;
}

struct filter_addr_range elf_file__addr_range(const struct elf_file *file,
					      const struct listed_symbol *symbol)
{
	u64 start = symbol->range.low;
	const struct elf_segment *in = NULL, *first_code = NULL;
	struct filter_addr_range at = {
		.kind = FILTER_ADDR_MAPPED,
		.file = file->id,
		.range = symbol->range,
		.page_offset = start & 0xfff,
	};

	/* .bss takes no space in the file, so a later segment may have the same offsets. */
	for (int i = 0; i < file->nr_segments; i++) {
		const struct elf_segment *s = &file->segments[i];

		if (start >= s->offset && start - s->offset < s->memory_size &&
		    (!in || (s->code && !symbol->variable)))
			in = s;
		if (s->code && (!first_code || s->address < first_code->address))
			first_code = s;
	}
	if (in) {
		at.bss_start = roundup(in->offset + in->file_size, (u64)page_size);
		at.in_bss = at.range.high >= at.bss_start;
	}

	/* The kernel sets mm->start_code to the lowest segment that has code. */
	if (file->executable && in && first_code) {
		u64 shift = in->address - in->offset - first_code->address;

		at.kind = FILTER_ADDR_EXE;
		at.range.low += shift;
		at.range.high += shift;
	}
	return at;
}
