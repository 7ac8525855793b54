// SPDX-License-Identifier: GPL-2.0
/*
 * Which files might the tasks run? Those that the target's tasks have mapped,
 * those that the workload's words name, those named inside these in turn (for
 * scripts, exec and dlopen), and the libraries of them all. Nothing is run to
 * find out. An extra file only costs time, and so does a missing one.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>
#include <perf/threadmap.h>

#include "scope.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/symbol.h"
#include "util/target.h"
#include "util/vdso.h"

#define NATIVE_EHDR		ElfW(Ehdr)
#define SYSTEM_LIBRARIES	"/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib"

/* How far names are followed from file to file, and how much of each file is read for them. */
#define MAX_DEPTH		2
#define MAX_SCAN		(4 << 20)

static void scan_file(struct name_scope *scope, const char *path, int depth);

/*
 * Returns the start of a file, with a NUL after it, or NULL; the caller frees it.
 * A file without a size may be a stream like trace_pipe, whose data is the
 * workload's. filename__read_str() is for text, and stops at a byte above 127.
 */
static char *read_start(const char *path, size_t *size)
{
	ssize_t len = -1;
	struct stat st;
	char *text;
	int fd;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return NULL;

	text = malloc(MAX_SCAN + 1);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (text && fd >= 0)
		len = read(fd, text, MAX_SCAN);
	if (fd >= 0)
		close(fd);
	if (len < 0) {
		free(text);
		return NULL;
	}

	text[len] = '\0';
	*size = len;
	return text;
}

static struct elf_files *files_of(struct name_scope *scope)
{
	return &scope->resolver->mapped.files;
}

/* To the workload such a path means the workload, but here it would mean perf. */
static bool is_about_self(const char *path)
{
	return strstr(path, "/proc/self/") || strstr(path, "/proc/thread-self/") ||
	       strstarts(path, "/dev/fd/") || strstarts(path, "/dev/std");
}

static struct elf_file *try_path(struct name_scope *scope, const char *path, int depth)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	struct elf_file *file;
	char real[PATH_MAX];

	if (access(path, R_OK) || is_about_self(path) || !realpath(path, real))
		return NULL;

	file = elf_files__get_link(files_of(scope), real);
	if (file && strcmp(strrchr(real, '/') + 1, name))
		file->link_name = filter_arena__strndup(&files_of(scope)->arena, name,
							strlen(name));

	if (depth < MAX_DEPTH && (file ? !file->scanned : !access(path, X_OK))) {
		if (file)
			file->scanned = true;
		scan_file(scope, file ? real : path, depth + 1);
	}
	return file;
}

/* Try @name in each of @folders, a list with colons, where $ORIGIN is the folder of @user. */
static bool try_folders(struct name_scope *scope, const char *folders, const char *user,
			const char *name, int depth)
{
	int origin_len = user && strrchr(user, '/') ? strrchr(user, '/') - user : 0;
	char path[PATH_MAX];

	while (folders && *folders) {
		int len = strcspn(folders, ":"), skip = 0;

		if (strstarts(folders, "$ORIGIN") || strstarts(folders, "${ORIGIN}"))
			skip = folders[1] == '{' ? strlen("${ORIGIN}") : strlen("$ORIGIN");
		if (snprintf(path, sizeof(path), "%.*s%.*s/%s", skip ? origin_len : 0, user ?: "",
			     len - skip, folders + skip, name) < PATH_MAX &&
		    try_path(scope, path, depth))
			return true;
		folders += len + (folders[len] == ':');
	}
	return false;
}

/* Whatever its version, the loader's cache holds each path as a string. */
static bool try_loader_cache(struct name_scope *scope, const char *name)
{
	bool found = false;
	size_t size;
	char *cache = read_start("/etc/ld.so.cache", &size);

	if (!cache)
		return false;

	for (const char *path = cache; path < cache + size; path += strlen(path) + 1) {
		if (*path == '/' && !strcmp(strrchr(path, '/') + 1, name))
			found |= !!try_path(scope, path, MAX_DEPTH);
	}
	free(cache);
	return found;
}

