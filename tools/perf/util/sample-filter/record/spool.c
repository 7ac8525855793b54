// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "spool.h"

#define MAX_IN_MEMORY	(32 << 20)

int spool__init(struct spool *spool, const char *folder)
{
	*spool = (struct spool) { .folder = strdup(folder), .fd = -1 };
	INIT_LIST_HEAD(&spool->chunks);
	return spool->folder ? 0 : -ENOMEM;
}

void spool__exit(struct spool *spool)
{
	spool_chunks__free(&spool->chunks);
	if (spool->fd >= 0)
		close(spool->fd);
	free(spool->folder);
}

static int make_file(struct spool *spool)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/.perf-spool.XXXXXX", spool->folder);
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		return -errno;
	unlink(path);
	return 0;
}

static int write_out(struct spool *spool, struct spool_chunk *chunk, const void *data)
{
	int err = spool->fd < 0 ? make_file(spool) : 0;

	if (err)
		return err;
	if (writen(spool->fd, data, chunk->size) < 0)
		return -errno;
	chunk->offset = spool->file_size;
	spool->file_size += chunk->size;
	return 0;
}

int spool__add(struct spool *spool, struct mmap *map, const void *data, size_t size)
{
	struct spool_chunk *chunk = zalloc(sizeof(*chunk));
	int err = 0;

	if (!chunk)
		return -ENOMEM;
	chunk->map = map;
	chunk->size = size;

	if (spool->size_in_memory + size <= MAX_IN_MEMORY)
		chunk->data = memdup(data, size);
	if (chunk->data)
		spool->size_in_memory += size;
	else
		err = write_out(spool, chunk, data);
	if (err) {
		free(chunk);
		return err;
	}

	spool->size += size;
	chunk->serial = spool->next_serial++;
	list_add_tail(&chunk->node, &spool->chunks);
	return 0;
}

void spool__take(struct spool *spool, u64 end, struct list_head *list)
{
	struct spool_chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, &spool->chunks, node) {
		if (chunk->serial >= end)
			break;
		spool->size -= chunk->size;
		if (chunk->data)
			spool->size_in_memory -= chunk->size;
		list_move_tail(&chunk->node, list);
	}
}

int spool__load(const struct spool *spool, struct spool_chunk *chunk)
{
	ssize_t got;

	if (chunk->data)
		return 0;
	chunk->data = malloc(chunk->size);
	if (!chunk->data)
		return -ENOMEM;

	got = preadn(spool->fd, chunk->data, chunk->size, chunk->offset);
	if (got != (ssize_t)chunk->size)
		return got < 0 ? -errno : -EIO;

	/* If this fails, the space comes back only when perf ends. */
	fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, chunk->offset,
		  chunk->size);
	return 0;
}

void spool_chunks__free(struct list_head *list)
{
	struct spool_chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, list, node) {
		list_del(&chunk->node);
		free(chunk->data);
		free(chunk);
	}
}
