// SPDX-License-Identifier: GPL-2.0
/* Takes a million page faults, each with 30 frames. 1% are under rare(), in touch_rarely(). */
#include <sys/mman.h>

#define PAGE	4096
#define PAGES	10000

#define noinline __attribute__((noinline, noclone))

static volatile char *pages;
static volatile int is_rare;

static noinline void touch_rarely(void)
{
	for (long i = 0; i < PAGES; i++)
		pages[i * PAGE + 1];
}

static noinline void touch(void)
{
	for (long i = 0; i < PAGES; i++)
		pages[i * PAGE];
}

static noinline void choose(void)
{
	(is_rare ? touch_rarely : touch)();
}

#define CALLER(name, callee)	static noinline void name(void) { callee(); }
#define FIVE_CALLERS(name, callee)				\
	static noinline void name##4(void) { callee(); }	\
	static noinline void name##3(void) { name##4(); }	\
	static noinline void name##2(void) { name##3(); }	\
	static noinline void name##1(void) { name##2(); }	\
	static noinline void name(void) { name##1(); }

FIVE_CALLERS(store, choose)
FIVE_CALLERS(execute, store)
FIVE_CALLERS(plan, execute)
FIVE_CALLERS(parse, plan)
FIVE_CALLERS(serve, parse)
CALLER(rare, serve)
CALLER(common, serve)

int main(void)
{
	pages = mmap(0, PAGES * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int run = 0; run < 100; run++) {
		madvise((void *)pages, PAGES * PAGE, MADV_DONTNEED);
		is_rare = run == 50;
		(is_rare ? rare : common)();
	}
	return 0;
}
