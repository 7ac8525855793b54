// SPDX-License-Identifier: GPL-2.0
/*
 * noisy-stack COUNT
 *
 * Faults on COUNT pages, each time with new random bytes on its stack, so
 * that samples with a copy of the stack cannot be compressed.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

#define PAGE 4096

int main(int argc, char **argv)
{
	long count = atol(argv[1]);
	char noise[4 * PAGE];
	char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++) {
		if (getrandom(noise, sizeof(noise), 0) < 0)
			err(1, "getrandom");
		pages[i * PAGE] = noise[0];
	}
	return 0;
}
