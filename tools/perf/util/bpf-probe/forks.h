/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_PROBE_FORKS_H
#define __PERF_BPF_PROBE_FORKS_H

#include <sys/types.h>

struct evsel;

/* @evsel has just been opened on @pid. If it is a probe, see that no fork takes it away. */
void evsel__keep_probe_over_forks(struct evsel *evsel, pid_t pid);
void evsel__forget_forks(struct evsel *evsel);

#endif /* __PERF_BPF_PROBE_FORKS_H */
