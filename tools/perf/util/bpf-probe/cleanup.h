/* SPDX-License-Identifier: GPL-2.0 */
/* Probes in tracefs that are removed when perf ends, however it ends. */
#ifndef __PERF_BPF_PROBE_CLEANUP_H
#define __PERF_BPF_PROBE_CLEANUP_H

#include <stdbool.h>

/* The kernel's limit on the name of an event or of its group, with the terminator. */
#define EVENT_NAME_SIZE 64

/* The functions that return an int print nothing, and return a negative errno on failure. */

/* Call before adding a probe. The first call must come before perf has threads. */
int owned_probes__start_watcher(void);
/*
 * Hold this from choosing a name to adding its probe, and to remove a stale one. No perf
 * then takes a probe for stale before it is locked. Returns a descriptor to close.
 */
int owned_probes__lock_names(void);
bool owned_probes__name_is_taken(const char *group, const char *event);
/* Write @command, which defines @group:@event, to @events_fd. */
int owned_probes__add(int events_fd, const char *group, const char *event, const char *command);
/* Remove @group:@event, or return -EWOULDBLOCK if a running perf owns it. */
int owned_probes__remove_stale(const char *group, const char *event);
/* Remove our probes now. Any that are still open are removed as perf exits. */
void owned_probes__remove_all(void);

#endif /* __PERF_BPF_PROBE_CLEANUP_H */
