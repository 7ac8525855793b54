// SPDX-License-Identifier: GPL-2.0
/* perf record --setup-filter pin, unpin and status. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <bpf/bpf.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <linux/string.h>

#include "backend.h"
#include "pin-programs.h"
#include "util/kernel-support/advice.h"
#include "util/kernel-support/features.h"
#include "util/debug.h"

/* The list of x86 system calls in tools/ has only a few. */
#ifndef __NR_pidfd_open
#define __NR_pidfd_open 434
#endif

static int failed_to(const char *what, const char *path)
{
	char reason[STRERR_BUFSIZE];
	int err = errno;

	pr_err("Error: --setup-filter: cannot %s %s: %s\n", what, path,
	       str_error_r(err, reason, sizeof(reason)));
	return -err;
}

static int needs_root(const char *action)
{
	pr_err("Error: --setup-filter: only root can %s the filter\n", action);
	pr_err("    run 'sudo %s record --setup-filter %s'\n", advice__perf_name(), action);
	return -EPERM;
}

static char *bpffs_path(char path[PATH_MAX])
{
	*strrchr(filter_pin__path(path, NULL), '/') = '\0';
	return path;
}

static int check_bpffs(void)
{
	char path[PATH_MAX];
	struct statfs fs;

	if (!statfs(bpffs_path(path), &fs) && (u32)fs.f_type == BPF_FS_MAGIC)
		return 0;

	pr_err("Error: --setup-filter: no BPF file system is mounted on %s\n", path);
	pr_err("    run 'sudo mount -t bpf none %s'\n", path);
	return -ENOENT;
}

/* systemd mounts bpffs for root alone. Users need to pass through, but not to list it. */
static int let_users_through(void)
{
	const mode_t search = 0011;
	char path[PATH_MAX];
	struct stat st;

	if (stat(bpffs_path(path), &st))
		return failed_to("look at", path);
	if ((st.st_mode & search) == search)
		return 0;
	if (chmod(path, (st.st_mode & 07777) | search))
		return failed_to("change the mode of", path);

	pr_info("All users may now pass through %s; its files keep their own modes.\n", path);
	return 0;
}

/* bpffs is world-writable by default: a user who made the folder could swap its files. */
static int check_folder(const char *folder)
{
	struct stat st;

	if (lstat(folder, &st))
		return failed_to("look at", folder);
	if (S_ISDIR(st.st_mode) && (!st.st_uid || st.st_uid == geteuid()))
		return 0;

	pr_err("Error: --setup-filter: %s is not a folder that root owns\n", folder);
	pr_err("    run 'sudo rm -r %s'\n", folder);
	return -EPERM;
}

static bool is_current(const char *file)
{
	return !strcmp(file, filter_pin_files[FILTER_PIN_WALKER]) ||
	       !strcmp(file, filter_pin_files[FILTER_PIN_GATEKEEPER]);
}

static int remove_files(const char *folder, bool current_too)
{
	DIR *dir = opendir(folder);
	struct dirent *entry;
	char path[PATH_MAX];
	int err = 0;

	if (!dir)
		return failed_to("read", folder);

	while (!err && (entry = readdir(dir))) {
		if (*entry->d_name != '.' && (current_too || !is_current(entry->d_name)) &&
		    unlink(filter_pin__path(path, entry->d_name)))
			err = failed_to("remove", path);
	}
	closedir(dir);
	return err;
}

/* A user finds the old program or the new one, never none. */
static int replace_file(const char *file, int fd)
{
	char name[32], fresh[PATH_MAX], path[PATH_MAX];
	int err = 0;

	scnprintf(name, sizeof(name), "new_%d", getpid());
	filter_pin__path(path, file);
	unlink(filter_pin__path(fresh, name));
	if (bpf_obj_pin(fd, fresh) || chmod(fresh, 0644) || rename(fresh, path)) {
		err = failed_to("pin", path);
		unlink(fresh);
	}
	return err;
}

static int install(const struct filter_pin_programs *programs)
{
	char folder[PATH_MAX];
	int err;

	if (mkdir(filter_pin__path(folder, NULL), 0755) && errno != EEXIST)
		return errno == EACCES ? needs_root("pin") : failed_to("make", folder);

	err = check_folder(folder);
	if (err)
		return err;
	if (chmod(folder, 0755))
		return failed_to("change the mode of", folder);

	for (int i = 0; i < FILTER_PIN_NR_PROGRAMS; i++) {
		err = replace_file(filter_pin_files[i], programs->fds[i]);
		if (err)
			return err;
	}
	err = remove_files(folder, /*current_too=*/false);
	return err ?: let_users_through();
}