static bool find_library(struct name_scope *scope, const char *name, const struct elf_file *user)
{
	bool found;

	if (strchr(name, '/'))
		return try_path(scope, name, MAX_DEPTH);

	/* DT_RPATH comes before LD_LIBRARY_PATH, and DT_RUNPATH after it. Take both. */
	found = try_folders(scope, getenv("LD_LIBRARY_PATH"), NULL, name, MAX_DEPTH);
	if (user)
		found |= try_folders(scope, user->run_path, user->names.path, name, MAX_DEPTH);
	return found || try_loader_cache(scope, name) ||
	       try_folders(scope, SYSTEM_LIBRARIES, NULL, name, MAX_DEPTH);
}

/* In a program, only what looks like a path or a library is worth a try. */
static void try_word(struct name_scope *scope, const char *word, const char *binary, int depth)
{
	bool library = strstr(word, ".so");

	if (strchr(word, '/'))
		try_path(scope, word, depth);
	else if (!binary)
		try_folders(scope, getenv("PATH"), NULL, word, depth);

	if (library && !strchr(word, '/')) {
		try_path(scope, word, depth);
		find_library(scope, word, binary ? try_path(scope, binary, MAX_DEPTH) : NULL);
	}
	if (library && binary)
		try_folders(scope, "$ORIGIN", binary, word, depth);
}

static bool is_path_char(unsigned char c)
{
	return (c < 0x80 && isalnum(c)) || c == '/' || c == '.' || c == '_' || c == '+' || c == '-';
}

/* @binary is the path of the program that @text is from, or NULL if it is for a shell. */
static void scan_text(struct name_scope *scope, const char *text, size_t size, const char *binary,
		      int depth)
{
	char word[PATH_MAX];

	for (size_t at = 0, len; at < size; at += len + 1) {
		for (len = 0; at + len < size && is_path_char(text[at + len]);)
			len++;
		if (len < (binary ? 4 : 1) || len >= sizeof(word))
			continue;
		/* In a program, a name is the end of a C string. */
		if (binary && (at + len == size || text[at + len]))
			continue;
		memcpy(word, text + at, len);
		word[len] = '\0';
		try_word(scope, word, binary, depth);
	}
}

static void scan_file(struct name_scope *scope, const char *path, int depth)
{
	size_t size;
	char *text = read_start(path, &size);

	if (!text)
		return;
	if (size > 4 && !memcmp(text, "\177ELF", 4))
		scan_text(scope, text, size, path, depth);
	else if (size > 2 && !memcmp(text, "#!", 2))
		scan_text(scope, text, size, NULL, depth);
	free(text);
}

static void add_jit_map(struct name_scope *scope, int pid)
{
	struct name_resolver *resolver = scope->resolver;
	struct nsinfo *nsinfo = nsinfo__new(pid);
	typeof(scope->jit_maps) maps;
	char path[PATH_MAX];
	struct dso *dso;

	snprintf(path, sizeof(path), "/proc/%d/root/tmp/perf-%d.map", pid,
		 nsinfo ? nsinfo__nstgid(nsinfo) : pid);
	nsinfo__put(nsinfo);
	if (access(path, R_OK))
		return;

	maps = filter_arena__extend(&resolver->arena, scope->jit_maps, scope->nr_jit_maps,
				    sizeof(*maps));
	dso = maps ? dso__new(strstr(path, "/tmp/")) : NULL;
	if (!dso)
		return;
	dso__load_perf_map(path, dso);
	scope->jit_maps = maps;
	maps[scope->nr_jit_maps].dso = dso;
	maps[scope->nr_jit_maps++].matches = wanted_symbols__find(&resolver->wanted, dso,
								  &resolver->arena);
}

