// SPDX-License-Identifier: GPL-2.0
/*
 * Where the function in a section name differs from perf probe's: it may have a C++ name,
 * and without debug info its sites are its entries, and not every symbol of that name.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>

#include "util/probe-finder.h"
#include "functions.h"
#include "object.h"

/* The length of the name at @text, if perf probe's parser would cut it short; else 0. */
static size_t cxx_name_len(const char *text)
{
	bool is_cxx = false;
	int depth = 0;
	size_t len;

	for (len = 0; text[len]; len++) {
		char c = text[len];

		/* That parser has these to escape a name with. */
		if (strchr("\\\"'", c))
			return 0;
		if (c == ':' && text[len + 1] == ':') {
			is_cxx = true;
			len++;
		} else if (c == '(' || c == '<') {
			is_cxx = true;
			depth++;
		} else if (depth) {
			depth -= c == ')' || c == '>';
		} else if (isspace(c) || strchr(":;+@%", c)) {
			break;
		}
	}
	return is_cxx ? len : 0;
}

int probe_section__hide_cxx_name(struct probe_section *section)
{
	char *name = strchr(section->probe, '=') + 1;
	size_t len = cxx_name_len(name);

	if (!len)
		return 0;
	section->cxx_name = strndup(name, len);
	if (!section->cxx_name)
		return -ENOMEM;
	memset(name, '_', len);
	return 0;
}

int probe_program__explain_entries(const struct probe_program *program,
				   const struct function_entries *entries)
{
	const char *hint = entries->hint;

	if (!*hint && (!program->section.inlines || program->target.retprobe))
		hint = "'perf probe -F' lists functions; inlined copies do not count here";
	return probe_program__error(program, "found nothing to probe for '%s': %s\nHint: %s",
				    program->pev.point.function, entries->error,
				    *hint ? hint : "'perf probe -F' lists functions");
}

int probe_program__use_entries(struct probe_program *program,
			       const struct function_entries *entries)
{
	struct perf_probe_event *pev = &program->pev;
	unsigned long offset = pev->point.offset;

	if (entries->nr > MAX_PROBES)
		return -E2BIG;
	pev->tevs = calloc(entries->nr, sizeof(*pev->tevs));
	if (!pev->tevs)
		return -ENOMEM;

	for (pev->ntevs = 0; pev->ntevs < entries->nr;) {
		const struct function_entry *entry = &entries->at[pev->ntevs];
		struct probe_trace_event *tev = &pev->tevs[pev->ntevs++];

		if (offset && offset >= entry->size)
			return probe_program__error(program, "+%lu is past the end of %s", offset,
						    entry->name);
		tev->uprobes = true;
		tev->point = (struct probe_trace_point) {
			.symbol = strdup(entry->symbol),
			.realname = strdup(entry->name),
			.module = strdup(pev->target),
			.offset = offset,
			.address = entry->file_offset + offset,
			.retprobe = pev->point.retprobe,
		};
		if (!tev->point.symbol || !tev->point.realname || !tev->point.module)
			return -ENOMEM;
	}
	return 0;
}
