/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KERNEL_CHECK_REPORT_H
#define __PERF_KERNEL_CHECK_REPORT_H

#include <stdio.h>

/* Say what the running kernel and this user's privileges allow. */
void check_kernel__fprintf(FILE *fp);

#endif /* __PERF_KERNEL_CHECK_REPORT_H */
