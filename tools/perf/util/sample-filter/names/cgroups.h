/* SPDX-License-Identifier: GPL-2.0 */
/* While recording: the paths of this machine's cgroups. */
#ifndef __PERF_SAMPLE_FILTER_CGROUPS_H
#define __PERF_SAMPLE_FILTER_CGROUPS_H

#include <linux/rbtree.h>
#include <linux/types.h>

#include "util/cgroup.h"

/* Empty when zeroed. */
struct known_cgroups {
	struct rb_root tree;	/* of struct cgroup, by id */
	u64 complete;		/* up to this id, it has all that may have samples */
	bool has_unnamed;	/* for the caller: a sample's cgroup had no path */
};

#define known_cgroups__for_each(cgroups, cgroup, next) \
	rbtree_postorder_for_each_entry_safe(cgroup, next, &(cgroups)->tree, node)

/* Read them, the first time. */
void known_cgroups__read(struct known_cgroups *cgroups);
/* The path for an @id, or NULL. They are read again, once, for a cgroup that is newer. */
const char *known_cgroups__find(struct known_cgroups *cgroups, u64 id);
void known_cgroups__exit(struct known_cgroups *cgroups);

#endif /* __PERF_SAMPLE_FILTER_CGROUPS_H */
