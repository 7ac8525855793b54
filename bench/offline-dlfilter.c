// SPDX-License-Identifier: GPL-2.0
/* The quickest dlfilter for each of offline.py's expressions: by address, or with -DBY_NAME. */
#include <string.h>
#include <perf/perf_dlfilter.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
#ifdef BY_NAME
	const struct perf_dlfilter_al *al = perf_dlfilter_fns.resolve_ip(ctx);

	return !al || !al->comm || strcmp(al->comm, "rare");
#else
	return sample->addr < 0x10000000 || sample->addr > 0x10063fff;
#endif
}
