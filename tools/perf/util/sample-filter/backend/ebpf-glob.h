/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FILTER_EBPF_GLOB_H
#define __PERF_FILTER_EBPF_GLOB_H

#include "../../bpf-gen/emit.h"

/*
 * Emit a BPF function that takes a string of at most @size bytes, the index of a glob and
 * a state, and returns the state after that string. The one value of @map_fd is an array
 * of @nr_globs struct filter_glob.
 */
void filter_glob__emit(struct bpf_emit *e, int size, int map_fd, int nr_globs);

#endif /* __PERF_FILTER_EBPF_GLOB_H */
