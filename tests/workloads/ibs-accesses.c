// SPDX-License-Identifier: GPL-2.0
/*
 * ibs-accesses [SAMPLES]
 *
 * Loads from one array and stores to another, until the IBS model has raised
 * that many op samples. Prints the addresses of the arrays, and their size.
 */
#include <stdio.h>
#include <stdlib.h>

#define WORDS 4096

static long loaded[WORDS], stored[WORDS];

/* QEMU takes an interrupt only after a jump. */
static __attribute__((noinline)) void accesses(void)
{
	for (long i = 0; i < 16 * WORDS; i++)
		asm volatile("jmp 1f\n1: mov %1, %%rax\n"
			     "jmp 1f\n1: mov %%rax, %0"
			     : "=m" (stored[i % WORDS]) : "m" (loaded[i % WORDS]) : "rax");
}

static long samples_so_far(void)
{
	FILE *file = fopen("/sys/kernel/debug/ibs_model/op/raised", "r");
	long count;

	if (!file || fscanf(file, "%ld", &count) != 1)
		exit(1);
	fclose(file);
	return count;
}

int main(int argc, char **argv)
{
	long goal = samples_so_far() + (argc > 1 ? atol(argv[1]) : 500);

	while (samples_so_far() < goal)
		accesses();
	printf("%p %p %#zx\n", loaded, stored, sizeof(loaded));
	return 0;
}
