/* SPDX-License-Identifier: GPL-2.0 */
/* What is probed: the running kernel, or a file. */
#ifndef __PERF_BPF_PROBE_TARGET_H
#define __PERF_BPF_PROBE_TARGET_H

#include <gelf.h>
#include <limits.h>
#include <stdbool.h>

#define PATH_ALIAS_SIZE 32

struct pt_regs_table;

/* In these two, @header is that of the file, or NULL for the kernel. */
bool probe_target__is_foreign(const GElf_Ehdr *header);
/* NULL if perf cannot fetch values there. */
const struct pt_regs_table *probe_target__registers(const GElf_Ehdr *header);

/*
 * As realpath(), but it keeps @path if that would name another file or none. The text of a
 * link such as /proc/PID/root is a path in that task's mount namespace, not in ours.
 */
const char *probe_target__real_path(const char *path, char real[PATH_MAX]);

/*
 * tracefs cannot quote white space or '#' in a path. If @path has any, write another path
 * of that file to @alias, and return the descriptor that it lasts as long as. Else -1.
 */
int probe_target__alias(const char *path, char alias[PATH_ALIAS_SIZE]);

#endif /* __PERF_BPF_PROBE_TARGET_H */
