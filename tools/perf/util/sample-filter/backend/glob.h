/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Globs in BPF, without backtracking. Bit i of a state word says that the first
 * i characters of the glob, stars aside, can match the text so far. Each byte
 * of text moves on the bits whose next character it matches, and keeps those
 * that have a star behind them.
 */
#ifndef __PERF_FILTER_GLOB_H
#define __PERF_FILTER_GLOB_H

#include "../../bpf-gen/emit.h"

/* A byte matches the characters that both of its halves do. */
struct filter_glob {
	uint64_t high[16];
	uint64_t low[16];
	uint64_t stars;
	uint64_t end;
};

/* @pattern has at most FILTER_MAX_GLOB characters that are not stars. */
void filter_glob__compile(struct filter_glob *glob, const char *pattern);

/*
 * Emit a function of a string of at most @size bytes and an index, which
 * returns non-zero for a match. The one value of @map_fd holds @nr_globs.
 */
void filter_glob__emit(struct bpf_emit *e, int size, int map_fd, int nr_globs);

#endif /* __PERF_FILTER_GLOB_H */
