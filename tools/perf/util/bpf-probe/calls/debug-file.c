// SPDX-License-Identifier: GPL-2.0
/*
 * Opening debug info once for all the sites of a file. A distribution's is
 * compressed, and takes far longer to open than to search.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <bpf/btf.h>

#include "util/debuginfo.h"
#include "util/symbol.h"
#include "debug-file.h"

/* This much takes a few milliseconds to decompress. */
#define MAX_COMPRESSED (256 << 10)

static LIST_HEAD(open_files);

static const char *name_of(const struct call_site *site)
{
	return site->path ?: site->module ?: "";
}

static struct site_debug_file *find_open(const struct call_site *site)
{
	struct site_debug_file *file;

	list_for_each_entry(file, &open_files, node) {
		if (!strcmp(file->name, name_of(site)))
			return file;
	}
	return NULL;
}

static Elf *open_elf(const char *path, int *fd)
{
	elf_version(EV_CURRENT);
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? NULL : elf_begin(*fd, ELF_C_READ_MMAP, NULL);
}

static void close_elf(Elf *elf, int fd)
{
	elf_end(elf);
	if (fd >= 0)
		close(fd);
}

struct site_debug_file *site_debug_file__get(const struct call_site *site)
{
	struct site_debug_file *file = find_open(site);

	if (file) {
		file->users++;
		return file;
	}

	file = malloc(sizeof(*file));
	if (!file)
		return NULL;
	*file = (struct site_debug_file){ .users = 1, .fd = -1, .name = strdup(name_of(site)) };
	if (!file->name) {
		free(file);
		return NULL;
	}
	if (site->target.uprobe) {
		file->elf = open_elf(site->path, &file->fd);
		file->dwarf = file->elf ? debuginfo__new(site->path) : NULL;
	} else {
		file->dwarf = kernel_dwarf__open(site->module);
	}
	list_add(&file->node, &open_files);
	return file;
}

void site_debug_file__put(struct site_debug_file *file)
{
	if (!file || --file->users)
		return;
	list_del(&file->node);
	debuginfo__delete(file->dwarf);
	close_elf(file->elf, file->fd);
	btf__free(file->btf);
	btf__free(file->base_btf);
	free(file->name);
	free(file);
}

bool site_debug_file__is_at_hand(const struct call_site *site)
{
	GElf_Ehdr header;
	GElf_Shdr section;
	bool at_hand;
	Elf *elf;
	int fd;

	if (find_open(site))
		return true;
	if (!site->target.uprobe)
		return false;

	elf = open_elf(site->path, &fd);
	at_hand = gelf_getehdr(elf, &header) &&
		  elf_section_by_name(elf, &header, &section, ".debug_info", NULL) &&
		  (!(section.sh_flags & SHF_COMPRESSED) || section.sh_size <= MAX_COMPRESSED);
	close_elf(elf, fd);
	return at_hand;
}

struct btf *site_debug_file__btf(struct site_debug_file *file)
{
	/* libbpf would complain, and go looking for a vmlinux that may be another kernel's. */
	if (!file->base_btf && !access("/sys/kernel/btf/vmlinux", R_OK))
		file->base_btf = btf__load_vmlinux_btf();
	if (!*file->name)
		return file->base_btf;
	if (file->base_btf && !file->btf)
		file->btf = btf__load_module_btf(file->name, file->base_btf);
	return file->btf;
}
