/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a program survives a probe on the return of one of its functions. */
#ifndef __PERF_BPF_PROBE_RETURNS_H
#define __PERF_BPF_PROBE_RETURNS_H

#include <stdbool.h>

/*
 * Returns why @symbol of the file at @path must have no return probe, or NULL. If it can have
 * one only at a risk, this warns and sets @warned, unless that is set already.
 */
const char *return_probe__check(const char *path, const char *symbol, bool *warned);

#endif /* __PERF_BPF_PROBE_RETURNS_H */
