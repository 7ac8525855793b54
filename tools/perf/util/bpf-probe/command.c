// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/strbuf.h"
#include "command.h"

void command__add(struct command *command, const char *fmt, ...)
{
	char **argv = realloc(command->argv, (command->argc + 2) * sizeof(*argv));
	va_list args;

	if (!argv) {
		command->err = -ENOMEM;
		return;
	}
	command->argv = argv;
	va_start(args, fmt);
	if (vasprintf(&argv[command->argc], fmt, args) < 0)
		command->err = -ENOMEM;
	else
		command->argc++;
	va_end(args);
	argv[command->argc] = NULL;
}

void command__add_words(struct command *command, const char *text)
{
	char *word = text ? malloc(strlen(text) + 1) : NULL;

	if (text && !word)
		command->err = -ENOMEM;
	while (word && *(text = skip_spaces(text))) {
		char quote = 0;
		int len = 0;

		for (; *text && (quote || !isspace(*text)); text++) {
			bool escapes = *text == '\\' && text[1] && quote != '\'' &&
				       (!quote || text[1] == '"' || text[1] == '\\');

			if (escapes)
				word[len++] = *++text;
			else if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = quote ? 0 : *text;
			else
				word[len++] = *text;
		}
		command__add(command, "%.*s", len, word);
	}
	free(word);
}

void command__release(struct command *command)
{
	while (command->argc)
		free(command->argv[--command->argc]);
	free(command->argv);
	*command = (struct command){};
}

static int spawn_and_wait(const struct command *command, const int fds[3])
{
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions), status;
	pid_t pid;

	if (err)
		return -err;
	for (int i = 0; !err && i < 3; i++)
		err = posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	if (!err)
		err = posix_spawnp(&pid, command->argv[0], &actions, NULL, command->argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err)
		return -err;

	while (waitpid(pid, &status, 0) < 0) {
		if (errno != EINTR)
			return -errno;
	}
	return status;
}

int command__run(const struct command *command, const struct strbuf *input,
		 struct strbuf *output, struct strbuf *errors)
{
	struct strbuf *results[] = { NULL, output, errors };
	int fds[3], err = command->err;

	for (int i = 0; i < command->argc; i++)
		pr_debug("%s%c", command->argv[i], i + 1 < command->argc ? ' ' : '\n');

	/* Files in memory, unlike pipes, cannot fill up. */
	for (int i = 0; i < 3; i++) {
		fds[i] = memfd_create("perf-bpf-probe", MFD_CLOEXEC);
		if (fds[i] < 0)
			err = -errno;
	}
	if (!err && input && (writen(fds[0], input->buf, input->len) < 0 ||
			      lseek(fds[0], 0, SEEK_SET)))
		err = -errno;
	if (!err)
		err = spawn_and_wait(command, fds);

	for (int i = 0; i < 3; i++) {
		if (err >= 0 && results[i] &&
		    (lseek(fds[i], 0, SEEK_SET) || strbuf_read(results[i], fds[i], 0) < 0))
			err = -EIO;
		if (fds[i] >= 0)
			close(fds[i]);
	}
	return err;
}
