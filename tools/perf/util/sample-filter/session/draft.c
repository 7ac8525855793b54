// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/zalloc.h>

#include "draft.h"
#include "option.h"
#include "util/debug.h"

static int open_beside(struct output_draft *draft, const char *path, const struct stat *old)
{
	int fd;

	if (access(path, W_OK))
		return -1;
	draft->target = realpath(path, NULL);
	if (!draft->target || asprintf(&draft->path, "%s.XXXXXX", draft->target) < 0) {
		draft->path = NULL;
		return -1;
	}

	fd = mkstemp(draft->path);
	if (fd < 0) {
		pr_err("Can't write beside %s, to replace it only once the output is whole: %m\n",
		       path);
		return fd;
	}
	/* Only root may give a file away. */
	if (fchown(fd, old->st_uid, old->st_gid))
		pr_debug("%s gets another owner: %m\n", path);
	fchmod(fd, old->st_mode & ACCESSPERMS);
	return fd;
}

int output_draft__open(struct output_draft *draft, const char *path, int flags)
{
	struct stat st;
	int fd;

	if (!file_filter__given())
		return open(path, flags, 0666);

	if (lstat(path, &st)) {
		draft->path = strdup(path);
		fd = draft->path ? open(path, flags, 0666) : -1;
	} else if (!(flags & O_EXCL) && !stat(path, &st) && S_ISREG(st.st_mode) && st.st_size) {
		fd = open_beside(draft, path, &st);
	} else {
		/* There is nothing to lose, and it may be /dev/stdout. */
		return open(path, flags, 0666);
	}

	if (fd < 0) {
		int saved_errno = errno;

		zfree(&draft->path);
		zfree(&draft->target);
		errno = saved_errno;
	}
	return fd;
}

int output_draft__finish(struct output_draft *draft, bool keep)
{
	int ret = 0;

	if (draft->path && !keep) {
		unlink(draft->path);
	} else if (draft->target && rename(draft->path, draft->target)) {
		pr_err("Can't move %s to %s: %m\n", draft->path, draft->target);
		ret = -1;
	}
	zfree(&draft->path);
	zfree(&draft->target);
	return ret;
}
