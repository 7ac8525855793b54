// SPDX-License-Identifier: GPL-2.0
/* Makes the commands in hints use the name under which this perf is installed. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "advice.h"

const char *advice__perf_name(void)
{
	const char *name = program_invocation_short_name;

	/* Invoked as 'trace', perf runs only that subcommand, so a hint cannot use the name. */
	return strstarts(name, "perf") ? name : "perf";
}

const char *advice__for_this_perf(const char *text)
{
	const char *line = strstr(text, "\n    ");
	const char *perf = line ? strstr(line, "perf ") : NULL;
	static char result[1024];

	if (!perf)
		return text;
	scnprintf(result, sizeof(result), "%.*s%s%s", (int)(perf - text), text,
		  advice__perf_name(), perf + strlen("perf"));
	return result;
}
