// SPDX-License-Identifier: GPL-2.0
/*
 * Functions whose parameters are not where they seem. It is compiled by gcc -O0, and
 * with -DCALLER by clang -O2; the linker folds identical functions.
 */
#define PROBED __attribute__((noinline))

struct big { long first, second, third; };
struct mixed { long whole; double part; };
struct xy { int x, y; };
struct yx { int y, x; };

extern volatile long sink;

void after_big(struct big b, long double x, int n);
void after_mixed(struct mixed m, int n);
void before_loop(struct mixed m, int n);
#ifdef __x86_64__
__attribute__((ms_abi))
#endif
void foreign(int a, int b);

#line 1 "probe-corners.h"
static inline __attribute__((always_inline)) void in_header(int n)
{
	sink = 5 * n;
}

#line 30 "probe-corners.c"

#ifdef CALLER
volatile long sink;
int callers_own = 5;
void (*in_header_pointer)(int) = in_header;

PROBED void counts_down(int n)
{
	while (n-- > 0)
		sink = 1;
}

static PROBED long rewritten(int unused, int n)
{
	sink = n;
	return -n;
}

PROBED void takes_xy(struct xy *p)
{
	sink = p->x;
}

PROBED void takes_yx(struct yx *p)
{
	sink = p->y;
}

void also_inlined(int n)
{
	sink = 3 * n;
}

int main(int argc, char **argv)
{
	after_big((struct big){ 1, 2, 3 }, 1, 4);
	after_mixed((struct mixed){}, 4);
	before_loop((struct mixed){}, 4);
	foreign(1, 7);
	counts_down(argc + 3);
	rewritten(argc, argc + 1);
	takes_xy(&(struct xy){ .x = 1, .y = 2 });
	takes_yx(&(struct yx){ .x = 4, .y = 2 });
	also_inlined(argc);
	return 0;
}
#else
void after_big(struct big b, long double x, int n)
{
	do
		sink = n;
	while (--n);
}

void after_mixed(struct mixed m, int n)
{
	do
		sink = -n;
	while (--n);
}

void before_loop(struct mixed m, int n)
{
	sink = 0;
	while (--n)
		sink = n;
}

#ifdef __x86_64__
__attribute__((ms_abi))
#endif
void foreign(int a, int b)
{
	in_header(a + b);
}
#endif
