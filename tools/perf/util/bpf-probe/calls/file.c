// SPDX-License-Identifier: GPL-2.0
/*
 * Which file is the FILE of uprobe:FILE:FUNC? A name without a slash is looked for in the
 * current folder, then as the shell looks for a program, then as the loader looks for a
 * library. Nothing is run to find out.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <dwarf-regs.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/bpf-probe/target.h"
#include "util/debug.h"
#include "util/symbol.h"
#include "call-event.h"

#define SYSTEM_LIBRARIES	"/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib"
#define LOADER_CACHE		"/etc/ld.so.cache"
#define LOADER_CACHE_MAGIC	"glibc-ld.so.cache1.1"

/* Names and paths are offsets from the start of this. */
struct loader_cache {
	char magic[sizeof(LOADER_CACHE_MAGIC) - 1];
	u32 nr_entries, unused[6];
	struct loader_cache_entry {
		u32 flags, name, path, os_version;
		u32 hwcap[2];
	} entries[];
};

struct file_search {
	const char *name;
	char found[PATH_MAX];
	char rival[PATH_MAX];	/* another version of that library */
	char tuned[PATH_MAX];	/* a build of it for newer CPUs */
};

/* Returns -ENOEXEC for a file that is no program or library. */
static int read_header(const char *path, GElf_Ehdr *header)
{
	struct stat st;
	int fd, err;
	Elf *elf;

	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return S_ISDIR(st.st_mode) ? -EISDIR : -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	err = elf && gelf_getehdr(elf, header) &&
	      (header->e_type == ET_EXEC || header->e_type == ET_DYN) ? 0 : -ENOEXEC;
	elf_end(elf);
	close(fd);
	return err;
}

static bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* "libc" and "libc.so" are short for "libc.so.6". */
static bool names_library(const char *name, const char *file)
{
	if (!strstarts(file, name))
		return false;
	file += strlen(name);
	if (strstr(name, ".so"))
		return !*file || *file == '.';
	return !strcmp(file, ".so") || strstarts(file, ".so.");
}

static bool is_native(const char *path)
{
	GElf_Ehdr header;

	return !read_header(path, &header) && header.e_machine == EM_HOST &&
	       header.e_ident[EI_CLASS] == (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32);
}

/* Of two files with one name the loader takes the first. Two names are two libraries. */
static void consider_library(struct file_search *search, const char *path)
{
	if (!is_native(path))
		return;
	if (!*search->found)
		strlcpy(search->found, path, PATH_MAX);
	else if (strcmp(basename(search->found), basename(path)) && !same_file(search->found, path))
		strlcpy(search->rival, path, PATH_MAX);
}

static void try_program(struct file_search *search, const char *folder)
{
	char path[PATH_MAX];
	struct stat st;

	scnprintf(path, sizeof(path), "%s/%s", folder, search->name);
	if (!stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK))
		strlcpy(search->found, path, PATH_MAX);
}

static void try_libraries(struct file_search *search, const char *folder)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *dir;

	scnprintf(path, sizeof(path), "%s/%s", folder, search->name);
	consider_library(search, path);
	dir = *search->found ? NULL : opendir(folder);
	while (dir && (entry = readdir(dir))) {
		if (names_library(search->name, entry->d_name)) {
			scnprintf(path, sizeof(path), "%s/%s", folder, entry->d_name);
			consider_library(search, path);
		}
	}
	if (dir)
		closedir(dir);
}

/* @folders is a list with colons, or NULL. */
static void try_folders(struct file_search *search, const char *folders,
			void (*try)(struct file_search *search, const char *folder))
{
	while (folders && *folders && !*search->found) {
		int len = strcspn(folders, ":");
		char folder[PATH_MAX];

		scnprintf(folder, sizeof(folder), "%.*s", len, folders);
		try(search, len ? folder : ".");
		folders += len + (folders[len] == ':');
	}
}

static const char *cache_string(const struct loader_cache *cache, size_t size, u32 offset)
{
	const char *string = (const char *)cache + offset;

	return offset < size && memchr(string, '\0', size - offset) ? string : "";
}

static void try_cache_entries(struct file_search *search, const struct loader_cache *cache,
			      size_t size, bool exact)
{
	size_t nr = min((size_t)cache->nr_entries,
			(size - sizeof(*cache)) / sizeof(*cache->entries));

	for (const struct loader_cache_entry *e = cache->entries; e < cache->entries + nr; e++) {
		const char *name = cache_string(cache, size, e->name);
		const char *path = cache_string(cache, size, e->path);

		if (exact ? strcmp(name, search->name) : !names_library(search->name, name))
			continue;
		if (!e->hwcap[0] && !e->hwcap[1])
			consider_library(search, path);
		else if (is_native(path))
			strlcpy(search->tuned, path, PATH_MAX);
	}
}

