// SPDX-License-Identifier: GPL-2.0
/*
 * System calls that reach the kernel functions which support/probe_cases.py puts kprobes on.
 */
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

int main(void)
{
	int null = open("/dev/null", O_RDWR), self = open("/proc/self/exe", O_RDONLY);
	struct sched_param param = {};
	char text[32] = "";

	if (write(null, strcpy(text, "wanted text"), 11) != 11 ||
	    write(null, strcpy(text, "unwanted text"), 13) != 13 || read(null, text, 1))
		return 1;

	openat(-5, strcpy(text, "nowhere"), O_RDONLY);
	openat(-6, text, O_RDONLY);

	mmap(NULL, 12345, PROT_READ, MAP_PRIVATE, self, 3 * sysconf(_SC_PAGESIZE));
	mmap(NULL, 12345, PROT_READ, MAP_PRIVATE, self, 0);

	setpriority(PRIO_PROCESS, 0, 3);
	sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &param);
	setpriority(PRIO_PROCESS, 0, 4);
	return 0;
}
