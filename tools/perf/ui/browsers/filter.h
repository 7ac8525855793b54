/* SPDX-License-Identifier: GPL-2.0 */
/* Editing --filter in the TUI. If these return true, the recording is to be read again. */
#ifndef __PERF_UI_BROWSERS_FILTER_H
#define __PERF_UI_BROWSERS_FILTER_H

#include <stdbool.h>
#include <linux/compiler.h>

struct perf_session;

#ifdef HAVE_SLANG_SUPPORT

bool tui__edit_filter(struct perf_session *session);
/* @session has no sample to show. If an edit has caused that, let the user change it or undo it. */
bool tui__amend_filter(struct perf_session *session);

#else

static inline bool tui__amend_filter(struct perf_session *session __maybe_unused)
{
	return false;
}

#endif /* HAVE_SLANG_SUPPORT */
#endif /* __PERF_UI_BROWSERS_FILTER_H */
