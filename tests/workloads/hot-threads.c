// SPDX-License-Identifier: GPL-2.0
/*
 * hot-threads [MS]: four tasks, each of which spends at least MS ms in a function of its own.
 *
 * alpha and beta are threads that run at once. After a pause comes the child process gamma,
 * and after another the program delta, which is this one run anew. Each prints its name, pid
 * and tid.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define PAUSE_US	200000

static long milliseconds = 100;
static cpu_set_t allowed;

#define HOT_FUNCTION(name, step)					\
static __attribute__((noipa)) void in_##name(void)			\
{									\
	for (unsigned int i = 0; i < 1000000 * (step); i += (step))	\
		asm volatile("" : "+r" (i));				\
}

HOT_FUNCTION(alpha, 1)
HOT_FUNCTION(beta, 2)
HOT_FUNCTION(gamma, 3)
HOT_FUNCTION(delta, 4)

static long used_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void work(const char *name, void (*function)(void))
{
	long end, calls = 0;

	prctl(PR_SET_NAME, name);
	dprintf(STDERR_FILENO, "task %s %d %d\n", name, getpid(), gettid());
	/* Samples have rough times, so keep them clear of the change of name. */
	usleep(PAUSE_US / 10);
	/* In an emulator on a busy host, the time can pass with no work done. */
	for (end = used_ms() + milliseconds; used_ms() < end || calls < milliseconds; calls++)
		function();
	/* In basic mode, a sample has a name only if its task is there when it is delivered. */
	usleep(PAUSE_US / 2);
}

/* Threads that take turns on a CPU may never run for long enough to fill a page of entries. */
static void take_own_cpu(int nth)
{
	cpu_set_t one = {};

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			CPU_SET(cpu, &one);
	}
	sched_setaffinity(0, sizeof(one), &one);
}

static void *beta(void *unused)
{
	take_own_cpu(1);
	work("beta", in_beta);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1)
		milliseconds = atol(argv[1]);
	if (!strcmp(argv[0], "delta")) {
		work("delta", in_delta);
		return 0;
	}

	sched_getaffinity(0, sizeof(allowed), &allowed);
	pthread_create(&thread, NULL, beta, NULL);
	take_own_cpu(0);
	work("alpha", in_alpha);
	pthread_join(thread, NULL);

	usleep(PAUSE_US);
	if (!fork()) {
		work("gamma", in_gamma);
		return 0;
	}
	wait(NULL);

	usleep(PAUSE_US);
	if (!fork())
		return execl("/proc/self/exe", "delta", argv[1], NULL);
	wait(NULL);
	return 0;
}
