// SPDX-License-Identifier: GPL-2.0
/*
 * A library, main() included, whose functions have each kind of name that a probe must find.
 * Every call has its own number as the argument.
 */
#include <unistd.h>

#define CALLED	[[gnu::noipa]]

static volatile int sink;

namespace app {

CALLED int work(int n) { return sink = n; }
CALLED int work(long n, const char *) { return sink = n; }

struct queue {
	int size;

	CALLED int push(int n);
};

int queue::push(int n) { return sink = size + n; }

template <typename T> CALLED T twice(T n) { return sink = 2 * n; }

/* These have no linkage name in GCC's debug info. */
CALLED static int local(int n) { return sink = n; }
[[gnu::always_inline]] static inline void inlined(int n)
{
	sink = n;
}

} /* namespace app */

namespace other {

CALLED int work(int n) { return sink = n; }
[[gnu::always_inline]] static inline void inlined(int n)
{
	sink = -n;
}

} /* namespace other */

extern "C" {

/* main() calls it through the PLT. */
CALLED int exported(int n) { return sink = n; }
int exported_too(int n) __attribute__((alias("exported")));

/* The pieces that a compiler may cut a function into, under the names that it gives them. */
static int split_cold(int n) asm("split.cold");
static int split_part(int n) asm("split.part.0");
static int split_clone(int n) asm("split.isra.0");
static int headless(int n) asm("headless.part.0");

CALLED static int split_cold(int n) { return sink = n; }
CALLED static int split_part(int n) { return split_cold(n) + 1; }
CALLED static int split(int n) { return split_part(n) + 1; }
CALLED static int split_clone(int n) { return sink = n; }
CALLED static int headless(int n) { return sink = n; }

typedef int function(int n);

/* It saves no return address, but has the name of a function that does. */
CALLED int getcontext(int n) { return sink = n; }

/* One variant runs on into another, as glibc's __memcpy_chk_erms does. */
CALLED static int __copy_fast(int n) { return sink = n; }
CALLED static int __copy_chk_fast(int n) { return __copy_fast(n) + 1; }
/* Its name is like a variant's, but it only calls one, as glibc's __strncpy_chk does. */
CALLED static int __fill_fast(int n) { return sink = n; }
CALLED static int __fill_chk(int n) { return __fill_fast(n) + 1; }
CALLED static int unrelated(int n) { return sink = n; }
static function *choose_copy() { return __copy_fast; }
static function *choose_copy_chk() { return __copy_chk_fast; }
static function *choose_fill() { return __fill_fast; }
static function *choose_nameless() { return unrelated; }
int copy(int n) __attribute__((ifunc("choose_copy")));
int __copy_chk(int n) __attribute__((ifunc("choose_copy_chk")));
int fill(int n) __attribute__((ifunc("choose_fill")));
int nameless(int n) __attribute__((ifunc("choose_nameless")));

}

int main()
{
	app::queue queue = { 40 };

	app::work(1);
	app::work(2, "");
	other::work(3);
	queue.push(4);
	app::twice(5);
	app::twice(6L);
	app::local(7);
	app::inlined(8);
	other::inlined(9);
	exported(10);
	split(11);
	split_clone(12);
	headless(13);
	copy(14);
	__copy_chk(15);
	__fill_chk(16);
	return getppid() < 0;
}
