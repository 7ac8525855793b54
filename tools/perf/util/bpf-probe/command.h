/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a program without a shell, so that nothing in a file name is interpreted.
 */
#ifndef __PERF_BPF_PROBE_COMMAND_H
#define __PERF_BPF_PROBE_COMMAND_H

#include <linux/compiler.h>

struct strbuf;

/* All zeros is an empty command. An error while it is built is returned by command__run(). */
struct command {
	char **argv;
	int argc;
	int err;
};

void __printf(2, 3) command__add(struct command *command, const char *fmt, ...);
/* Add the words of @text, which may be NULL. Quotes and backslashes work; nothing is expanded. */
void command__add_words(struct command *command, const char *text);
void command__release(struct command *command);

/*
 * Run it on @input, which may be NULL, and append what it writes to @output and @errors.
 * Returns 0, a positive number if it failed, or a negative errno if it could not be started.
 */
int command__run(const struct command *command, const struct strbuf *input,
		 struct strbuf *output, struct strbuf *errors);

/* kbuild.c: add the options that find the headers of the kernel built in @dir. */
int command__add_kernel_includes(struct command *command, const char *dir, const char *make_opts,
				 struct strbuf *errors);

#endif /* __PERF_BPF_PROBE_COMMAND_H */
