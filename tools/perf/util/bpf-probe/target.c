// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <linux/string.h>

#include "util/bpf-gen/regs.h"
#include "target.h"

bool probe_target__is_foreign(const GElf_Ehdr *header)
{
	unsigned int host = pt_regs_host_machine(), machine = header ? header->e_machine : host;

	return host && machine != host && !(host == EM_X86_64 && machine == EM_386);
}

const struct pt_regs_table *probe_target__registers(const GElf_Ehdr *header)
{
	unsigned int host = pt_regs_host_machine();
	const struct pt_regs_table *regs = pt_regs_table__find(header ? header->e_machine : host);
	struct utsname uts;

	uname(&uts);
	if (!host || !regs || (host == EM_ARM && !strstarts(uts.machine, "arm")))
		return NULL;
	if (header && header->e_ident[EI_CLASS] != (regs->word_size == 8 ? ELFCLASS64 : ELFCLASS32))
		return NULL;
	return regs;
}

const char *probe_target__real_path(const char *path, char real[PATH_MAX])
{
	struct stat given, found;

	if (!realpath(path, real) || stat(path, &given) || stat(real, &found))
		return path;
	return given.st_dev == found.st_dev && given.st_ino == found.st_ino ? real : path;
}

int probe_target__alias(const char *path, char alias[PATH_ALIAS_SIZE])
{
	for (const unsigned char *c = (const void *)path; *c; c++) {
		if (*c <= ' ' || *c == '#' || *c == 0xa0) {
			int fd = open(path, O_PATH | O_CLOEXEC);

			snprintf(alias, PATH_ALIAS_SIZE, "/proc/self/fd/%d", fd);
			return fd;
		}
	}
	return -1;
}
