// SPDX-License-Identifier: GPL-2.0
/* What a filter on a file says, on a plain terminal or in a browser. */
#include <stdlib.h>

#include "file-filter-private.h"
#include "ui/ui.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/lang/near-misses.h"
#include "util/session.h"

int file_filter__print_error(const struct filter_error *err)
{
	/* The excerpt and its caret need a plain terminal, and should stay on it. */
	if (use_browser > 0) {
		exit_browser(/*wait_for_ok=*/false);
		use_browser = 0;
	}
	sample_filter__report(err);
	return FILE_FILTER_REFUSED;
}

int file_filter__refuse(const char *message, const char *hint)
{
	struct filter_error err;

	filter_error__set(&err, NULL, "%s", message);
	filter_error__hint(&err, "%s", hint);
	return file_filter__print_error(&err);
}

/* @out is from open_memstream(), which was given @text. */
static void show_warning(FILE *out, char **text)
{
	fclose(out);
	if (**text && use_browser > 0)
		ui__warning("%s", *text);
	else if (**text)
		pr_warning("%s", *text);
	free(*text);
}

void file_filter__warn_of_near_misses(struct file_filter *ff)
{
	struct rb_root *cgroups = &perf_session__env(ff->session)->cgroups.tree;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return;
	filter__warn_of_times(&ff->filter, ff->began, out);
	filter__warn_of_cuts(&ff->filter, out);
	for (struct rb_node *node = rb_first(cgroups); node; node = rb_next(node))
		filter__warn_of_child(&ff->filter, rb_entry(node, struct cgroup, node)->name, out);
	name_resolver__warn_of_unknown(&ff->resolver, out);
	if (perf_header__has_feat(&ff->session->header, HEADER_AUXTRACE) && !ff->session->auxtrace)
		fputs("Warning: --filter: this command has not decoded the hardware trace.\n"
		      "Turn that into samples with 'perf inject --itrace'.\n", out);
	show_warning(out, &text);
}

void file_filter__explain(struct perf_session *session)
{
	struct file_filter *ff = session->filter;
	struct filter_blame blame = {};
	size_t size;
	char *text;

	if (!file_filter__nr_dropped(session) ||
	    evlist__stats(session->evlist)->nr_events[PERF_RECORD_SAMPLE])
		return;

	blame.resolver = &ff->resolver;
	blame.comms = &ff->comms;
	blame.out = open_memstream(&text, &size);
	if (!blame.out)
		return;
	filter_blame__tests(&blame, ff->parts, ff->nr_parts);
	name_resolver__warn_of_unread(&ff->resolver, blame.out);
	show_warning(blame.out, &text);
}
