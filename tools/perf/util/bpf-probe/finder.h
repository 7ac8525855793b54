/* SPDX-License-Identifier: GPL-2.0 */
/* perf probe's finder, called from a command that has other uses for its globals. */
#ifndef __PERF_BPF_PROBE_FINDER_H
#define __PERF_BPF_PROBE_FINDER_H

#include "util/probe-event.h"
#include "util/probe-finder.h"

#define SITE_LABEL_SIZE 256

/*
 * Fill pev->tevs, and show @visitor each site that is found through debug info. Inlined
 * copies count only with @inlines, and a .part.N only if its head is no site. Returns 0, or the
 * finder's negative errno: -E2BIG for more than MAX_PROBES sites, -ENODATA for no debug info.
 */
int probe_finder__run(struct perf_probe_event *pev, struct probe_site_visitor *visitor,
		      bool inlines);

/* For a visitor: what messages call the site, such as "main+12 (get, inlined at a.c:7)". */
void probe_finder__label(struct probe_finder *finder, Dwarf_Die *function,
			 const struct probe_trace_point *point, char label[SITE_LABEL_SIZE]);

#endif /* __PERF_BPF_PROBE_FINDER_H */
