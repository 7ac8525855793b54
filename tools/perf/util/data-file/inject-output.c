// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/string.h>
#include <subcmd/run-command.h>

#include "draft.h"
#include "inject-output.h"
#include "interrupt.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/string2.h"
#include "util/strlist.h"
#include "util/util.h"

static bool is_live_pipe(const char *input)
{
	struct stat st;

	return !strcmp(input, "-") && !fstat(STDIN_FILENO, &st) &&
	       (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
}

/* A device is written in place. So is an empty file, which its maker may have open. */
static bool takes_draft(const struct earlier_output *earlier, bool is_dir)
{
	struct stat st;

	if (!earlier->exists)
		return errno == ENOENT;
	return !stat(earlier->path, &st) &&
	       (S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && (st.st_size || is_dir)));
}

static int open_draft(struct perf_data *data)
{
	int fd = draft__create(data->path, 0600);

	if (fd < 0)
		return -1;
	data->file = (struct perf_data_file) { .fd = fd };
	data->open = true;
	return 0;
}

int inject_output__open(struct inject_output *out, struct perf_data *data, const char *input)
{
	bool stream = !strcmp(data->path, "-");

	interrupt__catch(stream ? NULL : data->path, is_live_pipe(input));
	earlier_output__note(&out->earlier, data->path);
	out->drafted = !stream && takes_draft(&out->earlier, data->is_dir);
	if (out->drafted ? open_draft(data) : perf_data__open(data)) {
		pr_err("failed to create output file %s: %m\n", data->path);
		return -1;
	}
	if (!stream && !out->drafted)
		draft__adopt_empty(perf_data__fd(data));
	out->data = data;
	return 0;
}

void inject_output__buffer(struct inject_output *out)
{
	static char buffer[256 * 1024];
	struct perf_data_file *file = &out->data->file;
	FILE *stream = file->use_stdio ? NULL : fdopen(file->fd, "w");

	if (!stream)
		return;
	setvbuf(stream, buffer, _IOFBF, sizeof(buffer));
	file->fptr = stream;
	file->use_stdio = true;
}

int inject_output__flush(struct inject_output *out)
{
	struct perf_data_file *file = &out->data->file;

	if (file->use_stdio && fflush(file->fptr) && !file->error)
		file->error = errno;
	return -file->error;
}

/* The draft becomes the file "data" in a directory of its own name. */
static int wrap_in_directory(const char *draft)
{
	char aside[PATH_MAX], inside[PATH_MAX];
	int err = 0;

	snprintf(aside, sizeof(aside), "%s.data", draft);
	snprintf(inside, sizeof(inside), "%s/data", draft);
	if (rename(draft, aside) || mkdir(draft, 0700) || rename(aside, inside))
		err = -errno;
	unlink(aside);
	return err;
}

int inject_output__seal(struct inject_output *out)
{
	struct perf_data *data = out->data;
	int err = perf_data__finish(data);

	if (err || !out->drafted || out->draft)
		return err;

	out->draft = draft__claim();
	if (!out->draft)
		err = -errno;
	else if (data->is_dir)
		err = wrap_in_directory(out->draft);
	data->file.error = -err;
	data->path = out->draft;
	return err;
}

static int copy_folder(const char *from, const char *to)
{
	return run_command_v_opt((const char *[]) { "cp", "-rn", "--", from, to, NULL }, /*opt=*/0);
}

int inject_output__add_folders(struct inject_output *out, const char *from, const char *glob,
			       const char *suffix)
{
	struct strlist *entries = lsdir(from, lsdir_no_dot_filter);
	char source[PATH_MAX], target[PATH_MAX];
	struct str_node *entry;
	int err = 0;

	if (!entries)
		return -1;
	strlist__for_each_entry(entry, entries) {
		if (err || !strglobmatch(entry->s, glob))
			continue;
		snprintf(source, sizeof(source), "%s/%s", from, entry->s);
		snprintf(target, sizeof(target), "%s/%s%s", out->data->path, entry->s, suffix);
		err = copy_folder(source, target);
	}
	strlist__delete(entries);
	return err ? -1 : 0;
}

static int put_in_place(struct inject_output *out)
{
	struct perf_data final = { .path = out->earlier.path, .mode = PERF_DATA_MODE_WRITE };

	if (perf_data__back_up(&final))
		return -1;
	/* A directory cannot be renamed over a file, and what is still there is empty. */
	if (out->data->is_dir)
		unlink(final.path);
	if (!rename(out->draft, final.path))
		return 0;
	pr_err("Can't create %s: %m\n", final.path);
	earlier_output__restore(&out->earlier);
	return -1;
}

int inject_output__close(struct inject_output *out, int status)
{
	const char *path = out->earlier.path;
	char reason[STRERR_BUFSIZE];
	int err;

	if (!out->data)
		return status;

	err = status ? perf_data__finish(out->data) : inject_output__seal(out);
	interrupt__block();
	if (err)
		pr_err("Error: cannot write %s: %s\n", out->data->is_pipe ? "the output" : path,
		       str_error_r(-err, reason, sizeof(reason)));
	status = status ?: err;

	/* A pipe cannot be read again, but nothing shows whether its writer got to the end. */
	if (!status && out->draft && interrupt__deferred())
		status = earlier_output__keep_part(&out->earlier, out->draft);
	else if (!status && out->draft)
		status = put_in_place(out);
	if (status && out->draft)
		rm_rf_perf_data(out->draft);
	if (status)
		draft__discard();
	else
		draft__keep();
	perf_data__close(out->data);
	return status ?: interrupt__deferred() ? 128 + SIGINT : 0;
}
