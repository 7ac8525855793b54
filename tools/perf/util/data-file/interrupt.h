/* SPDX-License-Identifier: GPL-2.0 */
/* Signals, for a command that writes a draft. */
#ifndef __PERF_DATA_FILE_INTERRUPT_H
#define __PERF_DATA_FILE_INTERRUPT_H

#include <stdbool.h>

/*
 * Let a signal that ends the process first discard the draft, and say that @output was not
 * written; that is NULL for a stream. A limit on the size of files makes the write fail.
 *
 * Ctrl-C also reaches the perf record that feeds a pipe, which only then empties its buffers.
 * So with @reads_pipe, the first Ctrl-C is only noted for interrupt__deferred().
 */
void interrupt__catch(const char *output, bool reads_pipe);
bool interrupt__deferred(void);
/* What remains is short, and must not be left half done. */
void interrupt__block(void);

#endif /* __PERF_DATA_FILE_INTERRUPT_H */
