// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>

#include "place-cache.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"

/* No architecture has smaller pages. In the kernel, BPF programs share them. */
#define USER_PAGE_SHIFT	12

/* The kinds that this file uses, apart from the callers' */
#define SEEN_MAP(mode)	(~(u32)(mode))

void place_cache__see(struct place_cache *cache, const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		break;
	default:
		cache->generation++;
	}
}

u8 *place_cache__find(struct place_cache *cache, const struct perf_sample *sample, u32 kind,
		      u64 address)
{
	u64 key = address ^ (u64)sample->tid << 40 ^ (u64)kind << 28;
	struct place_slot *slot = &cache->slots[hash_64(key, PLACE_CACHE_BITS)];

	if (slot->generation != cache->generation || slot->address != address ||
	    slot->pid != sample->pid || slot->tid != sample->tid || slot->kind != kind)
		*slot = (struct place_slot) {
			cache->generation, address, sample->pid, sample->tid, kind, /*fact=*/0,
		};
	return &slot->fact;
}

/* A thread whose process is not known joins one as soon as any sample names that. */
bool place_cache__suits(const struct perf_sample *sample, struct machine *machine)
{
	return machine && machine__is_host(machine) && sample->pid != (u32)-1 &&
	       (sample->cpumode == PERF_RECORD_MISC_USER ||
		sample->cpumode == PERF_RECORD_MISC_KERNEL);
}

/* Are its frames just the addresses in its chain, none of which perf would leave out? */
static bool has_plain_chain(const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;

	if (sample->evsel->core.attr.sample_type &
	    (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
		return false;

	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];

		if (ip >= PERF_CONTEXT_MAX && ip != PERF_CONTEXT_USER && ip != PERF_CONTEXT_KERNEL)
			return false;
	}
	return !chain || chain->nr <= PERF_MAX_STACK_DEPTH;
}

static bool see_map(struct place_cache *cache, const struct perf_sample *sample, u8 mode,
		    u64 address)
{
	u8 *fact = place_cache__find(cache, sample, SEEN_MAP(mode),
				     mode == PERF_RECORD_MISC_USER ? address >> USER_PAGE_SHIFT :
								     address);
	bool seen = *fact;

	*fact = true;
	return seen;
}

bool place_cache__has_seen_maps(struct place_cache *cache, const struct perf_sample *sample,
				struct machine *machine)
{
	const struct ip_callchain *chain = sample->callchain;
	u8 mode = PERF_RECORD_MISC_USER;
	u64 last_page = ~0ULL;
	bool seen;

	if (!place_cache__suits(sample, machine) || !has_plain_chain(sample))
		return false;

	seen = see_map(cache, sample, sample->cpumode, sample->ip);
	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];

		if (ip == PERF_CONTEXT_USER) {
			mode = PERF_RECORD_MISC_USER;
		} else if (ip == PERF_CONTEXT_KERNEL) {
			mode = PERF_RECORD_MISC_KERNEL;
		} else if (mode == PERF_RECORD_MISC_KERNEL) {
			seen &= see_map(cache, sample, mode, ip);
		} else if (ip >> USER_PAGE_SHIFT != last_page) {
			last_page = ip >> USER_PAGE_SHIFT;
			seen &= see_map(cache, sample, mode, ip);
		}
	}
	return seen;
}
