// SPDX-License-Identifier: GPL-2.0
/* The cookbook's ./bench: it warms up for 0.1 s, and then measures until 1.2 s have passed. */
#include <time.h>

static volatile long sink;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

__attribute__((noinline)) void warm_up(void)
{
	for (int i = 0; i < 100000; i++)
		sink += i;
}

__attribute__((noinline)) void measure(void)
{
	for (int i = 0; i < 100000; i++)
		sink ^= i;
}

int main(void)
{
	double start = now();

	while (now() < start + 0.1)
		warm_up();
	for (int i = 0; i < 500 || now() < start + 1.2; i++)
		measure();
	return 0;
}
