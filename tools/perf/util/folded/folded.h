/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folded stacks, the input of FlameGraph, inferno and speedscope: a line for each
 * distinct stack of one event, with the sum of its samples' weights.
 */
#ifndef __PERF_FOLDED_H
#define __PERF_FOLDED_H

#include <stdio.h>

#include "option.h"

struct addr_location;
struct evlist;
struct folded;
struct perf_data;
struct perf_sample;

/* Returns NULL if there is no memory. */
struct folded *folded__new(const struct folded_opts *opts, bool stitch_lbr);
/* @folded may be NULL. */
void folded__delete(struct folded *folded);

/*
 * Ctrl-C also reaches a perf record that writes to @data, which then has its last samples
 * still to send. So if @data comes through a pipe, only a second SIGINT ends the session.
 */
void folded__outlast_writer(struct perf_data *data);

/* For a recording of perf stat, which has counts and no stacks. */
void folded__refuse_counts(struct folded *folded);

/* On an error it prints why and ends the session, and folded__fprintf() then fails. */
void folded__add_sample(struct folded *folded, struct perf_sample *sample,
			struct addr_location *al);
/* After the last sample. Returns 0, or a negative errno whose cause has been printed. */
int folded__fprintf(struct folded *folded, struct evlist *evlist, FILE *fp);

#endif /* __PERF_FOLDED_H */
