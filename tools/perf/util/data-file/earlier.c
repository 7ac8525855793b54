// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "earlier.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/util.h"

void earlier_output__note(struct earlier_output *earlier, const char *path)
{
	earlier->path = path;
	earlier->exists = !lstat(path, &earlier->st);
}

static bool is_at(const struct earlier_output *earlier, const char *path)
{
	struct stat st;

	return earlier->exists && !lstat(path, &st) && st.st_dev == earlier->st.st_dev &&
	       st.st_ino == earlier->st.st_ino;
}

void earlier_output__restore(const struct earlier_output *earlier)
{
	char old[PATH_MAX];

	snprintf(old, sizeof(old), "%s.old", earlier->path);
	if (!is_at(earlier, old))
		return;
	if (!access(earlier->path, F_OK) || rename(old, earlier->path))
		pr_err("The earlier %s is now %s.\n", earlier->path, old);
	else
		pr_err("%s is still the earlier file.\n", earlier->path);
}

int earlier_output__keep_part(const struct earlier_output *earlier, const char *from)
{
	char part[PATH_MAX];
	struct perf_data last_part = { .path = part, .mode = PERF_DATA_MODE_WRITE };

	snprintf(part, sizeof(part), "%s.incomplete", earlier->path);
	if (perf_data__back_up(&last_part) || rename(from, part)) {
		pr_err("Can't move %s to %s: %m\n", from, part);
		return -1;
	}
	pr_err("What has been written is in %s.\n", part);
	return 0;
}

void earlier_output__roll_back(const struct earlier_output *earlier, bool keep_part)
{
	/* It could not be moved, or was empty or a device, and so was written in place. */
	if (is_at(earlier, earlier->path))
		return;

	if (!keep_part)
		rm_rf_perf_data(earlier->path);
	else if (!access(earlier->path, F_OK))
		earlier_output__keep_part(earlier, earlier->path);
	earlier_output__restore(earlier);
}
