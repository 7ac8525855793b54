// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: to perf, the task $GONE seems to exit once its first event is open. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall"), args[6];
	static int opened;
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open && (int)args[1] == atoi(getenv("GONE")) && opened++) {
		errno = ESRCH;
		return -1;
	}
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
