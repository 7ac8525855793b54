// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <symbol/kallsyms.h>

#include "kallsyms-cache.h"

#define FIRST_ROOM	(8 << 20)

struct entry {
	u64 start;
	u16 size;	/* up to the next entry */
	char type;
	char name[];
};

static struct {
	bool on;
	void *entries;	/* NULL until the file has been read */
	size_t size, room;
} cache;

void kallsyms_cache__begin(void)
{
	cache.on = true;
}

void kallsyms_cache__end(void)
{
	free(cache.entries);
	memset(&cache, 0, sizeof(cache));
}

static int remember(void *arg __maybe_unused, const char *name, char type, u64 start)
{
	size_t len = strlen(name);
	size_t size = PERF_ALIGN(offsetof(struct entry, name) + len + 1, sizeof(u64));
	struct entry *entry;

	if (cache.size + size > cache.room) {
		size_t room = 2 * cache.room ?: FIRST_ROOM;
		void *entries = realloc(cache.entries, room);

		if (!entries)
			return -ENOMEM;
		cache.entries = entries;
		cache.room = room;
	}

	entry = cache.entries + cache.size;
	entry->start = start;
	entry->size = size;
	entry->type = type;
	memcpy(entry->name, name, len + 1);
	cache.size += size;
	return 0;
}

int kallsyms_cache__parse(const char *filename, void *arg, kallsyms_fn *process_symbol)
{
	bool cached = cache.on && !strcmp(filename, "/proc/kallsyms");
	int ret = 0;

	if (cached && !cache.entries && kallsyms__parse(filename, NULL, remember))
		kallsyms_cache__end();
	if (!cached || !cache.entries)
		return kallsyms__parse(filename, arg, process_symbol);

	for (size_t at = 0; at < cache.size && !ret;) {
		const struct entry *entry = cache.entries + at;

		ret = process_symbol(arg, entry->name, entry->type, entry->start);
		at += entry->size;
	}
	return ret;
}
