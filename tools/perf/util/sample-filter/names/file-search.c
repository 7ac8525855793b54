// SPDX-License-Identifier: GPL-2.0
/*
 * Which files might the tasks run? Those that the target's tasks have mapped,
 * those that the workload's words name, those named inside these in turn (for
 * scripts, exec and dlopen), and the libraries of them all. Nothing is run to
 * find out, and an extra file only costs time.
 */
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/threadmap.h>

#include "resolve.h"
#include "util/target.h"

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

static struct elf_file *try_path(struct name_scope *scope, const char *path, int depth)
{
	struct elf_file *file = elf_files__get(&scope->files, "", path);

	if (depth < MAX_DEPTH && (file ? !file->scanned : !access(path, X_OK))) {
		if (file)
			file->scanned = true;
		scan_file(scope, file ? file->open_path : path, depth + 1);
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
		found |= try_folders(scope, user->run_path, user->path, name, MAX_DEPTH);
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
		find_library(scope, word,
			     binary ? elf_files__get(&scope->files, "", binary) : NULL);
	}
	if (library && binary)
		try_folders(scope, "$ORIGIN", binary, word, depth);
}

static bool is_path_char(unsigned char c)
{
	return c && ((c < 0x80 && isalnum(c)) || strchr("/._+-", c));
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

static void add_mapped_files(struct name_scope *scope, int pid)
{
	char maps[64], root[64], *line = NULL;
	struct stat ours, theirs;
	size_t room;
	FILE *fp;

	snprintf(maps, sizeof(maps), "/proc/%d/maps", pid);
	snprintf(root, sizeof(root), "/proc/%d/root", pid);
	if (stat("/", &ours) || stat(root, &theirs) ||
	    (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
		root[0] = '\0';

	fp = fopen(maps, "re");
	while (fp && getline(&line, &room, fp) > 0) {
		char *path = strchr(line, '/');

		if (path && strstr(line, "xp ")) {
			path[strcspn(path, "\n")] = '\0';
			elf_files__get(&scope->files, root, path);
		}
	}
	if (fp)
		fclose(fp);
	free(line);
}

static void add_target_files(struct name_scope *scope)
{
	const struct dirent *entry;
	DIR *proc;

	if (!target__has_cpu(scope->target)) {
		for (int i = 0; i < perf_thread_map__nr(scope->threads); i++)
			add_mapped_files(scope, perf_thread_map__pid(scope->threads, i));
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
	for (struct elf_file *file = scope->files.first; file; file = file->next) {
		for (int i = 0; !file->followed && i < file->nr_needed; i++)
			find_library(scope, file->needed[i], file);
		file->followed = true;
	}
}

void name_scope__find_files(struct name_scope *scope)
{
	const char *preload = getenv("LD_PRELOAD") ?: "";
	bool by_loader = false;

	if (scope->has_files)
		return;
	scope->has_files = true;

	for (const char **arg = scope->workload; arg && *arg; arg++) {
		const struct elf_file *file = try_path(scope, *arg, 0);

		/* A script that is given to its interpreter need not be executable. */
		if (!file)
			scan_file(scope, *arg, 1);
		by_loader |= file && strstarts(file->name, "ld-") && !file->executable;
		scan_text(scope, *arg, strlen(*arg), NULL, 0);
	}
	scan_text(scope, preload, strlen(preload), NULL, MAX_DEPTH);
	add_libraries(scope);
	add_target_files(scope);
	elf_files__add_vdso(&scope->files);

	/* After 'ld.so ./program', the task's executable is ld.so. */
	for (struct elf_file *file = scope->files.first; by_loader && file; file = file->next)
		file->executable = false;
}

void name_scope__find_named(struct name_scope *scope, const char *name, bool is_glob)
{
	glob_t found;

	if (is_glob && !glob(name, GLOB_NOSORT, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			try_path(scope, found.gl_pathv[i], MAX_DEPTH);
		globfree(&found);
	}

	try_path(scope, name, MAX_DEPTH);
	if (strchr(name, '/'))
		return;

	find_library(scope, name, NULL);
	try_folders(scope, getenv("PATH"), NULL, name, MAX_DEPTH);
	for (const struct elf_file *file = scope->files.first; file; file = file->next) {
		try_folders(scope, "$ORIGIN", file->path, name, MAX_DEPTH);
		try_folders(scope, file->run_path, file->path, name, MAX_DEPTH);
	}
}
