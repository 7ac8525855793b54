/* SPDX-License-Identifier: GPL-2.0 */
/* The text of an event such as uprobe:FILE:FUNC, taken apart. */
#ifndef __PERF_BPF_PROBE_CALL_SPEC_H
#define __PERF_BPF_PROBE_CALL_SPEC_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/sample-filter/lang/error.h"

/*
 *	KIND:[OBJECT:]FUNCTION[@SOURCE|@VERSION][+OFFSET|:LINE][/TERMS/][[:]MODIFIERS]
 *	KIND:[OBJECT:]SOURCE:LINE[/TERMS/][[:]MODIFIERS]
 *
 * Each span points into the event list. That of a part which is left out is empty.
 */
struct call_spec {
	bool uprobe, retprobe;
	struct filter_span all;
	struct filter_span event;	/* all before the terms and modifiers */
	struct filter_span kind;
	struct filter_span object;	/* the file of a uprobe, or the module of a kprobe */
	struct filter_span place;	/* from the function to the line */
	struct filter_span function, source;
	struct filter_span number;	/* the offset or the line */
	u64 offset;
	int line;
	struct filter_span terms, modifiers;
};

/* Whether such an event starts at @str. A tracepoint that exists under that name is none. */
bool call_spec__starts(const char *str);
/* Parse the one at @start, which is in @list. spec->all is set after an error too. */
int call_spec__parse(struct call_spec *spec, const char *list, const char *start,
		     struct filter_error *err);

static inline const char *span__start(const struct filter_span *span)
{
	return span->text + span->start;
}

static inline const char *span__end(const struct filter_span *span)
{
	return span__start(span) + span->len;
}

char *span__strdup(const struct filter_span *span);

#endif /* __PERF_BPF_PROBE_CALL_SPEC_H */
