// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/string.h>

#include "draft.h"
#include "interrupt.h"
#include "util/time-utils.h"

/* How long a reader is given to make room for the stray byte */
#define STREAM_WAIT_MS	1000

enum draft_kind { NONE, NAMELESS, NAMED, EMPTY, STREAM };

static struct {
	enum draft_kind kind;
	int fd;			/* our own, which outlives the caller's */
	char in_proc[32];	/* the only way to link a nameless file without privilege */
	char name[PATH_MAX];
} draft;

/* A signal handler may look at any moment. */
static void set_kind(enum draft_kind kind)
{
	__atomic_store_n(&draft.kind, kind, __ATOMIC_SEQ_CST);
}

static int adopt(int fd, enum draft_kind kind)
{
	draft.fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	set_kind(kind);
	return draft.fd;
}

/* Not even SIGKILL leaves such a file behind. NFS and FAT, among others, have none. */
static int create_nameless(const char *folder, mode_t mode)
{
	int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

	if (fd < 0)
		return fd;
	snprintf(draft.in_proc, sizeof(draft.in_proc), "/proc/self/fd/%d", adopt(fd, NAMELESS));
	if (!access(draft.in_proc, F_OK))
		return fd;
	draft__discard();
	close(fd);
	return -1;
}

int draft__create(const char *path, mode_t mode)
{
	char copy[PATH_MAX];
	const char *folder;
	int fd;

	strlcpy(copy, path, sizeof(copy));
	folder = dirname(copy);
	if (snprintf(draft.name, sizeof(draft.name), "%s/.perf-draft.%d.%" PRIx32, folder, getpid(),
		     (uint32_t)rdclock()) >= (int)sizeof(draft.name)) {
		errno = ENAMETOOLONG;
		return -1;
	}

	fd = create_nameless(folder, mode);
	if (fd >= 0)
		return fd;

	draft.fd = -1;
	set_kind(NAMED);
	fd = open(draft.name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
	if (fd < 0)
		set_kind(NONE);
	return fd;
}

void draft__adopt_empty(int fd)
{
	adopt(fd, EMPTY);
}

void draft__adopt_stream(int fd)
{
	adopt(fd, STREAM);
}

const char *draft__claim(void)
{
	interrupt__block();
	if (draft.kind == NAMELESS) {
		if (linkat(AT_FDCWD, draft.in_proc, AT_FDCWD, draft.name, AT_SYMLINK_FOLLOW))
			return NULL;
		set_kind(NAMED);
	}
	return draft.name;
}

void draft__keep(void)
{
	enum draft_kind kind = draft.kind;

	set_kind(NONE);
	if (kind != NONE && draft.fd >= 0)
		close(draft.fd);
}

/* There is nothing more to be done about a failure of this. */
static int undo(void)
{
	struct pollfd room = { .fd = draft.fd, .events = POLLOUT };

	if (draft.kind == NAMED)
		return unlink(draft.name);
	if (draft.kind == EMPTY)
		return ftruncate(draft.fd, 0);
	if (draft.kind != STREAM || poll(&room, 1, STREAM_WAIT_MS) < 1 || room.revents != POLLOUT ||
	    write(draft.fd, "", 1) == 1)
		return 0;
	/* A file without room for a byte can lose one. */
	return ftruncate(draft.fd, lseek(draft.fd, 0, SEEK_END) - 1);
}

void draft__discard(void)
{
	undo();
	draft__keep();
}
