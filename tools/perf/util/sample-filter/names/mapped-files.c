// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/err.h>
#include <perf/event.h>

#include "mapped-files.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/map.h"
#include "util/namespaces.h"

#define KEY_SIZE	(SBUILD_ID_SIZE + PATH_MAX + 24)

/* The file that a record speaks of. It has a build id, or else an inode. */
struct mapping {
	const char *path;
	struct build_id build_id;
	u64 inode;
	pid_t pid;
};

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool same_key(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* Write @mapping's key. Returns whether that is known; then *@file is what was found, or NULL. */
static bool look_up(const struct mapped_files *mapped, const struct mapping *mapping,
		    char key[KEY_SIZE], struct elf_file **file)
{
	char id[SBUILD_ID_SIZE];

	build_id__snprintf(&mapping->build_id, id, sizeof(id));
	snprintf(key, KEY_SIZE, "%s %llu %s", mapping->inode ? "" : id,
		 (unsigned long long)mapping->inode, mapping->path);
	return hashmap__find(mapped->by_name, key, file);
}

void mapped_files__init(struct mapped_files *mapped)
{
	*mapped = (struct mapped_files) { .by_name = hashmap__new(hash_key, same_key, NULL) };
	if (IS_ERR(mapped->by_name)) {
		mapped->by_name = NULL;
		mapped->files.arena.failed = true;
	}
	mutex_init(&mapped->lock);
}

void mapped_files__exit(struct mapped_files *mapped)
{
	for (const struct jit_map *jit = mapped->jit_maps; jit; jit = jit->next)
		close(jit->folder);
	hashmap__free(mapped->by_name);
	elf_files__exit(&mapped->files);
	mutex_destroy(&mapped->lock);
}

static bool is_mapped(const struct elf_file *file, const struct mapping *mapping)
{
	if (mapping->inode)
		return file->inode == mapping->inode;
	return file->build_id.size == mapping->build_id.size &&
	       !memcmp(file->build_id.data, mapping->build_id.data, file->build_id.size);
}

static __printf(3, 4)
struct elf_file *try_path(struct elf_files *files, const struct mapping *mapping,
			  const char *format, ...)
{
	struct elf_file *file = NULL;
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	if (vsnprintf(path, sizeof(path), format, args) < PATH_MAX)
		file = elf_files__get(files, path, mapping->path, mapping->pid);
	va_end(args);
	return file && is_mapped(file, mapping) ? file : NULL;
}

/* A short-lived process has gone by now, but another may be in the same container. */
static struct elf_file *try_other_roots(struct elf_files *files, struct mapping mapping)
{
	DIR *proc = opendir("/proc");
	struct elf_file *file = NULL;
	const struct dirent *entry;

	while (proc && !file && (entry = readdir(proc))) {
		mapping.pid = atoi(entry->d_name);
		if (mapping.pid)
			file = try_path(files, &mapping, "/proc/%d/root%s", mapping.pid,
					mapping.path);
	}
	if (proc)
		closedir(proc);
	return file;
}

static struct elf_file *open_mapped(struct elf_files *files, const struct mapping *mapping,
				    const struct perf_record_mmap2 *record, bool first_time)
{
	struct elf_file *file;

	file = try_path(files, mapping, "/proc/%d/root%s", mapping->pid, mapping->path) ?:
	       try_path(files, mapping, "%s", mapping->path) ?:
	       try_path(files, mapping, "/proc/%d/map_files/%llx-%llx", mapping->pid,
			(unsigned long long)record->start,
			(unsigned long long)(record->start + record->len)) ?:
	       try_path(files, mapping, "/proc/%d/exe", mapping->pid);
	if (file || mapping->inode)
		return file;

	for (file = files->first; file && !is_mapped(file, mapping);)
		file = file->next;
	return file || !first_time ? file : try_other_roots(files, *mapping);
}

/* The records of its two versions are the same, so perf takes them for one file. */
static void warn_if_rewritten(struct elf_files *files, const struct elf_file *mapped)
{
	struct elf_file *first = files->first;

	while (first->inode != mapped->inode || first->device != mapped->device)
		first = first->next;
	if (first->rewritten || !elf_file__has_changed(first))
		return;

	first->rewritten = true;
	pr_warning("Warning: --filter: %s was written over and is recorded without a build id, so the symbols of one version stand for both\n",
		   mapped->names.path);
}

static void open_file(struct mapped_files *mapped, const struct perf_record_mmap2 *record)
{
	struct mapping mapping = { .path = record->filename, .pid = record->pid };
	struct filter_arena *arena = &mapped->files.arena;
	struct elf_file *held = NULL, *file;
	char key[KEY_SIZE], *copy;
	bool known;

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		build_id__init(&mapping.build_id, record->build_id, record->build_id_size);
	else
		mapping.inode = record->ino;

	known = look_up(mapped, &mapping, key, &held);
	file = held ?: open_mapped(&mapped->files, &mapping, record, !known);
	if (file && mapping.inode)
		warn_if_rewritten(&mapped->files, file);
	if (known && file == held)
		return;

	copy = filter_arena__strndup(arena, key, strlen(key));
	if (copy && hashmap__set(mapped->by_name, copy, file, NULL, NULL))
		arena->failed = true;
}

static const struct jit_map *find_jit(const struct mapped_files *mapped, pid_t pid)
{
	const struct jit_map *jit = mapped->jit_maps;

	while (jit && jit->pid != pid)
		jit = jit->next;
	return jit;
}

/* The map is read in the end, when a container's /tmp may be out of reach. */
static void open_jit_folder(struct mapped_files *mapped, pid_t pid)
{
	struct stat ours, theirs;
	struct jit_map *jit;
	struct nsinfo *nsinfo;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/root/tmp", pid);
	if (find_jit(mapped, pid) || stat(path, &theirs))
		return;
	nsinfo = nsinfo__new(pid);
	if (!nsinfo)
		return;

	if (nsinfo__in_pidns(nsinfo) || stat("/tmp", &ours) || ours.st_dev != theirs.st_dev ||
	    ours.st_ino != theirs.st_ino) {
		jit = filter_arena__alloc(&mapped->files.arena, 1, sizeof(*jit));
		if (jit) {
			*jit = (struct jit_map) {
				mapped->jit_maps, pid, open(path, O_PATH | O_CLOEXEC),
				nsinfo__nstgid(nsinfo),
			};
			mapped->jit_maps = jit;
		}
	}
	nsinfo__put(nsinfo);
}

void mapped_files__open(struct mapped_files *mapped, const struct perf_record_mmap2 *record)
{
	u8 mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (!(record->prot & PROT_EXEC) || mode != PERF_RECORD_MISC_USER || !mapped->by_name)
		return;

	mutex_lock(&mapped->lock);
	if (is_anon_memory(record->filename) || is_no_dso_memory(record->filename))
		open_jit_folder(mapped, record->pid);
	else if (*record->filename == '/')
		open_file(mapped, record);
	mutex_unlock(&mapped->lock);
}

struct elf_file *mapped_files__find(struct mapped_files *mapped, struct dso *dso)
{
	const struct dso_id *id = dso__id_const(dso);
	struct mapping mapping = { .path = dso__long_name(dso), .build_id = id->build_id };
	struct elf_file *file = NULL;
	char key[KEY_SIZE];

	if (!mapped->by_name)
		return NULL;

	/* The kernel cannot always read a build id, so one dso may come from both kinds. */
	mutex_lock(&mapped->lock);
	look_up(mapped, &mapping, key, &file);
	mapping.inode = id->ino;
	if (!file)
		look_up(mapped, &mapping, key, &file);
	mutex_unlock(&mapped->lock);
	return file;
}

struct elf_file *mapped_files__open_dso(struct mapped_files *mapped, struct dso *dso)
{
	struct mapping mapping = { .path = dso__long_name(dso), .build_id = *dso__bid(dso) };
	struct elf_file *file;

	if (!dso__has_build_id(dso) || !dso__nsinfo(dso) || *mapping.path != '/')
		return NULL;

	mapping.pid = nsinfo__pid(dso__nsinfo(dso));
	mutex_lock(&mapped->lock);
	file = try_path(&mapped->files, &mapping, "/proc/%d/root%s", mapping.pid, mapping.path);
	mutex_unlock(&mapped->lock);
	return file;
}

bool mapped_files__find_jit_map(struct mapped_files *mapped, pid_t pid, char *path, size_t size)
{
	const struct jit_map *jit;

	mutex_lock(&mapped->lock);
	jit = find_jit(mapped, pid);
	if (jit)
		snprintf(path, size, "/proc/self/fd/%d/perf-%d.map", jit->folder, jit->own_pid);
	mutex_unlock(&mapped->lock);
	return jit;
}
