// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file-names.h"
#include "util/sample-filter/lang/glob.h"
#include "util/sample-filter/lang/match.h"

#define DELETED	" (deleted)"

void file_names__init(struct file_names *names, const char *path, struct filter_arena *arena)
{
	size_t len = strlen(path);

	if (len > strlen(DELETED) && !strcmp(path + len - strlen(DELETED), DELETED))
		len -= strlen(DELETED);

	*names = (struct file_names) { .path = filter_arena__strndup(arena, path, len) };
	if (names->path && *path == '/')
		file_names__add(names, strrchr(names->path, '/') + 1);
}

void file_names__add(struct file_names *names, const char *name)
{
	for (int i = 0; name && i < FILE_MAX_NAMES; i++) {
		names->names[i] = names->names[i] ?: name;
		if (!strcmp(names->names[i], name))
			break;
	}
}

void filter_value__add_path(struct filter_value *value, const char *path, bool glob,
			    struct filter_arena *arena)
{
	struct filter_pattern *paths;

	paths = filter_arena__extend(arena, value->paths, value->nr_paths, sizeof(*paths));
	path = filter_arena__strndup(arena, path, strlen(path));
	if (!paths || !path)
		return;

	value->paths = paths;
	paths[value->nr_paths++] = (struct filter_pattern) {
		path, glob ? filter_long_glob__new(path, arena) : NULL
	};
}

/* Add the real path of the first @len bytes of @text, followed by the rest as it is. */
static bool add_real(struct filter_value *value, const char *text, int len,
		     struct filter_arena *arena)
{
	char start[PATH_MAX], real[PATH_MAX], path[PATH_MAX];

	if (snprintf(start, sizeof(start), "%.*s", len, text) >= PATH_MAX ||
	    !realpath(start, real) ||
	    snprintf(path, sizeof(path), "%s%s", real, text + len) >= PATH_MAX)
		return false;

	if (strcmp(path, value->file.text))
		filter_value__add_path(value, path, value->file.glob, arena);
	return true;
}

/* Is there a link of that name, to a file of another, in one of @folders? */
static void add_link(struct filter_value *value, const char *folders, struct filter_arena *arena)
{
	char path[PATH_MAX], real[PATH_MAX];

	while (folders && *folders) {
		int len = strcspn(folders, ":");

		if (snprintf(path, sizeof(path), "%.*s/%s", len, folders,
			     value->file.text) < PATH_MAX && realpath(path, real)) {
			if (strcmp(strrchr(real, '/') + 1, value->file.text))
				filter_value__add_path(value, real, false, arena);
			return;
		}
		folders += len + (folders[len] == ':');
	}
}

void filter_value__find_paths(struct filter_value *value, struct filter_arena *arena)
{
	const char *text = value->file.text;
	int len;

	if (!text)
		return;

	if (!strchr(text, '/')) {
		if (value->file.glob)
			return;
		add_link(value, ".", arena);
		add_link(value, getenv("PATH"), arena);
		add_link(value, getenv("LD_LIBRARY_PATH"), arena);
		return;
	}

	/* The file may be gone or yet to come, so settle for the longest start that is there. */
	len = value->file.glob ? strcspn(text, "*?") : strlen(text);
	for (; len > 0; len--) {
		if ((!text[len] || text[len] == '/') && add_real(value, text, len, arena))
			return;
	}
	if (!strchr("/*?", *text)) {
		char here[PATH_MAX];

		if (snprintf(here, sizeof(here), "./%s", text) < PATH_MAX)
			add_real(value, here, 1, arena);
	}
}

/* As libz.so is to libz.so.1.2.13, or python3 to python3.11. */
static bool is_link_beside(const char *name, const char *path)
{
	const char *slash = strrchr(path, '/');
	char link[PATH_MAX], real[PATH_MAX];

	return slash &&
	       snprintf(link, sizeof(link), "%.*s/%s", (int)(slash - path), path,
			name) < PATH_MAX &&
	       realpath(link, real) && !strcmp(real, path);
}

bool filter_value__names_file(const struct filter_value *value, const struct file_names *names)
{
	const struct filter_pattern *file = &value->file;

	for (int i = 0; names->path && i < value->nr_paths; i++) {
		if (filter_pattern__match(&value->paths[i], names->path))
			return true;
	}
	if (strchr(file->text, '/'))
		return names->path && filter_pattern__match(file, names->path);

	for (int i = 0; i < FILE_MAX_NAMES && names->names[i]; i++) {
		if (filter_pattern__match(file, names->names[i]))
			return true;
	}
	return !file->glob && names->path && is_link_beside(file->text, names->path);
}
