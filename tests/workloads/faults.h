/* SPDX-License-Identifier: GPL-2.0 */
#define PAGE	4096
#define PAGES	6

/*
 * Define a function that faults on each page of two arrays, one in .data and
 * one in .bss. They are PREFIX_touch, PREFIX_data and PREFIX_bss.
 */
#define DEFINE_TOUCH(prefix)								\
	char prefix##_data[PAGES * PAGE] __attribute__((aligned(PAGE))) = { 1 };	\
	char prefix##_bss[PAGES * PAGE] __attribute__((aligned(PAGE)));			\
	__attribute__((noinline)) void prefix##_touch(void)				\
	{										\
		for (int i = 0; i < PAGES; i++) {					\
			((volatile char *)prefix##_data)[i * PAGE] = 2;			\
			((volatile char *)prefix##_bss)[i * PAGE + 8] = 2;		\
		}									\
	}
