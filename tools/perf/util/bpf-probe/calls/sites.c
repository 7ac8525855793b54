// SPDX-License-Identifier: GPL-2.0
/*
 * From a spec to its sites. The symbol table is asked first, as it is much quicker to read
 * than debug info, and all that most files have.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/zalloc.h>

#include "util/bpf-probe/functions.h"
#include "util/bpf-probe/returns.h"
#include "util/bpf-probe/target.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/probe-finder.h"
#include "call-event.h"

#define KERNEL_BASE "_stext"

void call_event__delete(struct call_event *event)
{
	struct call_site *site = &event->probe.site;

	list_del(&event->node);
	call_probe__free_values(&event->probe);
	for (int i = 0; i < event->nr_programs; i++)
		close(event->programs[i]);
	free(event->programs);
	free(site->path);
	free(site->module);
	free(site->symbol);
	free(site->label);
	free(event->base);
	free(event->name);
	free(event);
}

struct call_event *call_search__add(struct call_search *search, const char *module,
				    const char *symbol, const char *label)
{
	struct call_event *event = zalloc(sizeof(*event));
	struct call_site *site;

	if (!event)
		return NULL;
	list_add_tail(&event->node, &search->events);
	search->nr_events++;

	event->probe.filter.uprobe = search->target.uprobe;
	event->probe.filter.retprobe = search->target.retprobe;
	site = &event->probe.site;
	site->target = search->target;
	site->path = search->target.uprobe ? strdup(search->object) : NULL;
	site->module = module ? strdup(module) : NULL;
	site->symbol = strdup(symbol);
	site->label = strdup(label);
	if ((search->target.uprobe && !site->path) || (module && !site->module) || !site->symbol ||
	    !site->label)
		return NULL;
	return event;
}

int call_search__too_many(struct call_search *search)
{
	const struct filter_span *place = &search->spec->place;

	filter_error__set(search->err, place, "'%s' has more than %d sites", FILTER_QUOTE(place),
			  MAX_PROBES);
	return filter_error__hint(search->err, "name fewer functions");
}

static bool has_namesake(const struct function_entries *entries, const struct function_entry *entry)
{
	for (const struct function_entry *e = entries->at; e < entries->at + entries->nr; e++) {
		if (e != entry && !strcmp(e->symbol, entry->symbol))
			return true;
	}
	return false;
}

/*
 * The kernel refuses a name that several symbols have, and with a bare address it refuses
 * $retval. An offset from the start of its text has neither fault.
 */
static int place_in_kernel(struct call_event *event, bool ambiguous, u64 kernel_base)
{
	const struct call_site *site = &event->probe.site;
	int len = 0;

	if (!site->module && kernel_base && site->address >= kernel_base) {
		event->offset = site->address - kernel_base;
		len = asprintf(&event->base, KERNEL_BASE);
	} else if (ambiguous && site->address) {
		event->offset = site->address;
	} else {
		event->offset = site->offset;
		len = asprintf(&event->base, "%s%s%s", site->module ?: "", site->module ? ":" : "",
			       site->symbol);
	}
	if (len < 0)
		event->base = NULL;
	return len < 0 ? -ENOMEM : 0;
}

static int add_entries(struct call_search *search, const struct function_entries *entries)
{
	u64 offset = search->spec->offset + entries->offset, kernel_base = 0;

	if (offset && search->target.retprobe) {
		filter_error__set(search->err, &search->spec->function,
				  "a return probe takes a function, not an address in one");
		return filter_error__hint(search->err, "this is in %.160s", entries->at->name);
	}
	if (entries->nr > MAX_PROBES) {
		call_search__too_many(search);
		return filter_error__hint(search->err, " than these %d", entries->nr);
	}
	if (!search->target.uprobe)
		kallsyms__get_function_start("/proc/kallsyms", KERNEL_BASE, &kernel_base);

	for (const struct function_entry *e = entries->at; e < entries->at + entries->nr; e++) {
		struct call_event *event;
		char label[1024];

		if (offset && call_search__check_offset(search, e->name, e->address, offset))
			return -EINVAL;
		if (!offset && search->target.uprobe &&
		    call_file__loops_to_entry(search->object, e->file_offset, e->size))
			pr_warning("Warning: %s jumps back to its first instruction, and each such jump is a hit too.\n",
				   e->name);
		snprintf(label, sizeof(label), offset ? "%s+%" PRIu64 : "%s", e->name, offset);
		event = call_search__add(search, e->module, e->symbol, label);
		if (!event)
			return filter_error__no_memory(search->err);
		event->probe.site.address = e->address ? e->address + offset : 0;
		event->probe.site.offset = offset;
		if (search->target.uprobe)
			event->offset = e->file_offset + offset;
		else if (place_in_kernel(event, has_namesake(entries, e), kernel_base))
			return filter_error__no_memory(search->err);
	}
	return 0;
}

static int find_entries(struct call_search *search, struct function_entries *entries)
{
	if (search->target.uprobe)
		return function_entries__find_in_file(entries, search->object, search->function);
	return function_entries__find_in_kernel(entries, search->object, search->function);
}

/* To the finder a bracket starts a glob, so it would take functions that 'sym' does not. */
static bool may_be_inlined(const struct call_search *search)
{
	return !search->spec->offset && !strpbrk(search->function, "[@");
}