static void try_loader_cache(struct file_search *search)
{
	int fd = open(LOADER_CACHE, O_RDONLY | O_CLOEXEC);
	char *map = MAP_FAILED, *cache;
	struct stat st;
	size_t size;

	if (fd >= 0 && !fstat(fd, &st))
		map = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (fd >= 0)
		close(fd);
	if (map == MAP_FAILED)
		return;

	/* A table in an older format may come first. */
	cache = memmem(map, st.st_size, LOADER_CACHE_MAGIC, strlen(LOADER_CACHE_MAGIC));
	size = cache ? map + st.st_size - cache : 0;
	if (size >= sizeof(struct loader_cache)) {
		try_cache_entries(search, (void *)cache, size, /*exact=*/true);
		if (!*search->found)
			try_cache_entries(search, (void *)cache, size, /*exact=*/false);
	}
	munmap(map, st.st_size);
}

/* The loader has folders built in, such as /lib/x86_64-linux-gnu. perf's own libc is in one. */
static int try_beside_libc(struct dl_phdr_info *info, size_t size __maybe_unused, void *search)
{
	const char *name = strrchr(info->dlpi_name, '/');
	char folder[PATH_MAX];

	if (!name || !strstarts(name, "/libc.so"))
		return 0;
	scnprintf(folder, sizeof(folder), "%.*s", (int)(name - info->dlpi_name), info->dlpi_name);
	try_libraries(search, folder);
	return 1;
}

static int search_system(struct file_search *search, const struct filter_span *span,
			 struct filter_error *err)
{
	GElf_Ehdr header;

	try_folders(search, getenv("PATH"), try_program);
	try_folders(search, getenv("LD_LIBRARY_PATH"), try_libraries);
	if (!*search->found)
		try_loader_cache(search);
	if (!*search->found)
		dl_iterate_phdr(try_beside_libc, search);
	try_folders(search, SYSTEM_LIBRARIES, try_libraries);

	if (!read_header(search->name, &header) ||
	    (!*search->found && !access(search->name, F_OK))) {
		if (*search->found && !same_file(search->found, search->name))
			pr_warning("Warning: probing ./%s, not %s\n", search->name, search->found);
		strlcpy(search->found, search->name, PATH_MAX);
		return 0;
	}
	if (!*search->found) {
		filter_error__set(err, span, "no program or library is called '%s'",
				  FILTER_QUOTE(span));
		return filter_error__hint(err,
					  "it is not in this folder, on PATH or among the loader's libraries; give its path");
	}
	if (*search->rival) {
		filter_error__set(err, span, "'%s' is short for several libraries",
				  FILTER_QUOTE(span));
		return filter_error__hint(err, "write %s or %s", basename(search->found),
					  basename(search->rival));
	}
	if (*search->tuned)
		pr_warning("Warning: probing %s, but on this CPU programs may load %s\n",
			   search->found, search->tuned);
	return 0;
}

static int check_file(const char *path, const struct filter_span *span, GElf_Ehdr *header,
		      struct filter_error *err)
{
	int ret = read_header(path, header);

	if (ret == -ENOEXEC) {
		filter_error__set(err, span, "%.160s is not an ELF program or library", path);
		return filter_error__hint(err, "if it is a script, name the program that it runs");
	}
	if (ret)
		return filter_error__set(err, span, "cannot open %.160s: %s", path, strerror(-ret));
	if (probe_target__is_foreign(header))
		return filter_error__set(err, span,
					 "this kernel cannot probe %.160s: it is for another architecture",
					 path);
	return 0;
}

int call_file__find(const struct filter_span *name, char **path, GElf_Ehdr *header,
		    struct filter_error *err)
{
	char text[PATH_MAX], real[PATH_MAX];
	struct file_search search = { .name = text };
	int ret = 0;

	symbol__elf_init();
	scnprintf(text, sizeof(text), "%.*s", name->len, span__start(name));
	if (strchr(text, '/'))
		strlcpy(search.found, text, PATH_MAX);
	else
		ret = search_system(&search, name, err);
	if (!ret)
		ret = check_file(search.found, name, header, err);
	if (ret)
		return ret;

	*path = strdup(probe_target__real_path(search.found, real));
	pr_debug("%s is %s\n", text, *path);
	return *path ? 0 : filter_error__no_memory(err);
}
