/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ADVICE_H
#define __PERF_ADVICE_H

/* What to call perf in a command for the user: a bare 'perf' may be another one. */
const char *advice__perf_name(void);

/*
 * @text, with advice__perf_name() in place of "perf" in its first indented
 * command. The result is in a static buffer, which the next call overwrites.
 */
const char *advice__for_this_perf(const char *text);

#endif /* __PERF_ADVICE_H */
