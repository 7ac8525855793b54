// SPDX-License-Identifier: GPL-2.0
/*
 * faults PLUGIN [NEXT]
 *
 * Faults in its own code, in a shared library, in PLUGIN, which it opens, and in
 * the kernel. A child of another name does some of it too. Then it executes NEXT,
 * which is this program built with -DSECOND.
 */
#include <dlfcn.h>
#include <err.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults.h"

void library_touch(void);

#ifdef SECOND
DEFINE_TOUCH(second)
#define own_touch second_touch
#else
DEFINE_TOUCH(first)
#define own_touch first_touch
#endif

__attribute__((noinline)) void touch_fixed(void)
{
	char *pages = mmap((void *)0x10000000, 2 * PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	for (int i = 0; i < PAGES; i++) {
		((volatile char *)pages)[i * PAGE + i] = 1;
		uname((void *)(pages + (PAGES + i) * PAGE));
	}
}

int main(int argc, char **argv)
{
	void *plugin = dlopen(argv[1], RTLD_NOW);
	void (*plugin_touch)(void) = plugin ? dlsym(plugin, "plugin_touch") : NULL;

	if (!plugin_touch)
		errx(1, "%s", dlerror());

	if (!fork()) {
		prctl(PR_SET_NAME, "the child");
		own_touch();
		_exit(0);
	}
	wait(NULL);

	own_touch();
	library_touch();
	plugin_touch();
	touch_fixed();

	if (argc > 2) {
		execl(argv[2], argv[2], argv[1], NULL);
		err(1, "%s", argv[2]);
	}
	return 0;
}
