/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the session leaves of a foreign byte order, for tools that write
 * records out again in the host's. All of it happens in place.
 */
#ifndef __PERF_SWAP_NATIVE_H
#define __PERF_SWAP_NATIVE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct evlist;
struct perf_sample;
union perf_event;

/* Put a kernel record's 32-bit sample fields in their places, from the parsed @sample. */
void perf_event__make_native(union perf_event *event, struct evlist *evlist,
			     const struct perf_sample *sample);

/* Whether perf_feature__make_native() knows the feature's layout. */
bool perf_feature__can_make_native(u64 feat);

/*
 * Swap the data of a header feature. @nr_cpus carries what one feature says
 * to a later one. Returns 0 or -EINVAL.
 */
int perf_feature__make_native(u64 feat, void *data, size_t size, u32 *nr_cpus);

#endif /* __PERF_SWAP_NATIVE_H */
