// SPDX-License-Identifier: GPL-2.0
/* The program that the cookbook of perf-filter(1) speaks of. It runs for 0.3 s of CPU time. */
#include <stdlib.h>
#include <time.h>

#define WORDS	(1 << 16)
#define ROUNDS	4000

long buckets[WORDS];

/* In an emulator, only an instruction after a jump is ever sampled. */
#ifdef __x86_64__
#define ACCESS(insn, ...)	asm volatile("jmp 1f; 1: " insn : __VA_ARGS__)
#else
#define ACCESS(insn, ...)	asm volatile("" : __VA_ARGS__)
#endif

__attribute__((noinline)) void parse_row(long row)
{
	for (long i = 0; i < ROUNDS; i++)
		ACCESS("mov %1, %0", "=m"(buckets[(row + i * 41) % WORDS]) : "r"(i));
}

__attribute__((noinline)) long hash_join(long row)
{
	long found = 0;

	for (long i = 0; i < ROUNDS; i++)
		ACCESS("add %1, %0", "+r"(found) : "m"(buckets[(row + i * 73) % WORDS]));
	return found;
}

int main(void)
{
	for (long row = 0; clock() < CLOCKS_PER_SEC * 3 / 10; row++) {
		parse_row(row);
		hash_join(row);
		for (int i = 0; i < ROUNDS / 20; i++) {
			void *volatile block = malloc(2000);

			free(block);
		}
	}
	return 0;
}
