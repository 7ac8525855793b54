/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UI_TUI_EDIT_WINDOW_H
#define __PERF_UI_TUI_EDIT_WINDOW_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Let the user edit the string in @buf, which has room for @size bytes, below the lines
 * of @text. Returns false if the user has cancelled; @buf has the edits even so.
 */
bool ui__edit_window(const char *title, const char *text, char *buf, size_t size);

#endif /* __PERF_UI_TUI_EDIT_WINDOW_H */
