// SPDX-License-Identifier: GPL-2.0
/*
 * A uretprobe replaces the return address with that of a trampoline, which is good for one
 * return. Code that keeps that address, or unwinds the stack through it, crashes.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/debug.h"
#include "util/symbol.h"
#include "function-name.h"
#include "returns.h"

static bool keeps_return_address(const char *symbol)
{
	static const char * const names[] = {
		"setjmp", "sigsetjmp", "getcontext", "swapcontext", "vfork",
	};

	/* glibc has aliases such as __GI___sigsetjmp and __libc_vfork. */
	symbol += strspn(symbol, "_");
	if (strstarts(symbol, "GI_") || strstarts(symbol, "libc_"))
		symbol = strchr(symbol, '_');
	symbol += strspn(symbol, "_");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(symbol, names[i]))
			return true;
	}
	return false;
}

static bool is_go(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	GElf_Ehdr ehdr;
	GElf_Shdr shdr;
	bool go = elf && gelf_getehdr(elf, &ehdr) &&
		  elf_section_by_name(elf, &ehdr, &shdr, ".go.buildinfo", NULL);

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return go;
}

const char *return_probe__check(const char *path, const char *symbol, bool *warned)
{
	char *demangled;

	if (keeps_return_address(symbol))
		return "it saves its return address for later";
	if (is_go(path))
		return "Go unwinds and moves its stacks";
	if (*warned || (!strstarts(symbol, "_Z") && !strstarts(symbol, "_R")))
		return NULL;

	demangled = function_name__demangle(symbol);
	pr_warning("Warning: while its return is probed, an exception or a panic that leaves %s aborts the program.\n",
		   demangled ?: symbol);
	free(demangled);
	*warned = true;
	return NULL;
}
