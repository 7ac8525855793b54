// SPDX-License-Identifier: GPL-2.0
/*
 * deep-faults ROUNDS DEPTH...
 *
 * Prints a line for each round: the nanoseconds that a page fault takes with
 * that many frames on the stack, for each DEPTH.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE	4096
#define PAGES	2000

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

/* Reading maps the zero page, which keeps the fault itself short. */
__attribute__((noinline)) static double fault(volatile char *pages, int depth)
{
	volatile double result;

	if (depth > 1) {
		result = fault(pages, depth - 1);
		return result;
	}

	madvise((void *)pages, PAGES * PAGE, MADV_DONTNEED);
	result = now();
	for (int i = 0; i < PAGES; i++)
		pages[i * PAGE];
	return (now() - result) / PAGES;
}

int main(int argc, char **argv)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	fault(pages, 200);
	for (int round = atoi(argv[1]); round > 0; round--) {
		for (int i = 2; i < argc; i++) {
			/* A timer tick may fall into a run, but not into all three. */
			double least = fault(pages, atoi(argv[i]));

			for (int again = 0; again < 2; again++) {
				double took = fault(pages, atoi(argv[i]));

				least = took < least ? took : least;
			}
			printf("%.1f ", least);
		}
		printf("\n");
	}
	return 0;
}
