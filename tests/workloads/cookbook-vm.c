// SPDX-License-Identifier: GPL-2.0
/*
 * The cookbook's ./vm, for x86. Its code is spread over many pages, and its two threads
 * write to one cache line. The model of IBS samples only an instruction after a jump.
 */
#include <pthread.h>
#include <sys/mman.h>

#define ROUNDS	2000
#define LINE	((long *)0x10000040)

#define STORE(place) ({ asm volatile(".rept 100; jmp 1f; 1: movq $1, %0; .endr" : "=m"(place)); })

__attribute__((noinline)) void interpret(void)
{
	asm volatile(".rept 128; jmp 1f; .balign 4096; 1:\n.endr");
}

static void *count_misses(void *unused)
{
	for (int i = 0; i < 10 * ROUNDS; i++)
		STORE(LINE[1]);
	return unused;
}

int main(void)
{
	pthread_t other;

	mmap(LINE - 8, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
	pthread_create(&other, NULL, count_misses, NULL);
	for (int i = 0; i < 10 * ROUNDS; i++) {
		STORE(LINE[0]);
		STORE(LINE[8]);
	}
	for (int i = 0; i < 5 * ROUNDS; i++)
		interpret();
	return pthread_join(other, NULL);
}