#ifndef HAVE_BPF_SKEL
int filter_pin_programs__load(struct filter_pin_programs *programs __maybe_unused)
{
	pr_err("Error: --setup-filter: this perf was built without BPF skeletons\n");
	return -EOPNOTSUPP;
}
#endif

static int pin(void)
{
	struct filter_pin_programs programs = { .fds = { -1, -1 } };
	char before[PATH_MAX], folder[PATH_MAX];
	enum filter_pin_state state;
	int err;

	if (!live_kernel__may_load())
		return needs_root("pin");
	if (!kernel_has(KERNEL_PREPARED_SAMPLE)) {
		pr_err("Error: --setup-filter: the pinned filter takes Linux 6.3. --filter works without it.\n");
		return -EOPNOTSUPP;
	}

	state = filter_pin__state(before, sizeof(before));
	err = check_bpffs();
	if (err)
		return err;

	err = filter_pin_programs__load(&programs);
	if (!err)
		err = install(&programs);
	filter_pin_programs__close(&programs);
	if (err)
		return err;

	if (state == FILTER_PIN_FOREIGN)
		pr_info("Replaced what was there: %s.\n", before);
	pr_info("Pinned the filter in %s: all users' filters now run in the kernel.\n",
		filter_pin__path(folder, NULL));
	return 0;
}

static int unpin(void)
{
	char folder[PATH_MAX];
	int err;

	if (access(filter_pin__path(folder, NULL), F_OK) && errno == ENOENT) {
		pr_info("No filter is pinned.\n");
		return 0;
	}
	if (eaccess(folder, W_OK) && errno == EACCES)
		return needs_root("unpin");

	err = check_folder(folder) ?: remove_files(folder, true);
	if (!err && rmdir(folder))
		err = failed_to("remove", folder);
	if (!err)
		pr_info("Unpinned the filter. Recordings that use it go on.\n");
	return err;
}

/* The keys of task storage cannot be listed, so ask about each process. Needs CAP_SYS_ADMIN. */
static int count_tables(const struct filter_pin_programs *programs)
{
	int map = bpf_map_get_fd_by_id(programs->map_ids[FILTER_PIN_GATEKEEPER][0]), nr = 0;
	DIR *proc = map < 0 ? NULL : opendir("/proc");
	/* Whichever part of a table that map holds, it fits. */
	struct filter_table value;
	struct dirent *entry;

	while (proc && (entry = readdir(proc))) {
		int process = syscall(__NR_pidfd_open, atoi(entry->d_name), 0);

		if (process >= 0) {
			nr += !bpf_map_lookup_elem(map, &process, &value);
			close(process);
		}
	}

	if (map >= 0)
		close(map);
	if (!proc)
		return -1;
	closedir(proc);
	return nr;
}

static int show_state(void)
{
	struct filter_pin_programs programs;
	char text[PATH_MAX];
	enum filter_pin_state state = filter_pin_programs__open(&programs, text, sizeof(text));
	int nr_tables;

	printf("status: %s\n", text);
	if (state != FILTER_PIN_READY) {
		if (state != FILTER_PIN_UNSUPPORTED)
			printf("to pin: " FILTER_PIN_FIX "\n", advice__perf_name());
		return -ENOENT;
	}

	printf("verifier steps: %u for the filter, %u for the gatekeeper\n",
	       programs.verified_steps[FILTER_PIN_WALKER],
	       programs.verified_steps[FILTER_PIN_GATEKEEPER]);
	printf("limits for one process: %d events, %d steps, %d values and ranges, %d globs\n",
	       FILTER_TABLE_FILTERS, FILTER_TABLE_STEPS, FILTER_TABLE_RANGES, FILTER_TABLE_GLOBS);
	nr_tables = count_tables(&programs);
	if (nr_tables >= 0)
		printf("tables in use: %d\n", nr_tables);

	filter_pin_programs__close(&programs);
	return 0;
}

int filter_pin__setup(const char *action)
{
	if (!strcasecmp(action, "pin"))
		return pin();
	if (!strcasecmp(action, "unpin"))
		return unpin();
	if (!strcasecmp(action, "status"))
		return show_state();

	pr_err("Error: --setup-filter: unknown action '%s': use pin, unpin or status\n", action);
	return -EINVAL;
}
