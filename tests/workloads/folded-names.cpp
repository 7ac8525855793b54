// SPDX-License-Identifier: GPL-2.0
/* Takes 30 page faults under a template, a function with a Rust name and an inlined one. */
#include <sys/mman.h>

#define PAGE	4096
#define PAGES	30

[[gnu::noipa]] void in_rust(volatile char *page) asm("_ZN4demo5touch17h0123456789abcdefE");

void in_rust(volatile char *page)
{
	/* A function without a frame of its own would hide its caller. */
	asm volatile("" :: "r"(__builtin_frame_address(0)));
	*page = 1;
}

extern "C" [[gnu::always_inline]] inline void inlined(volatile char *page)
{
	in_rust(page);
	page[1] = 1;
}

namespace ns {
template <typename T, int N>
[[gnu::noipa]] void fill(char *pages)
{
	for (T i = 0; i < N; i++)
		inlined(pages + i * PAGE);
}
}

int main()
{
	void *pages = mmap(0, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ns::fill<unsigned int, PAGES>(static_cast<char *>(pages));
	return 0;
}
