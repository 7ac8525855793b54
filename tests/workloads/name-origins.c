// SPDX-License-Identifier: GPL-2.0
/*
 * Faults pages in from code that is hard to name. Each origin has a region of its own, so
 * a sample's address tells where it came from, whatever perf makes of its ip. It runs in
 * the folder that oracles/known_counts.py fills. The names of the files that it opens and
 * executes are put together here, so that perf cannot find them beforehand. Its argument
 * is a command to run before its JIT writes the names of its code.
 *
 * With -DFUNCTION=NAME this is a library with that function, which -DPADDING moves.
 * With -DOTHER it is a second program, that faults in the region which its argument gives.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	4096
#define PAGES	20

typedef void toucher(volatile char *pages);

#define TOUCHER(name)						\
	__attribute__((noipa)) void name(volatile char *pages)	\
	{							\
		for (int i = 0; i < PAGES; i++)			\
			pages[i * PAGE] = 1;			\
	}

#ifdef FUNCTION

#ifdef PADDING
TOUCHER(padding)
TOUCHER(FUNCTION)
#else
TOUCHER(FUNCTION)
TOUCHER(padding)
#endif

#else

/* As known_counts.py has them. */
enum {
	PROGRAM = 1, ALIAS, CLONE, LIBRARY, PLUGIN, MEMCPY, TEMPLATE, JIT, JIT_COLONS,
	OTHER_PROGRAM, HARD_LINK, OLD_VERSION, NEW_VERSION, DELETED, REWRITTEN,
};

TOUCHER(hot)

static char *region(long number)
{
	char *pages = mmap((void *)(0x10000000 + (number << 20)), PAGES * PAGE,
			   PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

#ifdef OTHER

int main(int argc, char **argv)
{
	hot(region(atoi(argv[1])));
	if (argc > 2)
		usleep(1000 * atoi(argv[2]));
	return 0;
}

#else

toucher in_library, in_template;
toucher churn __attribute__((alias("churn_impl"), weak));
toucher parse __asm__("parse.isra.0");

TOUCHER(churn_impl)
TOUCHER(parse)

static const char *hidden(const char *name)
{
	static char path[64];

	snprintf(path, sizeof(path), "%s%c%s", "late", '/', name);
	return path;
}

static toucher *open_library(const char *path, const char *function, void **library)
{
	*library = dlopen(path, RTLD_NOW);
	if (!*library)
		errx(1, "%s", dlerror());
	return dlsym(*library, function);
}

static void run(const char *name, int number)
{
	char text[16];
	int status;

	snprintf(text, sizeof(text), "%d", number);
	if (!fork()) {
		execl(name, "other", text, NULL);
		err(1, "%s", name);
	}
	if (wait(&status) < 0 || status)
		exit(1);
}

/* Its map is written last, as some JITs do. */
static void jit(const char *meanwhile)
{
	/* mov $PAGES,%ecx; 1: movb $1,(%rdi); add $PAGE,%rdi; loop 1b; ret */
	static const unsigned char loop[] = {
		0xb9, PAGES, 0, 0, 0, 0xc6, 0x07, 0x01, 0x48, 0x81, 0xc7, 0, 0x10, 0, 0, 0xe2, 0xf4,
		0xc3,
	};
	char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *map;

	memcpy(code, loop, sizeof(loop));
	memcpy(code + 64, loop, sizeof(loop));
	((toucher *)code)(region(JIT));
	((toucher *)(code + 64))(region(JIT_COLONS));
	if (system(meanwhile))
		exit(1);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	fprintf(map, "%lx 20 jit_hot\n%lx 20 JS:*fib /app/n.js:1:13\n", (long)code,
		(long)code + 64);
	fclose(map);
}

/* perf has indexed each of these files by the time that it changes. */
static void change_libraries(void)
{
	static char bytes[1 << 16];
	void *library;
	toucher *touch;
	ssize_t size;
	int fd;

	open_library("./libswap.so", "swapped", &library)(region(OLD_VERSION));
	dlclose(library);
	if (rename(hidden("new"), "libswap.so"))
		err(1, "rename");
	open_library("./libswap.so", "swapped", &library)(region(NEW_VERSION));

	touch = open_library("./libgone.so", "doomed", &library);
	unlink("libgone.so");
	touch(region(DELETED));

	/* It keeps its inode and its size. */
	size = read(open(hidden("rewrite"), O_RDONLY), bytes, sizeof(bytes));
	fd = open("librewrite.so", O_WRONLY);
	if (size <= 0 || write(fd, bytes, size) != size || close(fd))
		err(1, "librewrite.so");
	open_library("./librewrite.so", "rewritten", &library)(region(REWRITTEN));
}

int main(int argc, char **argv)
{
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;
	char *pages = region(MEMCPY);
	void *plugin;

	hot(region(PROGRAM));
	churn(region(ALIAS));
	parse(region(CLONE));
	in_library(region(LIBRARY));
	open_library(hidden("plugin"), "in_plugin", &plugin)(region(PLUGIN));
	for (int i = 0; i < PAGES; i++)
		copy(pages + i * PAGE, "text", 4);
	in_template(region(TEMPLATE));

	run(hidden("other"), OTHER_PROGRAM);
	run(hidden("linked"), HARD_LINK);
	change_libraries();
	jit(argc > 1 ? argv[1] : "sleep .1");
	return 0;
}

#endif /* OTHER */
#endif /* FUNCTION */
