// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "util/debuginfo.h"
#include "util/symbol_conf.h"
#include "dwarf/die.h"
#include "finder.h"
#include "function-name.h"

/*
 * GCC splits f into a head, which callers may inline, and f.part.0, which the head calls.
 * The debug info has both as copies of f, so this stands between the finder and the caller's
 * visitor, and leaves the part out.
 */
struct part_filter {
	struct probe_site_visitor visitor, *next;
	struct probe_finder *finder;
	Dwarf_Die *part, origin;
	bool left_out[MAX_PROBES];
	bool lto;	/* a site is in a unit that GCC made while linking */
	int nr_sites;
};

static bool is_part(struct probe_finder *finder, Dwarf_Die *function)
{
	const struct debuginfo *dbg = finder->dbg;
	Dwarf_Addr entry;

	return dwarf_tag(function) == DW_TAG_subprogram && !die_entrypc(function, &entry) &&
	       function_name__has_suffix(dwfl_module_addrname(dbg->mod, entry + dbg->bias) ?: "",
					 ".part");
}

static int find_head(Dwarf_Die *die, void *priv)
{
	struct part_filter *filter = priv;
	Dwarf_Addr entry;
	Dwarf_Die origin;

	if (!die_is_func_instance(die) || !die__reference(die, DW_AT_abstract_origin, &origin) ||
	    origin.addr != filter->origin.addr || die_entrypc(die, &entry) ||
	    dwarf_haspc(filter->part, entry) > 0 || is_part(filter->finder, die))
		return DIE_FIND_CB_CONTINUE;
	/* The finder looks for inlined copies only in the unit of their origin. */
	if (dwarf_tag(die) != DW_TAG_subprogram && (probe_conf.no_inlines || origin.cu != die->cu))
		return DIE_FIND_CB_CONTINUE;
	return DIE_FIND_CB_END;
}

static int filter_site(struct probe_site_visitor *visitor, struct probe_finder *finder,
		       Dwarf_Die *function, const struct probe_trace_point *point)
{
	struct part_filter *filter = container_of(visitor, struct part_filter, visitor);
	const struct perf_probe_point *wanted = &finder->pev->point;
	bool left_out = false;
	Dwarf_Die head;
	int err;

	if (!wanted->line && !wanted->lazy_line &&
	    die__reference(function, DW_AT_abstract_origin, &filter->origin)) {
		filter->finder = finder;
		filter->part = function;
		left_out = is_part(finder, function) &&
			   die_find_child(&finder->cu_die, find_head, filter, &head);
		filter->lto |= !strcmp(dwarf_diename(&finder->cu_die) ?: "", "<artificial>");
	}
	err = left_out ? 0 : filter->next->visit(filter->next, finder, function, point);
	if (!err && filter->nr_sites < MAX_PROBES)
		filter->left_out[filter->nr_sites++] = left_out;
	return err;
}

static bool pass_name(struct probe_site_visitor *visitor, Dwarf_Die *function)
{
	struct part_filter *filter = container_of(visitor, struct part_filter, visitor);

	return filter->next->has_name(filter->next, function);
}

static void remove_parts(struct perf_probe_event *pev, const struct part_filter *filter)
{
	int kept = 0;

	if (pev->ntevs != filter->nr_sites)
		return;
	for (int i = 0; i < pev->ntevs; i++) {
		if (filter->left_out[i])
			clear_probe_trace_event(&pev->tevs[i]);
		else
			pev->tevs[kept++] = pev->tevs[i];
	}
	pev->ntevs = kept;
}

int probe_finder__run(struct perf_probe_event *pev, struct probe_site_visitor *visitor,
		      bool inlines)
{
	struct part_filter filter = {
		.visitor.visit = filter_site,
		.visitor.has_name = visitor->has_name ? pass_name : NULL,
		.next = visitor,
	};
	struct symbol_conf saved_symbol_conf = symbol_conf;
	struct probe_conf saved_probe_conf = probe_conf;
	int err;

	probe_conf.max_probes = MAX_PROBES;
	probe_conf.no_inlines = !inlines;
	symbol_conf.lazy_load_kernel_maps = false;
	err = init_probe_symbol_maps(pev->uprobes);
	if (!err) {
		pev->visitor = &filter.visitor;
		err = convert_perf_probe_events(pev, 1);
		pev->visitor = NULL;
		remove_parts(pev, &filter);
		exit_probe_symbol_maps();
	}
	/* Not pr_warning(): the caller may be hiding the finder's messages. */
	if (!err && inlines && filter.lto && verbose >= 0)
		fprintf(stderr,
			"Warning: %s was built with -flto, so its inlined copies are not found.\n",
			pev->point.function);
	probe_conf = saved_probe_conf;
	symbol_conf = saved_symbol_conf;
	return err == -ERANGE ? -E2BIG : err;
}

void probe_finder__label(struct probe_finder *finder, Dwarf_Die *function,
			 const struct probe_trace_point *point, char label[SITE_LABEL_SIZE])
{
	int len = scnprintf(label, SITE_LABEL_SIZE, "%s+%lu", point->symbol, point->offset);
	const char *file = NULL;
	int line = 0;

	if (dwarf_tag(function) == DW_TAG_inlined_subroutine) {
		file = die_get_call_file(function);
		line = die_get_call_lineno(function);
		if (file)
			scnprintf(label + len, SITE_LABEL_SIZE - len, " (%s, inlined at %s:%d)",
				  point->realname, basename(file), line);
	} else if (cu_find_lineinfo(&finder->cu_die, finder->addr, &file, &line) > 0) {
		scnprintf(label + len, SITE_LABEL_SIZE - len, " (%s:%d)", basename(file), line);
	}
}
