// SPDX-License-Identifier: GPL-2.0
/*
 * Runs some rounds (2000), and for at least half a millisecond a round, of three
 * functions: one only loads, one only stores, and one leaves memory alone.
 *
 * QEMU takes interrupts only at the start of a block of instructions, so a jump
 * comes before each access, or no sample of the IBS model would fall on one. On
 * some hosts nearly all fall on the block after an access, so each is repeated.
 */
#include <stdlib.h>
#include <time.h>

#define WORDS	(1 << 17)
#define STRIDE	73
#define STEPS	5000

#ifdef __x86_64__
#define MOVES			".rept 4; jmp 1f; 1: mov %1, %0; .endr"
#define LOAD(word, value)	({ asm volatile(MOVES : "=&r"(value) : "m"(word)); })
#define STORE(word, value)	({ asm volatile(MOVES : "=m"(word) : "r"(value)); })
#else
#define LOAD(word, value)	((value) = *(volatile long *)&(word))
#define STORE(word, value)	(*(volatile long *)&(word) = (value))
#endif

long table[WORDS];

__attribute__((noinline)) long only_loads(void)
{
	long sum = 0, value;

	for (unsigned long i = 0; i < STEPS; i++) {
		LOAD(table[i * STRIDE % WORDS], value);
		sum += value;
	}
	return sum;
}

__attribute__((noinline)) void only_stores(long value)
{
	for (unsigned long i = 0; i < STEPS; i++)
		STORE(table[i * STRIDE % WORDS], value);
}

__attribute__((noinline)) long no_memory(long value)
{
	for (unsigned long i = 0; i < 16 * STEPS; i++)
		asm volatile("" : "+r"(value));
	return value;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? atol(argv[1]) : 2000;
	clock_t end = clock() + rounds * (CLOCKS_PER_SEC / 2000);

	while (rounds-- > 0 || clock() < end)
		only_stores(no_memory(only_loads()));
	return 0;
}
