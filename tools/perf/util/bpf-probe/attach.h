/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_ATTACH_H
#define __PERF_BPF_ATTACH_H

#include <sys/types.h>

struct evsel;

/*
 * Attach evsel->bpf_fd to the evsel's trace event, unless that has been done.
 * @pid and @cpu are those that the evsel has just been opened on. Returns 0, or
 * a negative errno after saying what is wrong.
 */
int evsel__attach_bpf(struct evsel *evsel, pid_t pid, int cpu);
void evsel__detach_all_bpf(void);

#endif /* __PERF_BPF_ATTACH_H */
