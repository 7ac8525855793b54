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
#include "util/data-file/draft.h"
#include "util/data-file/interrupt.h"
#include "util/debug.h"

static int open_beside(struct output_draft *draft, const char *path, const struct stat *old)
{
	int fd;

	if (access(path, W_OK))
		return -1;
	draft->target = realpath(path, NULL);
	fd = draft->target ? draft__create(draft->target, 0600) : -1;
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

	if (!file_filter__given())
		return open(path, flags, 0666);

	interrupt__catch(path, /*reads_pipe=*/false);
	if (lstat(path, &st)) {
		draft->target = strdup(path);
		return draft->target ? draft__create(path, 0666) : -1;
	}
	if (!(flags & O_EXCL) && !stat(path, &st) && S_ISREG(st.st_mode) && st.st_size)
		return open_beside(draft, path, &st);

	/* There is nothing to lose, and it may be /dev/stdout. */
	return open(path, flags, 0666);
}

int output_draft__finish(struct output_draft *draft, bool keep)
{
	int ret = 0;

	if (draft->target && keep) {
		const char *name = draft__claim();

		ret = name ? rename(name, draft->target) : -1;
		if (ret)
			pr_err("Can't create %s: %m\n", draft->target);
		else
			draft__keep();
	}
	draft__discard();
	zfree(&draft->target);
	return ret;
}
