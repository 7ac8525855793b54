/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue for what has been taken from the ring buffers and waits to be judged. It is in
 * memory while it is short, and goes on in a file without a name. The caller locks.
 */
#ifndef __PERF_SAMPLE_FILTER_SPOOL_H
#define __PERF_SAMPLE_FILTER_SPOOL_H

#include <sys/types.h>
#include <linux/list.h>
#include <linux/types.h>

struct mmap;

/* The records of one read of one ring buffer. */
struct spool_chunk {
	struct list_head node;
	struct mmap *map;
	u64 serial;		/* from 0, in the order of arrival */
	size_t size;
	void *data;		/* NULL while it is in the file */
	off_t offset;		/* there */
	u64 last_time;		/* for the caller */
};

struct spool {
	struct list_head chunks;
	u64 next_serial;
	u64 size, size_in_memory;
	char *folder;
	int fd;
	off_t file_size;
};

/* Those that can fail return a negative errno. */
int spool__init(struct spool *spool, const char *folder);
void spool__exit(struct spool *spool);

int spool__add(struct spool *spool, struct mmap *map, const void *data, size_t size);
/* Move the chunks whose serial is below @end to the end of @list. */
void spool__take(struct spool *spool, u64 end, struct list_head *list);
/* Bring a chunk that has been taken into memory. This needs no lock. */
int spool__load(const struct spool *spool, struct spool_chunk *chunk);
void spool_chunks__free(struct list_head *list);

#endif /* __PERF_SAMPLE_FILTER_SPOOL_H */
