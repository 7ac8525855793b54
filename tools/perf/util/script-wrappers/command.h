/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCRIPT_WRAPPERS_COMMAND_H
#define __PERF_SCRIPT_WRAPPERS_COMMAND_H

struct option;

/*
 * How many words of @argv are left after the @options of another command, which is not
 * running; or -ENOMEM. No option's callback is called, and @argv stays as it is.
 */
int count_words_after_options(int argc, const char **argv, const struct option *options);

#endif /* __PERF_SCRIPT_WRAPPERS_COMMAND_H */
