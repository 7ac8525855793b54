/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps from "-e uprobe:FILE:FUNC" to events:
 *
 *	event-list.c	finds it in the text of -e, and runs the steps below
 *	spec.c		takes that text apart
 *	file.c		finds FILE
 *	sites.c		finds the addresses to probe; lines.c those that need debug info
 *	trace-events.c	adds a trace event for each, and serves their filters with values.c
 *
 * A function that takes a struct filter_error prints nothing, and fills that in when it
 * returns a negative errno.
 */
#ifndef __PERF_BPF_PROBE_CALL_EVENT_H
#define __PERF_BPF_PROBE_CALL_EVENT_H

#include <gelf.h>
#include <linux/list.h>

#include "util/bpf-probe/cleanup.h"
#include "call-probe.h"
#include "spec.h"

#define CALL_PROBE_GROUP "perf_call_probe"

/* One site. */
struct call_event {
	struct list_head node;
	struct call_probe probe;
	char *name;		/* of its evsel */
	/* As tracefs takes the site: an offset in its file, or from @base in the kernel. */
	u64 offset;
	char *base;		/* "[MODULE:]SYMBOL"; NULL if @offset is the address */
	/* Its trace events; "" until they exist. */
	char first[EVENT_NAME_SIZE], second[EVENT_NAME_SIZE];
	int *programs, nr_programs;
};

/* The search for the sites of one spec. */
struct call_search {
	const struct call_spec *spec;
	struct filter_error *err;
	struct prologue_target target;
	char *object, *function;	/* the real path or the module, and the name; or NULL */
	struct list_head events;
	int nr_events;
	char other_line[160];	/* the finder's advice, for a line that shares its address */
};

/* file.c: set @path, which the caller frees, and @header for the program or library @name. */
int call_file__find(const struct filter_span *name, char **path, GElf_Ehdr *header,
		    struct filter_error *err);

/* sites.c: add the sites of @spec to @events, or nothing. */
int call_spec__find_sites(const struct call_spec *spec, struct list_head *events,
			  struct filter_error *err);
/* Returns NULL without memory. */
struct call_event *call_search__add(struct call_search *search, const char *module,
				    const char *symbol, const char *label);
int call_search__too_many(struct call_search *search);
void call_event__delete(struct call_event *event);

/* lines.c: returns -ENOENT for no site and -ENODATA for no debug info, with no error set. */
int call_search__ask_finder(struct call_search *search, const char *function, bool inlines);

/* offsets.c: does an instruction start @offset bytes into the function at @address? */
int call_search__check_offset(struct call_search *search, const char *symbol, u64 address,
			      u64 offset);
/* Does the function with @size bytes at @file_offset jump to its own entry? Only for x86. */
bool call_file__loops_to_entry(const char *path, u64 file_offset, u64 size);

/* trace-events.c */
/* Returns the descriptor through which probes of that kind are added. */
int call_spec__open_tracefs(const struct call_spec *spec, struct filter_error *err);
/* Add a first trace event for each of @events, and delete those that the kernel refuses. */
int call_spec__add_probes(const struct call_spec *spec, int events_fd, struct list_head *events,
			  struct filter_error *err);
/* Warn of the hits that the kernel has missed at any kprobe of @events. */
void call_events__warn_of_misses(struct list_head *events);

#endif /* __PERF_BPF_PROBE_CALL_EVENT_H */
