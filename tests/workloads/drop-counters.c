// SPDX-License-Identifier: GPL-2.0
/*
 * drop-counters (shared | own) THREADS
 *
 * The two ways in which the kernel can count the drops of an event's children, outside the
 * kernel. Each thread has a CPU to itself. Prints the nanoseconds that a drop takes.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define DROPS		20000000
#define MAX_THREADS	64

static struct {
	_Alignas(128) long value;
} counters[MAX_THREADS];
static int shared;

static void *count(void *number)
{
	volatile long *own = &counters[(long)number].value;

	for (int i = 0; i < DROPS; i++) {
		if (shared)
			__atomic_add_fetch(&counters[0].value, 1, __ATOMIC_RELAXED);
		else
			++*own;
	}
	return NULL;
}

static void start(pthread_t *thread, long number, int cpu)
{
	pthread_attr_t attr;
	cpu_set_t one = {};

	CPU_SET(cpu, &one);
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, sizeof(one), &one);
	pthread_create(thread, &attr, count, (void *)number);
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	int nr = atoi(argv[2]), started = 0;
	struct timespec from, to;
	cpu_set_t allowed;

	shared = !strcmp(argv[1], "shared");
	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < nr ||
	    nr > MAX_THREADS)
		errx(1, "this needs %d CPUs", nr);

	clock_gettime(CLOCK_MONOTONIC, &from);
	for (int cpu = 0; started < nr; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		start(&threads[started], started, cpu);
		started++;
	}
	while (started--)
		pthread_join(threads[started], NULL);
	clock_gettime(CLOCK_MONOTONIC, &to);

	printf("%f\n", ((to.tv_sec - from.tv_sec) * 1e9 + to.tv_nsec - from.tv_nsec) / DROPS);
	return 0;
}
