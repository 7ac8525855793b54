// SPDX-License-Identifier: GPL-2.0
/*
 * Faults whose names are not where a first look puts them.
 *
 *   moved-names read      the kernel faults on each page of a variable
 *   moved-names remap     touch() faults, moves to anonymous memory, and faults again
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE	4096
#define PAGES	32

char buffer[PAGES * PAGE] __attribute__((aligned(PAGE)));
char other[PAGES * PAGE] __attribute__((aligned(PAGE))) = { 1 };

static char *map(long at, long size, int prot)
{
	char *pages = mmap((void *)at, size, prot | PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

__attribute__((noipa, aligned(PAGE))) void touch(volatile char *pages)
{
	for (int i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
}

/* On another page than touch(), which it replaces. */
__attribute__((noipa, aligned(PAGE))) void remap(void)
{
	char code[256];

	touch(map(0x10000000, PAGES * PAGE, 0));
	memcpy(code, touch, sizeof(code));
	memcpy(map((long)touch, PAGE, PROT_EXEC), code, sizeof(code));
	touch(map(0x20000000, PAGES * PAGE, 0));
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "remap"))
		remap();
	else if (read(open("/dev/zero", O_RDONLY), buffer, sizeof(buffer)) != sizeof(buffer))
		err(1, "read");
	return 0;
}
