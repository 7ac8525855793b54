// SPDX-License-Identifier: GPL-2.0
#include "seen-maps.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"

/* No architecture has smaller pages. In the kernel, BPF programs share them. */
#define USER_PAGE_SHIFT	12

/* Apart from the kinds of place_cache__find_ip() */
#define SEEN_MAP(mode)	(~(u32)(mode))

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

static bool see_map(struct place_cache *cache, const struct machine *machine,
		    const struct perf_sample *sample, u8 mode, u64 address)
{
	u64 key = mode == PERF_RECORD_MISC_USER ? address >> USER_PAGE_SHIFT : address;
	struct place *place = place_cache__find(cache, machine, place_cache__thread(sample),
						SEEN_MAP(mode), key);
	bool seen = place->value;

	place->value = true;
	return seen;
}

bool place_cache__has_seen_maps(struct place_cache *cache, struct machine *machine,
				const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;
	u8 mode = PERF_RECORD_MISC_USER;
	u64 last_page = ~0ULL;
	bool seen;

	/* Whether a map of the kernel is in use does not depend on its symbols. */
	if (!machine__is_host(machine) || sample->pid == (u32)-1 || !has_plain_chain(sample))
		return false;

	seen = see_map(cache, machine, sample, sample->cpumode, sample->ip);
	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 ip = chain->ips[i];

		if (ip >> USER_PAGE_SHIFT == last_page)
			continue;

		if (ip >= PERF_CONTEXT_MAX) {
			mode = ip == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER :
							 PERF_RECORD_MISC_KERNEL;
			last_page = ~0ULL;
			continue;
		}
		seen &= see_map(cache, machine, sample, mode, ip);
		if (mode == PERF_RECORD_MISC_USER && ip < PERF_CONTEXT_MAX - (1 << USER_PAGE_SHIFT))
			last_page = ip >> USER_PAGE_SHIFT;
	}
	return seen;
}
