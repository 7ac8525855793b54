// SPDX-License-Identifier: GPL-2.0
/*
 * Functions whose names are hard to tell from the rest of an event list, each called a
 * known number of times. With an argument, it echoes its input and calls up() for each byte.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

namespace app {
KEEP int work(int n) { return n + 1; }
KEEP int work(const char *text) { return *text; }
template <class A, class Unused, class B> KEEP int sum(A a, B b) { return a + b; }

struct number {
	int value;
	KEEP bool operator<(int other) const { return value < other; }
	KEEP int operator/(int other) const { return value / other; }
};
}

static inline __attribute__((always_inline)) int twice(int n)
{
	asm volatile("nop" : "+r"(n));
	return 2 * n;
}

/* Its name is two modifiers. */
extern "C" KEEP int up(int n, const char *text)
{
	n = twice(n);
	return -twice(n);
}

static volatile long sink;

/* Its first instruction is the head of a loop. */
extern "C" KEEP void spin(volatile int *n)
{
	do
		*n = *n - 1;
	while (*n > 0);
}

/* GCC inlines the test, and makes split.part.0 of the rest. */
extern "C" int split(int n)
{
	if (__builtin_expect(n < 2, 1))
		return 0;
	for (int i = 0; i < n; i++) {
		sink = rand() + rand() * rand() - rand();
		sink = rand() + rand() * rand() - rand();
		sink = rand() + rand() * rand() - rand();
	}
	return 1;
}

int main(int argc, char **argv)
{
	app::number four = { 4 };
	char byte;

	if (argc > 1) {
		while (read(0, &byte, 1) == 1 && up(byte, "input") && write(1, &byte, 1) == 1)
			;
		return 0;
	}
	for (int i = 0; i < 3; i++)
		app::work(i);
	app::work("x");
	for (int i = 0; i < 4; i++)
		app::sum<int, char, long>(i, 1);
	app::sum<int, int, int>(1, 1);
	for (int i = 0; four < i + 5 && i < 4; i++)
		four / 2;
	for (volatile int i = 0; i < 4; i = i + 1)
		split(i);
	/* With so long a set, one of glibc's variants falls back on another. */
	sink = strspn(argv[0], "abcdefghijklmnopqrstuvwxyz");
	up(0, "zero");
	up(3, "three"); /* the marked line */
	return 0;
}
