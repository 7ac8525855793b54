/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CHECK_KERNEL_H
#define __PERF_CHECK_KERNEL_H

#include <stdio.h>

/* Say what the running kernel and this user's privileges allow. */
void check_kernel__fprintf(FILE *fp);

#endif /* __PERF_CHECK_KERNEL_H */
