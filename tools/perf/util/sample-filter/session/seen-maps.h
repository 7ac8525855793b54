/* SPDX-License-Identifier: GPL-2.0 */
/* perf inject resolves each frame of each sample, only to mark the objects that are in use. */
#ifndef __PERF_FILE_FILTER_SEEN_MAPS_H
#define __PERF_FILE_FILTER_SEEN_MAPS_H

#include "util/fast-report/place-cache.h"

/*
 * Has an earlier call had the mapping of the sample's ip, and those of all its frames?
 * False if in doubt.
 */
bool place_cache__has_seen_maps(struct place_cache *cache, struct machine *machine,
				const struct perf_sample *sample);

#endif /* __PERF_FILE_FILTER_SEEN_MAPS_H */
