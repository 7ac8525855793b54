// SPDX-License-Identifier: GPL-2.0
/*
 * touch-pages COUNT [pause | twice | stop-parent]
 *
 * Faults once on each of COUNT pages from 0x10000000 on. "pause" then waits for
 * the end of its input and does it again, and "twice" then waits once more.
 * "stop-parent" keeps its parent from running meanwhile.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static __attribute__((noinline)) void touch(long count)
{
	volatile char *pages = mmap((void *)0x10000000, count * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)pages, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		pages[i * PAGE] = 1;
}

static void pause_for_input(void)
{
	puts("paused");
	fflush(stdout);
	getchar();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";

	if (!strcmp(mode, "stop-parent"))
		kill(getppid(), SIGSTOP);
	touch(atol(argv[1]));
	if (!strcmp(mode, "stop-parent"))
		kill(getppid(), SIGCONT);

	if (!strcmp(mode, "pause") || !strcmp(mode, "twice")) {
		pause_for_input();
		touch(atol(argv[1]));
	}
	if (!strcmp(mode, "twice"))
		pause_for_input();
	return 0;
}
