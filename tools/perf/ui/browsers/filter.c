// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "filter.h"
#include "ui/tui/edit-window.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/sample-filter/common/option.h"
#include "util/sample-filter/session/file-filter.h"
#include "util/session.h"

#define TEXT_SIZE	(FILTER_MAX_TEXT + 1)

/* The filter of the last report that was on the screen before an edit, or NULL. */
static char *last_shown;

static bool is_same_file(struct perf_data *data)
{
	struct stat named, opened;

	return !stat(data->file.path ?: data->path, &named) &&
	       !fstat(perf_data__fd(data), &opened) &&
	       named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* Returns 0 if @text suits @session, or else a negative errno and, if it can, a *@message. */
static int try_text(struct perf_session *session, const char *text, char **message)
{
	struct filter filter = { .bare_args = true };
	struct filter_error err;
	size_t size;
	FILE *out;
	int ret;

	ret = sample_filter__parse(&filter, skip_spaces(text), &err);
	if (!ret)
		ret = file_filter__check(session, &filter, &err);

	out = ret ? open_memstream(message, &size) : NULL;
	if (out) {
		filter_error__print(&err, out);
		fclose(out);
	}
	filter__release(&filter);
	return ret;
}

/* Edit @text until it is empty or suits @session. Returns false if the user gives up. */
static bool ask(struct perf_session *session, const char *prompt, char *text)
{
	char *fault = NULL;
	bool entered;

	do {
		entered = ui__edit_window("Sample filter", fault ?: prompt, text, TEXT_SIZE);
		zfree(&fault);
	} while (entered && *skip_spaces(text) && try_text(session, text, &fault));
	return entered;
}

/* Returns true if the filter has changed. */
static bool edit(struct perf_session *session, const char *prompt, const char *old)
{
	char *text = malloc(TEXT_SIZE);
	bool changed;

	if (!text)
		return false;

	strlcpy(text, old, TEXT_SIZE);
	changed = ask(session, prompt, text) && strcmp(strim(text), old) &&
		  !file_filter__replace_given(strim(text));
	free(text);
	return changed;
}

bool tui__edit_filter(struct perf_session *session)
{
	static const char prompt[] =
		"Keep only the samples that match, such as: comm == gzip && mode == user\n"
		"An empty line keeps all. 'perf report --filter help' lists the fields.";
	char *old = file_filter__given_text();

	if (!old)
		return false;

	if (!is_same_file(session->data)) {
		ui__warning("Filter: %s\n\n"
			    "It cannot be changed, as the recording has been removed or replaced.",
			    *old ? old : "none");
	} else if (edit(session, prompt, old)) {
		free(last_shown);
		last_shown = old;
		return true;
	}
	free(old);
	return false;
}

bool tui__amend_filter(struct perf_session *session)
{
	char *old = last_shown ? file_filter__given_text() : NULL;
	bool changed;

	if (!old)
		return false;

	file_filter__explain(session);
	changed = edit(session, "This filter keeps nothing. Change it, or cancel to undo.", old);
	if (!changed) {
		changed = !file_filter__replace_given(last_shown);
		zfree(&last_shown);
	}
	free(old);
	return changed;
}
