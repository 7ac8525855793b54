// SPDX-License-Identifier: GPL-2.0
#include "place-cache.h"

#include <linux/hash.h>

#include "util/dso.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample.h"

void machine__outdate_places(struct machine *machine, const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_AUX:
	case PERF_RECORD_CALLCHAIN_DEFERRED:
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		break;
	default:
		machine->generation++;
	}
}

/* A thread whose process is not known joins one as soon as any sample names that. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine)
{
	return machine && machine__is_host(machine) && sample->pid != (u32)-1 &&
	       (sample->cpumode == PERF_RECORD_MISC_USER ||
		sample->cpumode == PERF_RECORD_MISC_KERNEL);
}

struct place *place_cache__find(struct place_cache *cache, const struct machine *machine,
				const struct perf_sample *sample, u32 kind, u64 address)
{
	u64 key = address ^ (u64)sample->tid << 40 ^ (u64)kind << 28;
	struct place *place = &cache->places[hash_64(key, PLACE_CACHE_BITS)];

	if (place->generation != machine->generation || place->address != address ||
	    place->pid != sample->pid || place->tid != sample->tid || place->kind != kind) {
		*place = (struct place) {
			.generation = machine->generation, .address = address,
			.pid = sample->pid, .tid = sample->tid, .kind = kind,
		};
	}
	return place;
}

/* Reading the kernel's symbols may change its maps. */
static bool maps_are_settled(const struct perf_sample *sample, struct machine *machine)
{
	struct map *kernel = machine__kernel_map(machine);

	return sample->cpumode == PERF_RECORD_MISC_USER || !kernel || dso__loaded(map__dso(kernel));
}

struct place *place_cache__find_ip(struct place_cache *cache, struct machine *machine,
				   const struct perf_sample *sample)
{
	if (!place_cache__suits(sample, machine) || !maps_are_settled(sample, machine))
		return NULL;
	return place_cache__find(cache, machine, sample,
				 sample->evsel->core.idx << 8 | sample->cpumode, sample->ip);
}
