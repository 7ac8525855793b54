// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf-files.h"
#include "selection.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/rlimit.h"
#include "util/symbol.h"

/* For all else that perf opens while it records. */
#define SPARE_FDS	48

#define FD_PATH_SIZE	32
#define FD_PATH(fd)	fd_path(fd, (char[FD_PATH_SIZE]) {})

static const char *fd_path(int fd, char path[FD_PATH_SIZE])
{
	snprintf(path, FD_PATH_SIZE, "/proc/self/fd/%d", fd);
	return path;
}

#ifdef HAVE_LIBELF_SUPPORT
static void read_dynamic(struct elf_file *file, Elf *elf, Elf_Scn *section, size_t strings,
			 struct filter_arena *arena)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Dyn dyn;

	for (int i = 0; data && gelf_getdyn(data, i, &dyn); i++) {
		const char *text, **needed;

		if (dyn.d_tag == DT_FLAGS_1 && (dyn.d_un.d_val & DF_1_PIE))
			file->executable = true;
		if (dyn.d_tag != DT_NEEDED && dyn.d_tag != DT_SONAME && dyn.d_tag != DT_RUNPATH &&
		    dyn.d_tag != DT_RPATH)
			continue;

		text = elf_strptr(elf, strings, dyn.d_un.d_val) ?: "";
		text = filter_arena__strndup(arena, text, strlen(text)) ?: "";
		if (dyn.d_tag != DT_NEEDED) {
			*(dyn.d_tag == DT_SONAME ? &file->soname : &file->run_path) = text;
			continue;
		}
		needed = filter_arena__extend(arena, file->needed, file->nr_needed,
					      sizeof(*needed));
		if (needed) {
			file->needed = needed;
			file->needed[file->nr_needed++] = text;
		}
	}
}

static void read_headers(struct elf_file *file, Elf *elf, struct filter_arena *arena)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr header;
	GElf_Phdr phdr;
	GElf_Shdr shdr;

	if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return;
	file->executable = header.e_type == ET_EXEC;

	file->segments = filter_arena__alloc(arena, header.e_phnum, sizeof(*file->segments));
	for (int i = 0; file->segments && i < header.e_phnum && gelf_getphdr(elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD)
			file->segments[file->nr_segments++] = (struct elf_segment) {
				phdr.p_offset, phdr.p_vaddr, phdr.p_filesz, phdr.p_memsz,
				phdr.p_flags & PF_X,
			};
	}

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &shdr) && shdr.sh_type == SHT_DYNAMIC)
			read_dynamic(file, elf, section, shdr.sh_link, arena);
	}
}

bool elf_file__read_headers(struct elf_file *file, struct filter_arena *arena)
{
	/* A mapping would fault if the file were cut short meanwhile. */
	Elf *elf = elf_begin(file->fd, ELF_C_READ, NULL);

	if (elf)
		read_headers(file, elf, arena);
	elf_end(elf);
	return file->nr_segments;
}
#else
bool elf_file__read_headers(struct elf_file *file __maybe_unused,
			    struct filter_arena *arena __maybe_unused)
{
	return false;
}
#endif /* HAVE_LIBELF_SUPPORT */

bool elf_file__is_ambiguous(const struct elf_file *file, struct filter_range range)
{
	const struct elf_segment *end = file->segments + file->nr_segments;

	for (const struct elf_segment *bss = file->segments; bss < end; bss++) {
		u64 from = max(bss->offset + bss->file_size, (u64)range.low);
		u64 to = min(bss->offset + bss->memory_size, (u64)range.high + 1);

		for (const struct elf_segment *later = bss + 1; later < end; later++) {
			if (max(from, later->offset) < min(to, later->offset + later->memory_size))
				return true;
		}
	}
	return false;
}

bool elf_file__has_changed(const struct elf_file *file)
{
	struct stat st;

	return !fstat(file->fd, &st) && memcmp(&st.st_mtim, &file->written, sizeof(st.st_mtim));
}

static u64 stamp_of(const struct stat *st)
{
	return filter_file_stamp(filter_file_id(st->st_ino, st->st_size), st->st_ctim.tv_sec,
				 st->st_ctim.tv_nsec);
}

/* Without a descriptor to spare, a file's symbols are read later, by its path. */
static int open_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	enum rlimit_action raised = NO_CHANGE;

	if (fd >= 0 && fd + SPARE_FDS > sysconf(_SC_OPEN_MAX))
		rlimit__increase_nofile(&raised);
	if (fd >= 0 && fd + SPARE_FDS > sysconf(_SC_OPEN_MAX)) {
		close(fd);
		return -1;
	}
	return fd;
}

