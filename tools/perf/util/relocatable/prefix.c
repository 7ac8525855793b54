// SPDX-License-Identifier: GPL-2.0
/* Finds an installed perf's scripts and manual wherever it has been put. */
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "prefix.h"
#include "util/path.h"

const char *perf_install_prefix(const char *built_for, const char *exec_path)
{
	static char self[PATH_MAX];
	char scripts[PATH_MAX];
	const char *prefix;
	struct stat st;

	if (exec_path[0] == '/' || !realpath("/proc/self/exe", self))
		return built_for;

	prefix = dirname(dirname(self));
	path__join(scripts, sizeof(scripts), prefix, exec_path);
	return !stat(scripts, &st) && S_ISDIR(st.st_mode) ? prefix : built_for;
}
