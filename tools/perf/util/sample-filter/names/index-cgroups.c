// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel stage is told of a test on the path of a cgroup.
 *
 * The kernel numbers cgroups in rising order. So for an id up to the newest that perf has
 * seen, it is certain whether a test holds. Any later cgroup may have any path, even that of
 * one which is gone, as when a service is restarted; the kernel stage passes its samples on.
 */
#include <string.h>

#include "scope.h"
#include "util/sample-filter/lang/match.h"
#include "util/sample-filter/plan/plan.h"

/* The id of the real root, which is not what a cgroup namespace has at "/". */
#define ROOT_ID		1

static void set_area(const struct known_cgroups *cgroups, struct filter_area *area,
		     struct filter_arena *arena)
{
	filter_ranges__normalise(&area->where[true], cgroups->complete);
	area->where[false] = filter_ranges__invert(&area->where[true], cgroups->complete, arena);
}

static int level_of(const char *path)
{
	int level = 0;

	for (; path[0] && path[1]; path++)
		level += *path == '/';
	return level;
}

/* The kernel gives ancestors only in cgroup v2, and counts their levels from the real root. */
static bool can_ask_for_ancestors(struct known_cgroups *cgroups)
{
	const struct cgroup *root = __cgroup__find(&cgroups->tree, ROOT_ID);

	return root && !strcmp(root->name, "/") && cgroup_is_v2("perf_event") > 0;
}

void known_cgroups__index(struct known_cgroups *cgroups, struct filter_test *test,
			  struct filter_arena *arena)
{
	struct cgroup *cgroup, *next;
	bool by_ancestors;

	known_cgroups__read(cgroups);
	if (!cgroups->complete)
		return;

	by_ancestors = test->op == FILTER_OP_UNDER && can_ask_for_ancestors(cgroups);
	test->areas = filter_arena__alloc(arena, test->nr_values, sizeof(*test->areas));
	if (!test->areas)
		return;
	test->nr_areas = by_ancestors ? test->nr_values : 1;

	for (int i = 0; by_ancestors && i < test->nr_values; i++) {
		const struct filter_value *value = &test->values[i];
		struct filter_area *area = &test->areas[i];

		area->base = FILTER_AREA_ANCESTOR;
		area->stamp = level_of(value->string);
		filter_ranges__add(&area->where[true], value->number, value->number, arena);
		set_area(cgroups, area, arena);
	}
	if (by_ancestors)
		return;

	test->areas->base = FILTER_AREA_CGROUP;
	known_cgroups__for_each(cgroups, cgroup, next) {
		if (filter_test__match_cgroup(test, cgroup->name))
			filter_ranges__add(&test->areas->where[true], cgroup->id, cgroup->id,
					   arena);
	}
	set_area(cgroups, test->areas, arena);
}
