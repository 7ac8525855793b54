/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SELECT_USER_H
#define __PERF_SELECT_USER_H

#include <stdbool.h>
#include <sys/types.h>

struct evlist;
struct record_opts;

/*
 * Narrow the events to one user's tasks, for --uid. Call it before the maps of
 * threads and CPUs are made. @by_thread says that the command will add events
 * that no sample filter applies to. Returns 0, or a negative errno after a message.
 */
int evlist__select_user(struct evlist *evlist, struct record_opts *opts, uid_t uid,
			bool by_thread);

#endif /* __PERF_SELECT_USER_H */
