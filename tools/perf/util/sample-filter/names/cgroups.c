// SPDX-License-Identifier: GPL-2.0
#include "cgroups.h"

/* Of a cgroup that was removed while it was being read. */
#define NO_ID	(~0ULL)

void known_cgroups__read(struct known_cgroups *cgroups)
{
	struct cgroup *cgroup, *next;

	if (cgroups->complete)
		return;

	read_all_cgroups(&cgroups->tree);
	known_cgroups__for_each(cgroups, cgroup, next) {
		if (cgroup->id != NO_ID && cgroup->id > cgroups->complete)
			cgroups->complete = cgroup->id;
	}
	/* An older one may have been made meanwhile, in a folder that had been read. */
	read_all_cgroups(&cgroups->tree);
}

const char *known_cgroups__find(struct known_cgroups *cgroups, u64 id)
{
	struct cgroup *cgroup = __cgroup__find(&cgroups->tree, id);

	if (!cgroup && id > cgroups->complete) {
		read_all_cgroups(&cgroups->tree);
		cgroups->complete = id;
		cgroup = __cgroup__find(&cgroups->tree, id);
	}
	return cgroup ? cgroup->name : NULL;
}

void known_cgroups__exit(struct known_cgroups *cgroups)
{
	struct cgroup *cgroup, *next;

	known_cgroups__for_each(cgroups, cgroup, next)
		cgroup__put(cgroup);
}
