// SPDX-License-Identifier: GPL-2.0
/*
 * The sites that only debug info gives, through perf probe's finder: a line, a function of
 * one source file, and the copies of a function that is inlined everywhere.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>

#include "util/bpf-probe/finder.h"
#include "util/debug.h"
#include "call-event.h"

struct visit {
	struct probe_site_visitor visitor;
	struct call_search *search;
	struct call_event *events[MAX_PROBES];	/* parallel to the finder's results */
	int nr_events;
	bool no_memory;
};

static int visit_site(struct probe_site_visitor *visitor, struct probe_finder *finder,
		      Dwarf_Die *function, const struct probe_trace_point *point)
{
	struct visit *visit = container_of(visitor, struct visit, visitor);
	struct call_event *event = NULL;
	char label[SITE_LABEL_SIZE];
	const char *symbol;
	GElf_Off offset;
	GElf_Sym sym;

	symbol = dwfl_module_addrinfo(finder->dbg->mod, finder->addr + finder->dbg->bias, &offset,
				      &sym, NULL, NULL, NULL);
	probe_finder__label(finder, function, point, label);
	if (visit->nr_events < MAX_PROBES)
		event = call_search__add(visit->search, /*module=*/NULL, symbol ?: point->symbol,
					 label);
	if (!event) {
		visit->no_memory = true;
		return -ENOMEM;
	}
	event->probe.site.address = finder->addr;
	event->probe.site.offset = symbol ? offset : point->offset;
	event->probe.site.scope_die = dwarf_dieoffset(function);
	visit->events[visit->nr_events++] = event;
	return 0;
}

struct kernel_symbol {
	char name[1024];	/* as in kallsyms: with "\t[MODULE]" */
	u64 address;
};

static int match_symbol(void *arg, const char *name, char type __maybe_unused, u64 address)
{
	struct kernel_symbol *symbol = arg;

	if (strcmp(name, symbol->name))
		return 0;
	symbol->address = address;
	return 1;
}

/* The finder has made @point relative to a symbol of the running kernel. */
static int place_in_kernel(struct call_event *event, const struct probe_trace_point *point,
			   struct kernel_symbol *base)
{
	struct call_site *site = &event->probe.site;
	char name[sizeof(base->name)];

	if (point->module) {
		site->module = strdup(point->module);
		if (!site->module)
			return -ENOMEM;
		strreplace(site->module, '-', '_');
	}
	if (asprintf(&event->base, "%s%s%s", site->module ?: "", site->module ? ":" : "",
		     point->symbol) < 0) {
		event->base = NULL;
		return -ENOMEM;
	}
	event->offset = point->offset;

	snprintf(name, sizeof(name), site->module ? "%s\t[%s]" : "%s", point->symbol, site->module);
	if (strcmp(name, base->name)) {
		strcpy(base->name, name);
		base->address = 0;
		kallsyms__parse("/proc/kallsyms", base, match_symbol);
	}
	site->address = base->address ? base->address + point->offset : 0;
	return 0;
}

static int place_sites(struct visit *visit, const struct perf_probe_event *pev)
{
	struct kernel_symbol base = {};

	for (int i = 0; i < visit->nr_events; i++) {
		const struct probe_trace_point *point = &pev->tevs[i].point;
		struct call_event *event = visit->events[i];

		if (pev->uprobes) {
			event->offset = point->address;
		} else if (!point->symbol) {
			pr_warning("Warning: the kernel will not probe %s\n",
				   event->probe.site.label);
			call_event__delete(event);
			visit->search->nr_events--;
		} else if (place_in_kernel(event, point, &base)) {
			return -ENOMEM;
		}
	}
	return 0;
}

static int describe(struct perf_probe_event *pev, const struct call_search *search,
		    const char *function)
{
	const struct call_spec *spec = search->spec;
	struct perf_probe_point *point = &pev->point;

	pev->uprobes = spec->uprobe;
	pev->target = search->object ? strdup(search->object) : NULL;
	point->function = function ? strdup(function) : NULL;
	point->file = spec->source.len ? span__strdup(&spec->source) : NULL;
	point->line = spec->line;
	point->offset = spec->offset;
	if ((search->object && !pev->target) || (function && !point->function) ||
	    (spec->source.len && !point->file))
		return -ENOMEM;
	return 0;
}

/* Most of its messages are about perf probe's options. One names a line to use instead. */
static int run_quietly(struct perf_probe_event *pev, struct visit *visit, bool inlines)
{
	static const char advice[] = "Please try to probe at ";
	struct call_search *search = visit->search;
	char *text = NULL, *line, *end;
	FILE *saved = debug_file(), *messages;
	size_t size;
	int ret;

	messages = open_memstream(&text, &size);
	if (!messages)
		return -ENOMEM;
	debug_set_file(messages);
	ret = probe_finder__run(pev, &visit->visitor, inlines);
	debug_set_file(saved);
	if (fclose(messages) || !text)
		return -ENOMEM;

	pr_debug("%s", text);
	line = strstr(text, advice);
	end = line ? strstr(line, " instead") : NULL;
	if (end) {
		*end = '\0';
		strlcpy(search->other_line, basename(line + strlen(advice)),
			sizeof(search->other_line));
	}
	free(text);
	return ret;
}

int call_search__ask_finder(struct call_search *search, const char *function, bool inlines)
{
	struct visit visit = { .visitor.visit = visit_site, .search = search };
	struct perf_probe_event pev = {};
	int ret = describe(&pev, search, function);

	if (!ret)
		ret = run_quietly(&pev, &visit, inlines);
	/* Without debug info the finder falls back on symbols, and takes PLT stubs too. */
	if (!ret && (!visit.nr_events || visit.nr_events != pev.ntevs))
		ret = -ENOENT;
	if (!ret)
		ret = place_sites(&visit, &pev);
	cleanup_perf_probe_events(&pev, 1);

	if (ret == -E2BIG || search->nr_events > MAX_PROBES)
		return call_search__too_many(search);
	if (ret == -ENOMEM || visit.no_memory)
		return filter_error__no_memory(search->err);
	for (int i = 0; ret && i < visit.nr_events; i++) {
		call_event__delete(visit.events[i]);
		search->nr_events--;
	}
	return !ret || ret == -ENODATA ? ret : -ENOENT;
}
