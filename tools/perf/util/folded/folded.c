// SPDX-License-Identifier: GPL-2.0
/*
 * The weights of different events cannot be added, so one event is shown: the one that
 * the user names, or else the first in the recording's list that has samples.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/zalloc.h>

#include "folded.h"
#include "line.h"
#include "table.h"
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/thread.h"

struct folded {
	struct folded_opts opts;
	bool stitch_lbr;
	struct evsel *shown;
	struct evsel *left_out;		/* one that has samples and that the user may not expect */
	int err;
	struct folded_line line;
	struct folded_table table;
};

struct folded *folded__new(const struct folded_opts *opts, bool stitch_lbr)
{
	struct folded *folded = zalloc(sizeof(*folded));

	if (!folded)
		return NULL;

	folded->opts = *opts;
	folded->stitch_lbr = stitch_lbr;
	folded->line.text = (struct strbuf)STRBUF_INIT;
	/* The format fixes the order, whatever call-graph.order is in the user's config. */
	callchain_param.order = ORDER_CALLEE;
	return folded;
}

void folded__delete(struct folded *folded)
{
	if (!folded)
		return;

	folded_line__exit(&folded->line);
	folded_table__clear(&folded->table);
	free(folded);
}

static void on_interrupt(int sig __maybe_unused)
{
	static volatile sig_atomic_t seen;

	if (seen)
		session_done = 1;
	seen = 1;
}

void folded__outlast_writer(struct perf_data *data)
{
	struct stat st;

	if (!fstat(perf_data__fd(data), &st) && S_ISFIFO(st.st_mode))
		signal(SIGINT, on_interrupt);
}

void folded__refuse_counts(struct folded *folded)
{
	if (!folded->err)
		pr_err("Error: --folded: this is a recording of 'perf stat', which has no stacks\n");
	folded->err = -EINVAL;
	session_done = 1;
}

/* "cycles" is short for "cycles:u" and for "cycles/period=1000/". */
static bool is_short_for(const char *name, const char *full)
{
	size_t len = strlen(name);

	return !strncmp(name, full, len) && (full[len] == ':' || full[len] == '/');
}

/* A pipe tells its events late, so this waits for the first sample, or else for the end. */
static int find_named_event(struct folded *folded, struct evlist *evlist)
{
	const char *name = folded->opts.event;
	struct evsel *evsel, *found = NULL;
	int nr_found = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__name_is(evsel, name)) {
			folded->shown = evsel;
			return 0;
		}
		if (is_short_for(name, evsel__name(evsel))) {
			found = evsel;
			nr_found++;
		}
	}
	if (nr_found == 1) {
		folded->shown = found;
		return 0;
	}

	pr_err("Error: --folded-event: %s event is called '%s'. The recording has:\n",
	       nr_found ? "more than one" : "no", name);
	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__is_dummy_event(evsel))
			pr_err("    %s\n", evsel__name(evsel));
	}
	return -EINVAL;
}

/* @evsel has a sample. If it is listed before the event that was shown so far, start again. */
static void prefer_first_event(struct folded *folded, struct evsel *evsel)
{
	if (folded->shown && folded->shown->core.idx < evsel->core.idx) {
		folded->left_out = evsel;
		return;
	}
	folded->left_out = folded->shown;
	folded->shown = evsel;
	folded_table__clear(&folded->table);
}

static int no_memory(void)
{
	pr_err("Error: --folded: not enough memory for the stacks\n");
	return -ENOMEM;
}

static int add_sample(struct folded *folded, struct perf_sample *sample, struct addr_location *al)
{
	unsigned int flags = folded->opts.flags;
	struct evsel *evsel = sample->evsel;

	if (folded->opts.event) {
		if (!folded->shown && find_named_event(folded, evsel->evlist))
			return -EINVAL;
	} else if (evsel != folded->shown) {
		prefer_first_event(folded, evsel);
	}
	if (evsel != folded->shown)
		return 0;

	if (folded->stitch_lbr)
		thread__set_lbr_stitch_enable(al->thread, true);

	if (folded_line__build(&folded->line, sample, al, flags) ||
	    folded_table__add(&folded->table, folded->line.text.buf,
			      flags & FOLDED_SAMPLES ? 1 : sample->period))
		return no_memory();
	return 0;
}

void folded__add_sample(struct folded *folded, struct perf_sample *sample, struct addr_location *al)
{
	if (folded->err)
		return;

	/* Given the error, the session would report a fault in the recording. */
	folded->err = add_sample(folded, sample, al);
	if (folded->err)
		session_done = 1;
}

int folded__fprintf(struct folded *folded, struct evlist *evlist, FILE *fp)
{
	if (folded->err)
		return folded->err;
	if (folded->opts.event && !folded->shown)
		return find_named_event(folded, evlist);

	if (folded->left_out && evsel__name_is(folded->left_out, evsel__name(folded->shown)))
		pr_warning("Warning: only the stacks of the first event called '%s' are printed. To choose another, record it with a name= term\n",
			   evsel__name(folded->shown));
	else if (folded->left_out)
		pr_warning("Warning: only the stacks of '%s' are printed. For another event, add e.g. --folded-event '%s'\n",
			   evsel__name(folded->shown), evsel__name(folded->left_out));

	return folded_table__fprintf(&folded->table, fp) ? no_memory() : 0;
}
