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

/* Reading the kernel's symbols may change its maps. */
static bool kernel_is_settled(struct machine *machine)
{
	struct map *kernel = machine__kernel_map(machine);

	return !kernel || dso__loaded(map__dso(kernel));
}

/* A thread whose process is not known joins one as soon as any sample names that. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine)
{
	if (!machine || !machine__is_host(machine) || sample->pid == (u32)-1)
		return false;
	return sample->cpumode == PERF_RECORD_MISC_USER ||
	       (sample->cpumode == PERF_RECORD_MISC_KERNEL && kernel_is_settled(machine));
}

u64 place_cache__thread(const struct perf_sample *sample)
{
	return (u64)sample->pid << 32 | sample->tid;
}

struct place *place_cache__find(struct place_cache *cache, const struct machine *machine, u64 owner,
				u32 kind, u64 address)
{
	u64 key = address + (owner + ((u64)kind << 48)) * GOLDEN_RATIO_64;
	struct place *place = &cache->places[hash_64(key, PLACE_CACHE_BITS)];

	if (place->generation != (u32)machine->generation || place->address != address ||
	    place->owner != owner || place->kind != kind) {
		*place = (struct place) {
			.generation = machine->generation, .owner = owner, .address = address,
			.kind = kind,
		};
	}
	return place;
}

struct place *place_cache__find_ip(struct place_cache *cache, struct machine *machine,
				   const struct perf_sample *sample)
{
	if (!place_cache__suits(sample, machine))
		return NULL;
	return place_cache__find(cache, machine, place_cache__thread(sample),
				 sample->evsel->core.idx << 8 | sample->cpumode, sample->ip);
}
