// SPDX-License-Identifier: GPL-2.0
#include "repeats.h"

#include "hist-cache.h"
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/symbol_conf.h"

static bool is_plain(const struct perf_sample *sample)
{
	const struct callchain_cursor *cursor;

	if (sample->callchain || sample->branch_stack || symbol_conf.show_branchflag_count ||
	    symbol_conf.res_sample)
		return false;

	/* With --children, a sample without frames gets those that are left in the cursor. */
	cursor = get_tls_callchain_cursor();
	return cursor && !cursor->nr;
}

struct hist_entry *hist_repeats__add(struct hist_repeats *repeats, struct machine *machine,
				     struct perf_sample *sample, struct addr_location *al)
{
	const struct hist_repeat *seen;
	struct hist_entry *he;
	struct place *place;

	if (!repeats)
		return NULL;
	repeats->pending = NULL;
	if (!is_plain(sample) || !hist_cache__is_plain(evsel__hists(sample->evsel)))
		return NULL;
	place = place_cache__find_ip(&repeats->cache, machine, sample);
	if (!place)
		return NULL;

	al->parallelism = max(1, min(machine->parallelism, machine__nr_cpus_avail(machine)));
	he = place->pointer;
	seen = &repeats->seen[place_cache__index(&repeats->cache, place)];
	/* An entry that processes share takes the map of its last sample, and a symbol there. */
	if (!he || he->ms.map != seen->map || he->ms.sym != seen->sym ||
	    al->parallelism != seen->parallelism) {
		repeats->pending = place;
		return NULL;
	}

	al->addr = he->ms.map ? map__map_ip(he->ms.map, sample->ip) : sample->ip;
	hist_entry__add_repeat(he, sample, sample->period * 1000 / al->parallelism);
	return he;
}

void hist_repeats__remember(struct hist_repeats *repeats, struct hist_entry *he,
			    const struct addr_location *al)
{
	struct place *place = repeats ? repeats->pending : NULL;

	if (!place)
		return;
	place->pointer = he;
	repeats->seen[place_cache__index(&repeats->cache, place)] =
		(struct hist_repeat) { al->map, al->sym, al->parallelism };
}
