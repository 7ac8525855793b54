/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A few answers from the running kernel's BTF. libbpf checks every type and name before
 * it gives any, which takes ten times as long as all that a filter asks.
 */
#ifndef __PERF_SAMPLE_FILTER_KERNEL_BTF_H
#define __PERF_SAMPLE_FILTER_KERNEL_BTF_H

/* The BTF is read at the first question. These return -ENOENT if they have no answer. */
/* The id of a function */
int kernel_btf__func(const char *name);
/* The size of the member at @path, as in "a.b", of struct @type; and its *@offset */
int kernel_btf__member(const char *type, const char *path, int *offset);

void kernel_btf__release(void);

#endif /* __PERF_SAMPLE_FILTER_KERNEL_BTF_H */
