// SPDX-License-Identifier: GPL-2.0
/*
 * Calls hit() after each of 100 forks, on one CPU. Given the type of the uprobe PMU, it
 * counts the calls itself with an inherited event, and prints how many that has seen.
 */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/perf_event.h>

extern const char __executable_start[];

__attribute__((noipa)) int hit(int number)
{
	return number;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = argc > 1 ? atoi(argv[1]) : 0, .inherit = 1,
		.uprobe_path = (uintptr_t)argv[0],
		.probe_offset = (const char *)hit - __executable_start,
	};
	int fd = argc > 1 ? syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) : -1;
	cpu_set_t cpus = {};
	long long count;

	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	for (int i = 0; i < 100; i++) {
		if (!fork())
			_exit(0);
		wait(NULL);
		hit(i);
	}
	if (read(fd, &count, sizeof(count)) == sizeof(count))
		printf("%lld\n", count);
	return 0;
}
