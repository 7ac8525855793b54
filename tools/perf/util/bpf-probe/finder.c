// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/symbol_conf.h"
#include "finder.h"

int probe_finder__run(struct perf_probe_event *pev, struct probe_site_visitor *visitor,
		      bool inlines)
{
	struct symbol_conf saved_symbol_conf = symbol_conf;
	struct probe_conf saved_probe_conf = probe_conf;
	int err;

	probe_conf.max_probes = MAX_PROBES;
	probe_conf.no_inlines = !inlines;
	symbol_conf.lazy_load_kernel_maps = false;
	err = init_probe_symbol_maps(pev->uprobes);
	if (!err) {
		pev->visitor = visitor;
		err = convert_perf_probe_events(pev, 1);
		pev->visitor = NULL;
		exit_probe_symbol_maps();
	}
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
