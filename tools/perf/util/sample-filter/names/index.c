// SPDX-License-Identifier: GPL-2.0
/* What the kernel stage is told of a test on a location: see struct filter_area. */
#include "scope.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample-filter/plan/plan.h"

/* Each of these files costs steps of its own. Those in which nothing matches share one. */
#define MAX_EXECUTABLES		8
#define MAX_WITH_MATCHES	24
#define MAX_RANGES		256

struct indexer {
	struct name_scope *scope;
	struct filter_arena *arena;	/* the filter's */
	struct filter_test *test;
	int nr_executables, nr_with_matches;
};

/* Add to @to the part of @from that lies in @window, moved up by @shift. */
static void add_shifted(struct indexer *x, struct filter_ranges *to,
			const struct filter_ranges *from, struct filter_range window, u64 shift)
{
	for (int i = 0; i < from->nr; i++) {
		u64 low = max(from->at[i].low, window.low);
		u64 high = min(from->at[i].high, window.high);

		if (low <= high)
			filter_ranges__add(to, low + shift, high + shift, x->arena);
	}
}

static void add_area(struct indexer *x, struct filter_area area)
{
	struct filter_test *test = x->test;
	struct filter_area *areas;

	/* Give up the narrowest ranges: where a test is not certain, the evaluator decides. */
	for (int outcome = 0; outcome < 2; outcome++) {
		struct filter_ranges *certain = &area.where[outcome], rest;

		filter_ranges__normalise(certain, UINT64_MAX);
		if (certain->nr <= MAX_RANGES)
			continue;
		rest = filter_ranges__invert(certain, UINT64_MAX, x->arena);
		filter_ranges__widen(&rest, MAX_RANGES);
		*certain = filter_ranges__invert(&rest, UINT64_MAX, x->arena);
	}

	areas = filter_arena__extend(x->arena, test->areas, test->nr_areas, sizeof(area));
	if (!areas)
		return;
	test->areas = areas;
	areas[test->nr_areas++] = area;
}

/*
 * A program may map a copy over its own image, as for huge pages, and no symbol is there
 * then. So without a look at the mapping, it is only certain where a test @fails.
 * The kernel sets mm->start_code to the lowest segment that has code.
 */
static void add_executable(struct indexer *x, const struct elf_file *file,
			   const struct filter_ranges *fails)
{
	const struct elf_segment *end = file->segments + file->nr_segments, *segment;
	struct filter_area area = { FILTER_AREA_EXE, file->stamp, {}, file->split_stamp };
	u64 start_code = UINT64_MAX;

	for (segment = file->segments; segment < end; segment++) {
		if (segment->code)
			start_code = min(start_code, segment->address);
	}
	for (segment = file->segments; segment < end; segment++) {
		struct filter_range window = {
			segment->offset, segment->offset + segment->memory_size - 1
		};

		if (!segment->memory_size ||
		    (!segment->code && x->test->field->source == FILTER_SRC_IP))
			continue;
		add_shifted(x, &area.where[false], fails, window,
			    segment->address - segment->offset - start_code);
	}
	add_area(x, area);
}

/* The kernel stage does not know a file's path, so FILE:SYMBOL is never certain to hold. */
static void index_symbols(struct indexer *x, struct elf_file *file)
{
	const struct symbol_matches *matches = name_resolver__search(x->scope->resolver, file);
	struct filter_ranges where[2] = {}, maybe = {};

	for (const struct symbol_match *m = matches->at; m < matches->at + matches->nr; m++) {
		if (m->wanted->test != x->test)
			continue;
		filter_ranges__add(&maybe, m->range.low, m->range.high, x->arena);
		if (!m->wanted->in_file)
			filter_ranges__add(&where[true], m->range.low, m->range.high, x->arena);
	}
	filter_ranges__normalise(&maybe, UINT64_MAX);
	where[false] = filter_ranges__invert(&maybe, UINT64_MAX, x->arena);

	if (maybe.nr && x->nr_with_matches++ >= MAX_WITH_MATCHES)
		return;
	if (file->executable && (maybe.nr || x->nr_executables++ < MAX_EXECUTABLES)) {
		add_executable(x, file, &where[false]);
		where[false].nr = 0;
	}
	if (x->test->field->source == FILTER_SRC_IP)
		add_area(x, (struct filter_area) {
			FILTER_AREA_MAPPED, file->stamp, { where[false], where[true] },
			file->split_stamp
		});
}

/* The kernel cannot tell hard links apart, so the name of any of them counts. */
static void index_name(struct indexer *x, const struct elf_file *file)
{
	struct filter_area area = { FILTER_AREA_MAPPED, file->stamp, {}, file->split_stamp };
	const struct filter_value *value;
	bool named = false;

	for (const struct elf_file *link = file; link; link = link->next_link) {
		filter_test__for_each_value(x->test, value)
			named = named || filter_value__names_file(value, &link->names);
	}
	filter_ranges__add(&area.where[named], 0, UINT64_MAX, x->arena);
	add_area(x, area);
}

/* Only its core: modules and BPF programs come and go. */
static void index_kernel(struct indexer *x, const struct kernel_part *core)
{
	struct filter_area area = { .base = FILTER_AREA_KERNEL };
	struct name_resolver *resolver = x->scope->resolver;
	struct known_file *file;
	struct map *map;

	/* Where addresses are hidden from this user, the map starts at 0. */
	for (u64 at = core->start; at && at < core->end && core->end != UINT64_MAX;) {
		struct filter_ranges where[2];
		struct filter_range window;

		file = name_resolver__in_kernel(resolver, x->scope->kernel, x->test, at, &map);
		if (!file) {
			map__put(map);
			break;
		}
		where[true] = *name_resolver__ranges(resolver, file, map, x->test);
		where[false] = filter_ranges__invert(&where[true], UINT64_MAX, x->arena);

		window.low = map__map_ip(map, at);
		window.high = map__map_ip(map, min(map__end(map), core->end) - 1);
		for (int outcome = 0; outcome < 2; outcome++)
			add_shifted(x, &area.where[outcome], &where[outcome], window,
				    at - window.low);
		at = map__end(map);
		map__put(map);
	}
	add_area(x, area);
}

void name_scope__index(struct name_scope *scope, struct filter *filter)
{
	const struct name_resolver *resolver = scope->resolver;
	struct filter_test *test;
	struct elf_file *file;

	filter__for_each_test(filter, test) {
		struct indexer x = { .scope = scope, .arena = &filter->arena, .test = test };

		if (filter_test__needs_cgroup_path(test))
			known_cgroups__index(&scope->resolver->cgroups, test, &filter->arena);
		if (!filter_field__has_ranges(test->field))
			continue;

		name_scope__for_each_file(scope, file) {
			/* No task maps perf's copy of the vDSO. */
			if ((file->names.path && *file->names.path != '/') || file->is_link)
				continue;
			if (test->field->type == FILTER_TYPE_DSO)
				index_name(&x, file);
			else
				index_symbols(&x, file);
		}
		for (int i = 0; scope->kernel && i < resolver->nr_kernel_parts; i++) {
			if (resolver->kernel_parts[i].core)
				index_kernel(&x, &resolver->kernel_parts[i]);
		}
	}
}
