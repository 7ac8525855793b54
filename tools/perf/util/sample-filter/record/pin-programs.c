// SPDX-License-Identifier: GPL-2.0
/* Opening the pinned programs, or saying what is there instead. */
#include <dirent.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <bpf/bpf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/stringify.h>

#include "pin-programs.h"

#define WALKER_PREFIX	"walker_v"
/* The program that upstream's perf pins in the same folder, beside its maps. */
#define UPSTREAM_FILE	"perf_sample_filter"

const char * const filter_pin_files[FILTER_PIN_NR_PROGRAMS] = {
	[FILTER_PIN_WALKER]	= WALKER_PREFIX __stringify(FILTER_PIN_VERSION),
	[FILTER_PIN_GATEKEEPER]	= "gatekeeper_v" __stringify(FILTER_PIN_VERSION),
};

static const struct {
	enum bpf_prog_type type;
	const char *name;
} expected[FILTER_PIN_NR_PROGRAMS] = {
	[FILTER_PIN_WALKER]	= { BPF_PROG_TYPE_PERF_EVENT, "pin_walker" },
	[FILTER_PIN_GATEKEEPER]	= { BPF_PROG_TYPE_SYSCALL, "pin_gatekeeper" },
};

char *filter_pin__path(char path[PATH_MAX], const char *file)
{
	scnprintf(path, PATH_MAX, "%s/fs/bpf/" FILTER_PIN_FOLDER "%s%s",
		  sysfs__mountpoint() ?: "/sys", file ? "/" : "", file ?: "");
	return path;
}

/* Returns -EBADF if the file holds something else. */
static int open_one(struct filter_pin_programs *programs, int which)
{
	/* That is enough to attach and to run a program, and all that the files allow. */
	LIBBPF_OPTS(bpf_obj_get_opts, opts, .file_flags = BPF_F_RDONLY);
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);
	char path[PATH_MAX];
	int fd = bpf_obj_get_opts(filter_pin__path(path, filter_pin_files[which]), &opts);

	if (fd < 0)
		return fd;
	programs->fds[which] = fd;

	info.nr_map_ids = FILTER_PIN_MAX_MAPS;
	info.map_ids = (uintptr_t)programs->map_ids[which];
	if (bpf_prog_get_info_by_fd(fd, &info, &size) || info.type != expected[which].type ||
	    strcmp(info.name, expected[which].name))
		return -EBADF;

	programs->verified_steps[which] = info.verified_insns;
	return 0;
}

static bool share_maps(const struct filter_pin_programs *programs)
{
	for (int i = 0; i < FILTER_PIN_MAX_MAPS; i++) {
		u32 id = programs->map_ids[FILTER_PIN_WALKER][i];

		if (id && id == programs->map_ids[FILTER_PIN_GATEKEEPER][0])
			return true;
	}
	return false;
}

static int open_both(struct filter_pin_programs *programs)
{
	int err;

	*programs = (struct filter_pin_programs) { .fds = { -1, -1 } };
	err = open_one(programs, FILTER_PIN_WALKER) ?: open_one(programs, FILTER_PIN_GATEKEEPER);
	if (!err && !share_maps(programs))
		err = -EBADF;
	if (err)
		filter_pin_programs__close(programs);
	return err;
}

void filter_pin_programs__close(struct filter_pin_programs *programs)
{
	for (int i = 0; i < FILTER_PIN_NR_PROGRAMS; i++) {
		if (programs->fds[i] >= 0)
			close(programs->fds[i]);
		programs->fds[i] = -1;
	}
}

/* This version's programs are not in @folder: what is? */
static enum filter_pin_state describe_other(const char *folder, char *text, size_t size)
{
	enum filter_pin_state state = FILTER_PIN_ABSENT;
	DIR *dir = opendir(folder);
	struct dirent *entry;

	scnprintf(text, size, "no filter is pinned");
	while (dir && (entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (*name == '.')
			continue;

		if (!strcmp(name, UPSTREAM_FILE))
			scnprintf(text, size,
				  "the filter in %s is of another version: upstream perf pinned it",
				  folder);
		else if (strstarts(name, WALKER_PREFIX) &&
			 strcmp(name, filter_pin_files[FILTER_PIN_WALKER]))
			scnprintf(text, size,
				  "the filter in %s is of another version: %.16s, not %d", folder,
				  name + strlen(WALKER_PREFIX), FILTER_PIN_VERSION);
		else if (state == FILTER_PIN_ABSENT)
			scnprintf(text, size, "the filter in %s is of another version, or damaged",
				  folder);
		state = FILTER_PIN_FOREIGN;
	}
	if (dir)
		closedir(dir);
	return state;
}

enum filter_pin_state filter_pin_programs__open(struct filter_pin_programs *programs, char *text,
						size_t size)
{
	char folder[PATH_MAX], reason[128];
	int err = open_both(programs);

	/* Pinning again replaces the two files in turn, so they may not match for a moment. */
	if (err == -EBADF) {
		usleep(100 * 1000);
		err = open_both(programs);
	}

	filter_pin__path(folder, NULL);
	switch (err) {
	case 0:
		scnprintf(text, size, "version %d of the filter is pinned in %s",
			  FILTER_PIN_VERSION, folder);
		return FILTER_PIN_READY;
	case -ENOENT:
	case -ENOTDIR:
	case -EBADF:
		return describe_other(folder, text, size);
	case -EACCES:
		scnprintf(text, size, "no filter is pinned for this user, who may not read %s",
			  folder);
		return FILTER_PIN_CLOSED;
	default:
		scnprintf(text, size, "this process cannot use bpf(2) at all: %s",
			  str_error_r(-err, reason, sizeof(reason)));
		return FILTER_PIN_UNSUPPORTED;
	}
}

enum filter_pin_state filter_pin__state(char *text, size_t size)
{
	struct filter_pin_programs programs;
	enum filter_pin_state state = filter_pin_programs__open(&programs, text, size);

	filter_pin_programs__close(&programs);
	return state;
}
