// SPDX-License-Identifier: GPL-2.0
/*
 * Functions to put uprobes on. support/probe_cases.py says which calls each program must keep.
 */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __clang__
#define PROBED __attribute__((noinline, used))
#else
#define PROBED __attribute__((noipa))
#endif
#define INLINED __attribute__((always_inline))

/* Keep a value alive up to here, in a register. */
#define USE(x) ({ asm volatile("nop" : : "r"(x) : "memory"); })

enum mood { GLOOMY = -2, CALM = 3 };

struct inner {
	long pad;
	int value;
};

struct outer {
	char tag;
	struct inner *in;
	union {
		struct {
			short low, high;
		};
		int both;
	};
	char name[8];
	int grid[2][3];
	enum mood mood;
};

struct flags {
	unsigned int a : 3;
	int b : 5;
	unsigned int c : 17;
	bool d : 1;
	unsigned long long e : 40;
};

struct __attribute__((packed)) tight {
	unsigned char lead : 3;
	long long nine : 63;
};

struct pair {
	int first, second;
	long third;
};

int counter = 7;
static struct inner settings = { .value = -9 };
struct inner *current = &settings;
int shadowed = 1;
__thread int per_thread;

PROBED void chain(struct outer *p)
{
	USE(p);
}

PROBED void many(long a1, long a2, long a3, long a4, long a5, long a6, long a7, long a8, long a9,
		 int a10, short a11, unsigned char a12)
{
	USE(a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + a10 + a11 + a12);
}

PROBED void narrow(int i, unsigned short u, signed char c)
{
	USE(i);
	USE(u);
	USE(c);
}

PROBED void bits(struct flags *f, struct tight *t)
{
	USE(f);
	USE(t);
}

PROBED void text(const char *s)
{
	USE(s);
}

PROBED void edge(short *last)
{
	USE(last);
}

PROBED void by_value(struct pair pair)
{
	USE(pair.first);
	USE(pair.second);
	USE(pair.third);
}

PROBED long negate(long n)
{
	USE(n);
	return -n;
}

PROBED void tick(void)
{
	USE(counter++);
	USE(settings.value--);
}

PROBED void real(double x)
{
	USE((long)x + per_thread);
}

static inline INLINED void same_place(long n)
{
	USE(n);
}

static inline INLINED void any_place(long n)
{
	USE(0);
}

static inline INLINED void hides(long shadowed)
{
	USE(1);
}

/* Both inlined and called. */
static inline void both_ways(long n)
{
	USE(n);
}

void (*both_ways_pointer)(long) = both_ways;

PROBED void first_caller(long n)
{
	same_place(n);
	both_ways(n);
}

PROBED void second_caller(long n)
{
	same_place(n);
}

PROBED void third_caller(long unused, long n, struct inner *in)
{
	any_place(n);
	any_place(-77);
	any_place(n * 4 + 1);
	USE(n);
	USE(in);
}

PROBED void fourth_caller(long n)
{
	hides(n);
	USE(n);
	hides(negate(1000) / n);
}

static short *end_of_mapping(void)
{
	long page = sysconf(_SC_PAGESIZE);
	char *two = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			 -1, 0);

	munmap(two + page, page);
	return (short *)(two + page) - 1;
}

int main(void)
{
	struct inner hit = { .value = -42 }, miss = { .value = 42 };
	struct outer outer = { .in = &hit, .high = -3, .name = "outer", .mood = GLOOMY };
	struct flags flags = { 5, -3, 100000, true, 0xfedcba9876 };
	struct tight tight = { 1, -0x3000000000000001 };
	char word[16];
	short *last = end_of_mapping();

	outer.grid[1][2] = 12;
	chain(&outer);
	chain(&(struct outer){ .in = &miss });
	chain(&(struct outer){ .in = NULL });
	chain(NULL);

	many(1, 2, 3, 4, 5, 6, 7, 8, -9, -10, -11, 212);
	many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);

	narrow(-5, 65535, -1);
	narrow(5, 1, 1);
	narrow(0x1ff80, 2, 2);

	bits(&flags, &tight);
	bits(&(struct flags){ 7, 3, 1, false, 1 }, &(struct tight){ 7, 1 });

	text(strcpy(word, "wanted text"));
	text(strcpy(word, "other text"));

	*last = -2;
	edge(last);
	edge(last + 1);

	by_value((struct pair){ 1, -2, 3 });
	by_value((struct pair){ -2, 1, 3 });

	for (int i = 0; i < 3; i++) {
		negate(i);
		tick();
		first_caller(10 + i);
		second_caller(11 + i);
		both_ways_pointer(9 + i);
	}
	third_caller(0, 20, &hit);
	fourth_caller(3);
	real(1.5);
	return 0;
}
