// SPDX-License-Identifier: GPL-2.0
/* Takes 100 page faults on one line of a function that is inlined. */
#include <sys/mman.h>

#define PAGE	4096
#define PAGES	100

static inline __attribute__((always_inline)) void touch(volatile char *page)
{
	*page = 1; /* the faults */
}

__attribute__((noinline)) void touch_all(char *pages)
{
	for (int i = 0; i < PAGES; i++)
		touch(pages + i * PAGE);
}

int main(void)
{
	touch_all(mmap(0, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	return 0;
}
