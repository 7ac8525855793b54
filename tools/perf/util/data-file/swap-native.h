/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The session converts a recording of the other byte order only as far as
 * reading it needs. These functions finish the job, in place, for tools that
 * write the records out again in the host's byte order.
 */
#ifndef __PERF_SWAP_NATIVE_H
#define __PERF_SWAP_NATIVE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

struct evlist;
struct perf_sample;
union perf_event;

/*
 * The session swaps sample fields as 64-bit words, which exchanges the halves
 * of pairs such as pid and tid. Rewrite those fields from the parsed @sample.
 */
void perf_event__make_native(union perf_event *event, struct evlist *evlist,
			     const struct perf_sample *sample);

/* Whether perf_feature__make_native() knows the feature's layout. */
bool perf_feature__can_make_native(u64 feat);

/*
 * Swap the data of a header feature. HEADER_NRCPUS sets *@nr_cpus, and
 * HEADER_CPU_TOPOLOGY needs it, so pass the same variable for all features.
 * Returns 0 or -EINVAL.
 */
int perf_feature__make_native(u64 feat, void *data, size_t size, u32 *nr_cpus);

#endif /* __PERF_SWAP_NATIVE_H */