/* The name has no symbol. Returns -ENOENT, with no error set, if it is not inlined either. */
static int find_inlined(struct call_search *search)
{
	const struct filter_span *name = &search->spec->function;
	int ret = call_search__ask_finder(search, search->function, /*inlines=*/true);

	if (ret || !search->target.retprobe)
		return ret == -ENODATA ? -ENOENT : ret;
	filter_error__set(search->err, name, "'%s' is inlined everywhere, so it never returns",
			  FILTER_QUOTE(name));
	return filter_error__hint(search->err, "probe its entry, or the return of a caller");
}

static int explain(struct call_search *search, const struct function_entries *entries, int errnum)
{
	const struct call_spec *spec = search->spec;
	const char *colon = strrchr(search->function, ':'), *slash = strchr(search->function, '/');

	filter_error__set(search->err, errnum == ENODEV ? &spec->object : &spec->function, "%s",
			  entries->error);
	if (slash && strchr(slash, '='))
		return filter_error__hint(search->err, "terms must end with a '/'");
	if (colon && colon > search->function && colon[-1] != ':')
		return filter_error__hint(search->err, "'%s' is neither a line nor modifiers",
					  colon + 1);
	return filter_error__hint(search->err, "%s", entries->hint);
}

static int find_by_name(struct call_search *search)
{
	struct function_entries entries;
	int ret = find_entries(search, &entries);
	bool failed = ret;

	if (!ret) {
		ret = add_entries(search, &entries);
	} else if (ret == -ENOENT && !entries.imported && may_be_inlined(search)) {
		ret = find_inlined(search);
		failed = ret == -ENOENT;
	}
	if (failed)
		ret = explain(search, &entries, -ret);
	function_entries__release(&entries);
	return ret;
}

/* The finder knows a C++ or Rust function by its last name or its mangled one, only. */
static int ask_by_symbols(struct call_search *search)
{
	struct function_entries entries;
	int ret = find_entries(search, &entries);

	for (int i = 0; !ret && i < entries.nr; i++) {
		ret = call_search__ask_finder(search, entries.at[i].symbol,
					      !search->target.retprobe);
		if (ret == -ENOENT)
			ret = 0;
	}
	if (!entries.nr || (!ret && !search->nr_events))
		ret = -ENOENT;
	function_entries__release(&entries);
	return ret;
}

static int find_in_source(struct call_search *search)
{
	const struct call_spec *spec = search->spec;
	const char *object = search->object ?: "the kernel";
	int ret = call_search__ask_finder(search, search->function, !spec->retprobe);

	if (ret == -ENOENT && search->function)
		ret = ask_by_symbols(search);
	if (ret == -ENODATA) {
		filter_error__set(search->err, &spec->place,
				  "%.160s has no debug info, which a line or a source file needs",
				  object);
		return filter_error__hint(search->err, spec->uprobe ?
					  "build it with -g, or install its debug package" :
					  "install its debug package, or name its vmlinux with --vmlinux");
	}
	if (ret == -ENOENT && *search->other_line) {
		filter_error__set(search->err, &spec->place,
				  "'%s' shares its address with another line",
				  FILTER_QUOTE(&spec->place));
		return filter_error__hint(search->err, "probe %s instead", search->other_line);
	}
	if (ret == -ENOENT) {
		filter_error__set(search->err, &spec->place, "%.160s has no place to probe at '%s'",
				  object, FILTER_QUOTE(&spec->place));
		return filter_error__hint(search->err,
					  "'perf probe -L FUNCTION' shows its file, and numbers the lines that have code of their own");
	}
	return ret;
}

static int check_returns(struct call_search *search)
{
	struct call_event *event;
	bool warned = false;

	list_for_each_entry(event, &search->events, node) {
		const struct call_site *site = &event->probe.site;
		const char *why = return_probe__check(site->path, site->symbol, &warned);

		if (!why)
			continue;
		filter_error__set(search->err, &search->spec->place,
				  "a probe on the return of %.160s can crash the program: %s",
				  site->label, why);
		return filter_error__hint(search->err, "probe its entry with uprobe:");
	}
	return 0;
}

static int start_search(struct call_search *search)
{
	const struct call_spec *spec = search->spec;
	GElf_Ehdr header;

	if (spec->uprobe) {
		int ret = call_file__find(&spec->object, &search->object, &header, search->err);

		if (ret)
			return ret;
	} else if (spec->object.len) {
		search->object = span__strdup(&spec->object);
	}
	if (spec->function.len)
		search->function = span__strdup(&spec->function);
	if ((spec->object.len && !search->object) || (spec->function.len && !search->function))
		return filter_error__no_memory(search->err);

	search->target = (struct prologue_target){
		.regs = probe_target__registers(spec->uprobe ? &header : NULL),
		.uprobe = spec->uprobe,
		.retprobe = spec->retprobe,
	};
	return 0;
}

int call_spec__find_sites(const struct call_spec *spec, struct list_head *events,
			  struct filter_error *err)
{
	struct call_search search = {
		.spec = spec,
		.err = err,
		.events = LIST_HEAD_INIT(search.events),
	};
	int ret = start_search(&search);

	if (!ret)
		ret = spec->line || spec->source.len ? find_in_source(&search) :
						       find_by_name(&search);
	if (!ret && spec->uprobe && spec->retprobe)
		ret = check_returns(&search);
	while (ret && !list_empty(&search.events))
		call_event__delete(list_first_entry(&search.events, struct call_event, node));
	list_splice_tail(&search.events, events);
	free(search.object);
	free(search.function);
	return ret;
}