static struct elf_file *add(struct elf_files *files, const char *open_path, const char *path,
			    pid_t pid)
{
	struct elf_file found = { .fd = open_file(open_path) }, *file = NULL;
	struct stat st;

	if (found.fd < 0)
		return NULL;
	if (!fstat(found.fd, &st) && elf_file__read_headers(&found, &files->arena))
		file = filter_arena__alloc(&files->arena, 1, sizeof(*file));
	if (!file) {
		close(found.fd);
		return NULL;
	}

	*file = found;
	file->device = st.st_dev;
	file->inode = st.st_ino;
	file->stamp = stamp_of(&st);
	file->split_stamp = filter_file_split_stamp(filter_file_id(st.st_ino, st.st_size),
						    st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	file->written = st.st_mtim;
	file->nsinfo = nsinfo__new(pid);
	filename__read_build_id(FD_PATH(file->fd), &file->build_id);
	file_names__init(&file->names, path, &files->arena);
	file_names__add(&file->names, file->soname);

	*(files->last ? &files->last->next : &files->first) = file;
	files->last = file;
	return file;
}

struct elf_file *elf_files__get(struct elf_files *files, const char *open_path, const char *path,
				pid_t pid)
{
	struct stat st;

	if (stat(open_path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return NULL;

	for (struct elf_file *file = files->first; file; file = file->next) {
		if (file->stamp == stamp_of(&st))
			return file;
	}
	return add(files, open_path, path, pid);
}

struct elf_file *elf_files__get_link(struct elf_files *files, const char *path)
{
	struct elf_file *file = elf_files__get(files, path, path, /*pid=*/0);

	while (file && file->names.path && strcmp(file->names.path, path)) {
		if (!file->next_link) {
			file->next_link = add(files, path, path, /*pid=*/0);
			if (file->next_link)
				file->next_link->is_link = true;
			return file->next_link;
		}
		file = file->next_link;
	}
	return file;
}

void elf_files__exit(struct elf_files *files)
{
	for (struct elf_file *file = files->first; file; file = file->next) {
		map__zput(file->map);
		nsinfo__zput(file->nsinfo);
		close(file->fd);
	}
	filter_arena__release(&files->arena);
}

bool elf_file__is_at_its_path(const struct elf_file *file)
{
	struct nscookie cookie;
	struct stat st;
	bool leads;

	nsinfo__mountns_enter(file->nsinfo, &cookie);
	leads = file->names.path && !stat(file->names.path, &st) && st.st_dev == file->device &&
		st.st_ino == file->inode;
	nsinfo__mountns_exit(&cookie);
	return leads;
}

static struct map *new_map(const struct elf_file *file)
{
	/* The path is better, as it also leads to the debug files beside it. */
	bool by_path = elf_file__is_at_its_path(file);
	struct map *map = dso__new_map(by_path ? file->names.path : FD_PATH(file->fd));
	struct dso *dso;

	if (!map)
		return NULL;

	dso = map__dso(map);
	/* Whatever was written over the file is not what the task mapped. */
	if (build_id__is_defined(&file->build_id))
		dso__set_build_id(dso, &file->build_id);
	if (by_path) {
		mutex_lock(dso__lock(dso));
		dso__set_nsinfo(dso, nsinfo__get(file->nsinfo));
		mutex_unlock(dso__lock(dso));
	}
	return map;
}

struct dso *elf_file__load(struct elf_file *file, const struct wanted_symbols *wanted)
{
	if (file->map)
		return map__dso(file->map);

	pr_debug("filter: looking for symbols in %s\n", file->names.path);
	file->map = new_map(file);
	if (!file->map)
		return NULL;

	file->partial = map__load_selected(file->map, wanted);
	return map__dso(file->map);
}

void elf_file__suggest(struct elf_file *file, enum filter_type type, struct nearest_name *nearest)
{
	struct map *whole = file->partial ? new_map(file) : NULL;

	if (whole) {
		map__load(whole);
		map__put(file->map);
		file->map = whole;
		file->partial = false;
	}
	if (file->map)
		nearest_name__consider_symbols(nearest, map__dso(file->map), type);
}

void elf_files__cache_unreachable(const struct elf_files *files)
{
	for (const struct elf_file *file = files->first; file; file = file->next) {
		struct build_id now = { .size = 0 };
		const char *path = FD_PATH(file->fd);
		char id[SBUILD_ID_SIZE];

		if (!file->map || elf_file__is_at_its_path(file) ||
		    filename__read_build_id(path, &now) <= 0)
			continue;
		build_id__snprintf(&now, id, sizeof(id));
		if (!build_id_cache__cached(id))
			build_id_cache__add(id, path, path, /*nsi=*/NULL, /*is_kallsyms=*/false,
					    /*is_vdso=*/false, file->names.path, /*root_dir=*/NULL);
	}
}
