// SPDX-License-Identifier: GPL-2.0
/*
 * Where a kernel keeps its headers depends on how it was built, so ask its
 * Makefile: build an external object whose recipe only prints the options.
 */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/string.h>

#include "util/strbuf.h"
#include "command.h"

/* The headers choose the size of a word by a macro that -target bpf leaves out. */
#if defined(__x86_64__)
#define WORD_SIZE_OPTION "-D__x86_64__"
#elif defined(__s390x__)
#define WORD_SIZE_OPTION "-D__s390x__"
#else
#define WORD_SIZE_OPTION ""
#endif

static const char kbuild_file[] =
	"obj-y := includes.o\n"
	"$(obj)/includes.o: FORCE\n"
	"\t@echo $(LINUXINCLUDE) $(EXTRA_CFLAGS)\n";

static int remove_entry(const char *path, const struct stat *st __maybe_unused,
			int type __maybe_unused, struct FTW *ftw __maybe_unused)
{
	return remove(path);
}

static int ask_make(const char *dir, const char *make_opts, struct strbuf *output,
		    struct strbuf *errors)
{
	char scratch[] = "/tmp/perf-kbuild-XXXXXX", path[sizeof(scratch) + sizeof("/Makefile")];
	struct command make = {};
	FILE *file;
	int err;

	if (!mkdtemp(scratch))
		return -errno;
	snprintf(path, sizeof(path), "%s/Makefile", scratch);
	file = fopen(path, "w");
	if (file)
		fputs(kbuild_file, file);
	err = !file || fclose(file) ? -errno : 0;

	command__add_words(&make, "make -s --no-print-directory -C");
	command__add(&make, "%s", dir);
	command__add(&make, "M=%s", scratch);
	command__add_words(&make, make_opts);
	command__add(&make, "includes.o");
	err = err ?: command__run(&make, NULL, output, errors);
	command__release(&make);
	nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	return err;
}

int command__add_kernel_includes(struct command *command, const char *dir, const char *make_opts,
				 struct strbuf *errors)
{
	struct strbuf output = STRBUF_INIT;
	struct command words = {};
	int err = ask_make(dir, make_opts, &output, errors);

	if (!err)
		command__add_words(&words, output.buf);
	/* make's paths are relative to @dir, and clang runs in the user's directory. */
	for (int i = 0; i < words.argc; i++) {
		const char *word = words.argv[i];

		if (strstarts(word, "-I") && word[2] && word[2] != '/')
			command__add(command, "-I%s/%s", dir, word + 2);
		else if (*word != '-' && *word != '/')
			command__add(command, "%s/%s", dir, word);
		else
			command__add(command, "%s", word);
	}
	command__add_words(command, WORD_SIZE_OPTION);
	err = err ?: words.err;
	command__release(&words);
	strbuf_release(&output);
	return err;
}
