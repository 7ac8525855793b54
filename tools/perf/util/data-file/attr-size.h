/* SPDX-License-Identifier: GPL-2.0 */
/* perf refuses a file whose attributes are larger than its own, so a copy keeps their size. */
#ifndef __PERF_DATA_FILE_ATTR_SIZE_H
#define __PERF_DATA_FILE_ATTR_SIZE_H

#include <linux/types.h>

struct evlist;
struct perf_event_attr;

/* The size of the first event's, as it was read, or more if that would cut off a field of @attr. */
u32 evlist__attr_size_for(struct evlist *evlist, const struct perf_event_attr *attr);
/* The largest of those for its own events */
u32 evlist__attr_size(struct evlist *evlist);

#endif /* __PERF_DATA_FILE_ATTR_SIZE_H */
