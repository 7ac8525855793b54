// SPDX-License-Identifier: GPL-2.0
/*
 * Recording why a variable cannot be read.
 */
#include <stdarg.h>
#include <stdio.h>

#include "scope.h"

bool scope__fail(struct scope *scope, const char *fmt, ...)
{
	va_list args;

	scope->unbuilt_frame = false;
	va_start(args, fmt);
	vsnprintf(scope->error, sizeof(scope->error), fmt, args);
	va_end(args);
	return false;
}

bool scope__optimised_out(struct scope *scope)
{
	return scope__fail(scope,
			   "it is optimised out there. Probe another line ('perf probe -V' lists what each has), or build with less optimisation");
}

bool scope__unbuilt_frame(struct scope *scope)
{
	scope__fail(scope,
		    "it is kept on the stack, and at the function's first instruction it is not there yet. "
		    PROBE_A_LATER_LINE);
	scope->unbuilt_frame = true;
	return false;
}

bool scope__per_cpu(struct scope *scope)
{
	return scope__fail(scope, "perf cannot find a per-CPU variable");
}