static void add_mapped_file(struct name_scope *scope, int pid, const char *line, const char *path)
{
	struct perf_record_mmap2 *record = calloc(1, sizeof(*record));
	unsigned long long start, end, inode;

	if (record && sscanf(line, "%llx-%llx %*s %*s %*s %llu", &start, &end, &inode) == 3) {
		record->header.misc = PERF_RECORD_MISC_USER;
		record->prot = PROT_EXEC;
		record->pid = pid;
		record->start = start;
		record->len = end - start;
		record->ino = inode;
		strlcpy(record->filename, path, sizeof(record->filename));
		mapped_files__open(&scope->resolver->mapped, record);
	}
	free(record);
}

static void add_mapped_files(struct name_scope *scope, int pid)
{
	char maps[64], *line = NULL;
	size_t room;
	FILE *fp;

	if (pid <= 0 || pid == getpid())
		return;

	snprintf(maps, sizeof(maps), "/proc/%d/maps", pid);
	fp = fopen(maps, "re");
	while (fp && getline(&line, &room, fp) > 0) {
		char *path = strchr(line, '/');

		if (path && strstr(line, "xp ")) {
			path[strcspn(path, "\n")] = '\0';
			add_mapped_file(scope, pid, line, path);
		}
	}
	if (fp)
		fclose(fp);
	free(line);
	add_jit_map(scope, pid);
}

static void add_target_files(struct name_scope *scope)
{
	const struct dirent *entry;
	DIR *proc;

	if (!target__has_cpu(scope->target)) {
		for (int i = 0, last = 0; i < perf_thread_map__nr(scope->threads); i++) {
			pid_t pid = perf_thread_map__pid(scope->threads, i);
			struct nsinfo *nsinfo = nsinfo__new(pid);

			/* The threads of a process are listed together. */
			if (nsinfo && nsinfo__tgid(nsinfo) != last) {
				last = nsinfo__tgid(nsinfo);
				add_mapped_files(scope, last);
			}
			nsinfo__put(nsinfo);
		}
		return;
	}

	proc = opendir("/proc");
	while (proc && (entry = readdir(proc))) {
		if (isdigit(entry->d_name[0]))
			add_mapped_files(scope, atoi(entry->d_name));
	}
	if (proc)
		closedir(proc);
}

static void add_libraries(struct name_scope *scope)
{
	struct elf_file *file;

	name_scope__for_each_file(scope, file) {
		for (int i = 0; !file->followed && i < file->nr_needed; i++)
			find_library(scope, file->needed[i], file);
		file->followed = true;
	}
}

/* Tasks of perf's own ABI share its vDSO. perf reads symbols only from files, so copy it. */
static void add_vdso(struct name_scope *scope)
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
		file = elf_files__get(files_of(scope), path, DSO__NAME_VDSO, /*pid=*/0);
	if (file)
		file_names__add(&file->names, DSO__NAME_VDSO);
	close(fd);
}

void name_scope__find_files(struct name_scope *scope)
{
	const char *preload = getenv("LD_PRELOAD") ?: "";

	if (scope->has_files)
		return;
	scope->has_files = true;

	for (const char **arg = scope->workload; arg && *arg; arg++) {
		/* A script that is given to its interpreter need not be executable. */
		if (!try_path(scope, *arg, 0) && !is_about_self(*arg))
			scan_file(scope, *arg, 1);
		scan_text(scope, *arg, strlen(*arg), NULL, 0);
	}
	scan_text(scope, preload, strlen(preload), NULL, MAX_DEPTH);
	add_libraries(scope);
	add_target_files(scope);
	add_vdso(scope);
}

void name_scope__find_named(struct name_scope *scope, const char *name)
{
	const struct elf_file *file;

	try_path(scope, name, MAX_DEPTH);
	if (strchr(name, '/'))
		return;

	find_library(scope, name, NULL);
	try_folders(scope, getenv("PATH"), NULL, name, MAX_DEPTH);
	name_scope__for_each_file(scope, file) {
		try_folders(scope, "$ORIGIN", file->names.path, name, MAX_DEPTH);
		try_folders(scope, file->run_path, file->names.path, name, MAX_DEPTH);
	}
}

void name_scope__exit(struct name_scope *scope)
{
	for (int i = 0; i < scope->nr_jit_maps; i++)
		dso__put(scope->jit_maps[i].dso);
}
