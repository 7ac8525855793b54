// SPDX-License-Identifier: GPL-2.0
/* Tests on locations, for one sample: its ip, its data address or the frames of its call chain. */
#include "resolver.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/sample-filter/lang/bss.h"
#include "util/thread.h"
#include "util/util.h"

/* One test on the addresses of one sample. */
struct search {
	struct name_resolver *resolver;
	const struct filter_test *test;
	struct maps *maps;

	/* Of the last address. The next frame is mostly in the same mapping. */
	struct map *map;
	const struct filter_ranges *ranges;	/* NULL if the test holds nowhere there */
	u64 start, size;			/* of a user's mapping */
};

static bool map__has_file(struct map *map)
{
	const char *name = dso__long_name(map__dso(map));

	return !is_anon_memory(name) && !is_no_dso_memory(name);
}

/* perf has no limit on look-ups, and its anonymous maps may be in several pieces. */
static struct map *extend_to_bss(struct maps *maps, struct map *map, u64 address)
{
	const struct filter_bss_reach anywhere = { 0, FILTER_BSS_NO_END };

	while (map) {
		u64 at = filter_bss__below(address, map__start(map), map__has_file(map), anywhere);

		if (!at)
			break;
		map__put(map);
		map = maps__find(maps, at);
	}
	return map;
}

static bool is_user(u8 mode)
{
	return mode == PERF_RECORD_MISC_USER || (mode == PERF_RECORD_MISC_GUEST_USER && perf_guest);
}

static bool is_kernel(u8 mode)
{
	return mode == PERF_RECORD_MISC_KERNEL ||
	       (mode == PERF_RECORD_MISC_GUEST_KERNEL && perf_guest);
}

static void find_mapping(struct search *s, u8 mode, u64 address)
{
	enum filter_type type = s->test->field->type;
	struct machine *machine = maps__machine(s->maps);
	struct known_file *file = NULL;

	map__zput(s->map);
	s->ranges = NULL;
	s->size = 0;

	if (is_user(mode)) {
		s->map = maps__find(s->maps, address);
		if (type == FILTER_TYPE_DATA_SYM)
			s->map = extend_to_bss(s->maps, s->map, address);
		if (!s->map)
			return;
		file = name_resolver__file(s->resolver, map__dso(s->map), map__dso(s->map));
		s->start = map__start(s->map);
		s->size = map__size(s->map);
	} else if (is_kernel(mode)) {
		file = name_resolver__in_kernel(s->resolver, machine, s->test, address, &s->map);
	}

	/* A JIT names no variables and no source files, so there is no need to wait for its map. */
	if (!file || (file->jit_pid &&
		      (type == FILTER_TYPE_DATA_SYM || filter_type__is_source_code(type))))
		return;
	file->machine = machine;
	s->ranges = name_resolver__ranges(s->resolver, file, s->map, s->test);
	if (!s->ranges->nr)
		s->ranges = NULL;
}

static bool holds_at(struct search *s, u8 mode, u64 address)
{
	if (address - s->start >= s->size || !is_user(mode))
		find_mapping(s, mode, address);
	return s->ranges && filter_ranges__has(s->ranges, map__map_ip(s->map, address));
}

static u8 mode_of_context(u64 context)
{
	if (context == PERF_CONTEXT_USER || context == PERF_CONTEXT_USER_DEFERRED)
		return PERF_RECORD_MISC_USER;
	return context == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
						PERF_RECORD_MISC_CPUMODE_UNKNOWN;
}

static bool holds_in_frames(struct search *s, struct named_sample *named)
{
	bool any = s->test->field->frames == FILTER_FRAMES_ANY;
	const struct perf_sample *sample = named->sample;
	u8 mode = PERF_RECORD_MISC_USER;
	int depth = 0;

	/* That spares unwinding, and a chain may lack the sample's own function. */
	if (any && holds_at(s, sample->cpumode, sample->ip))
		return true;

	if (!named->frames)
		named->frames = call_frames__get(&s->resolver->frames, named->thread,
						 named->sample);
	if (!named->frames) {
		s->resolver->arena.failed = true;
		return false;
	}

	for (u64 i = 0; i < named->frames->nr; i++) {
		u64 ip = named->frames->ips[i];

		if (ip >= PERF_CONTEXT_MAX) {
			mode = mode_of_context(ip);
		} else if (any) {
			if (holds_at(s, mode, ip))
				return true;
		} else if (depth++) {
			return holds_at(s, mode, ip);
		} else if (is_kernel(sample->cpumode) && is_user(mode)) {
			/* The kernel's frames were left out, and the caller with them. */
			return false;
		}
	}
	return false;
}

static bool holds_for_data(struct search *s, struct named_sample *named)
{
	const struct perf_sample *sample = named->sample;
	u8 mode = machine__addr_cpumode(maps__machine(s->maps), sample->cpumode, sample->addr);
	bool holds = holds_at(s, mode, sample->addr);

	if (s->test->field->type == FILTER_TYPE_DSO && !s->map && sample->addr && is_user(mode)) {
		s->resolver->nr_unmapped += !named->unmapped;
		named->unmapped = true;
	}
	return holds;
}

/* For a test that does not look at the sample's own file, so that a warning can name that. */
static void note_file(struct search *s, const struct perf_sample *sample)
{
	struct map *map = is_user(sample->cpumode) ? maps__find(s->maps, sample->ip) : NULL;

	if (map)
		name_resolver__file(s->resolver, map__dso(map), map__dso(map));
	map__put(map);
}

bool name_resolver__holds(struct name_resolver *resolver, const struct filter_test *test,
			  struct named_sample *named)
{
	struct search s = {
		.resolver = resolver, .test = test, .maps = thread__maps(named->thread),
	};
	const struct perf_sample *sample = named->sample;
	bool holds;

	if (test->field->type == FILTER_TYPE_DATA_TYPE ||
	    test->field->frames == FILTER_FRAMES_CALLER)
		note_file(&s, sample);
	if (test->field->type == FILTER_TYPE_DATA_TYPE)
		return data_types__match(&resolver->types, test, named->thread, sample,
					 &resolver->arena);

	if (test->field->frames)
		holds = holds_in_frames(&s, named);
	else if (test->field->source == FILTER_SRC_ADDR)
		holds = holds_for_data(&s, named);
	else
		holds = holds_at(&s, sample->cpumode, sample->ip);
	map__put(s.map);
	return holds;
}
