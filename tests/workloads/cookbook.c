// SPDX-License-Identifier: GPL-2.0
/* The program that the cookbook of perf-filter(1) speaks of. It runs for 0.3 s or more. */
#include <stdlib.h>
#include <time.h>

#define WORDS	(1 << 16)
#define ROUNDS	4000
#define ROWS	2000

/* Not in .bss, of which perf mem report names only the first page. */
long buckets[WORDS] = { 1 };

/* An emulator samples only an instruction after a jump, and most often one after an access. */
#ifdef __x86_64__
#define AFTER_JUMP(insn)	"jmp 1f; 1: " insn "; jmp 1f; 1: " insn
#else
#define AFTER_JUMP(insn)	""
#endif

__attribute__((noinline)) void parse_row(long row)
{
	for (long i = 0; i < ROUNDS; i++)
		asm volatile(AFTER_JUMP("mov %1, %0")
			     : "=m"(buckets[(row + i * 41) % WORDS]) : "r"(i));
}

__attribute__((noinline)) long hash_join(long row)
{
	long found = 0;

	for (long i = 0; i < ROUNDS; i++)
		asm volatile(AFTER_JUMP("add %1, %0")
			     : "+r"(found) : "m"(buckets[(row + i * 73) % WORDS]));
	return found;
}

__attribute__((noinline)) void load_table(long row)
{
	parse_row(row);
}

int main(void)
{
	for (long row = 0; row < ROWS || clock() < CLOCKS_PER_SEC * 3 / 10; row++) {
		load_table(row);
		hash_join(row);
		for (int i = 0; i < ROUNDS / 20; i++) {
			void *volatile block = malloc(2000);

			free(block);
		}
	}
	return 0;
}
