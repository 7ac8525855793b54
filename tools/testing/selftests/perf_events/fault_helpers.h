/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Page faults in either mode: a source of kept and dropped samples that every
 * architecture has, and that does not depend on time.
 */
#ifndef __SELFTESTS_FAULT_HELPERS_H
#define __SELFTESTS_FAULT_HELPERS_H

#include "event_helpers.h"

static inline void fault_in_user(int nr)
{
	volatile char *pages = fresh_pages(nr);

	for (int i = 0; i < nr; i++)
		pages[i * getpagesize()] = 1;
	munmap((void *)pages, (size_t)nr * getpagesize());
}

/* The kernel faults when it writes the result of a system call. */
static inline void fault_in_kernel(int nr)
{
	char *pages = fresh_pages(nr);

	for (int i = 0; i < nr; i++)
		syscall(__NR_getcpu, pages + i * getpagesize(), NULL, NULL);
	munmap(pages, (size_t)nr * getpagesize());
}

/* Keeps faults in user mode, and drops those in the kernel. */
static inline struct perf_event_attr user_fault_attr(__u64 sample_type)
{
	struct perf_event_attr attr = page_fault_attr(sample_type);

	attr.exclude_kernel = 1;
	return attr;
}

#endif /* __SELFTESTS_FAULT_HELPERS_H */
