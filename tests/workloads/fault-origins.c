// SPDX-License-Identifier: GPL-2.0
/*
 * Faults pages in from known functions. Each one has a region of its own at
 * N * 0x10000000, so that a sample's address tells where it came from.
 *
 * With -DLIBRARY=NAME this is a library that has in_NAME() and NAME_bss.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fault-origins.h"

#define PAGE	4096
#define PAGES	20
#define NOBODY	65534

#define TOUCHER(name)						\
	__attribute__((noipa)) void name(volatile char *pages)	\
	{							\
		for (int i = 0; i < PAGES; i++)			\
			pages[i * PAGE] = 1;			\
	}

/* The first page of a bss may have been touched by the loader. */
#define VARIABLE(name)	char name##_before[PAGE], name[PAGES * PAGE] __attribute__((aligned(PAGE)))

#ifdef LIBRARY

#define JOIN(a, b)	a##b
#define NAMED(a, b)	JOIN(a, b)
#define DEFINE(name)	VARIABLE(name)

TOUCHER(NAMED(in_, LIBRARY))
DEFINE(NAMED(LIBRARY, _bss));

void NAMED(touch_bss_of_, LIBRARY)(void)
{
	NAMED(in_, LIBRARY)(NAMED(LIBRARY, _bss));
}

#else

TOUCHER(in_program)
TOUCHER(in_child)
VARIABLE(program_bss);
char program_data[PAGES * PAGE] __attribute__((aligned(PAGE))) = { 1 };

static char *region(long number)
{
	char *pages = mmap((void *)(number << 28), PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, PAGES * PAGE, MADV_NOHUGEPAGE);
	return pages;
}

int main(void)
{
	void *plugin = dlopen("libfault-plugin.so", RTLD_NOW);
	void (*in_plugin)(volatile char *pages) = plugin ? dlsym(plugin, "in_plugin") : NULL;
	int zero = open("/dev/zero", O_RDONLY);
	char *pages;

	if (!in_plugin)
		errx(1, "%s", dlerror());

	in_program(region(1));
	in_library(region(2));
	in_plugin(region(3));

	pages = region(4);
	for (int i = 0; i < PAGES; i++) {
		if (read(zero, pages + i * PAGE, 1) != 1)
			err(1, "read");
	}

	in_program(program_bss);
	in_program(program_data);
	touch_bss_of_library();

	if (!fork()) {
		prctl(PR_SET_NAME, "the-child-of-it-all");
		if (!getuid() && (setgid(NOBODY) || setuid(NOBODY)))
			err(1, "setuid");
		in_child(region(5));
		_exit(0);
	}
	return wait(NULL) < 0;
}

#endif
