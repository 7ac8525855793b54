/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf script runs a bundled script through a shell wrapper, which starts a second perf
 * script. The wrappers count their arguments, split them at spaces, or hand them all to
 * the script. So the first perf passes its --filter and its input to the second in the
 * environment.
 *
 * Those that return int give 0, or else print why and give the status to exit with.
 */
#ifndef __PERF_SCRIPT_WRAPPERS_HANDOVER_H
#define __PERF_SCRIPT_WRAPPERS_HANDOVER_H

/* Before the options are parsed: take what the first perf has sent, if this is the second. */
int handover__receive(void);
/* Parse and remove each --filter in the arguments of a report wrapper, up to a "--". */
int handover__take_filters(int *argc, const char **argv);
/* Before a report wrapper, or the TUI's perf script, is run. @input may be NULL. */
int handover__send(const char *input);
/* Before a record wrapper is run alone, which leaves nothing to send a filter to. */
int handover__refuse_filter(void);

#endif /* __PERF_SCRIPT_WRAPPERS_HANDOVER_H */
