// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "attr-size.h"
#include "util/evlist.h"
#include "util/evsel.h"

u32 evlist__attr_size_for(struct evlist *evlist, const struct perf_event_attr *attr)
{
	u32 size = round_up(evlist__first(evlist)->core.attr.size, sizeof(u64));

	size = min_t(u32, max_t(u32, size, PERF_ATTR_SIZE_VER0), sizeof(*attr));
	while (memchr_inv((const void *)attr + size, 0, sizeof(*attr) - size))
		size += sizeof(u64);
	return size;
}

u32 evlist__attr_size(struct evlist *evlist)
{
	u32 size = PERF_ATTR_SIZE_VER0;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		size = max(size, evlist__attr_size_for(evlist, &evsel->core.attr));
	return size;
}
