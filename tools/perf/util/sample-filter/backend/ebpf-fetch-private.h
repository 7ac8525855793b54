/* SPDX-License-Identifier: GPL-2.0 */
/* What the ebpf-fetch*.c files share. */
#ifndef __PERF_FILTER_EBPF_FETCH_PRIVATE_H
#define __PERF_FILTER_EBPF_FETCH_PRIVATE_H

#include "ebpf-fetch.h"

/* Take @bytes, a multiple of 8, of the stack; returns their offset from the frame pointer. */
int filter_fetch__reserve(struct filter_fetch *f, int bytes);
void filter_fetch__clear(struct filter_fetch *f, int slot, int bytes);
/* r@dst = r@base + @offset */
void filter_fetch__address(struct filter_fetch *f, int dst, int base, int offset);
/* r@dst = r@base->@path, where r@base points to a struct @type of the kernel */
void filter_fetch__member(struct filter_fetch *f, int dst, int base, const char *type,
			  const char *path);
/* r@dst = a member of the kernel's struct perf_sample_data */
void filter_fetch__data(struct filter_fetch *f, int dst, const char *path);

/* r0 = the state of the glob with that @index, from r3, after the text at @slot */
void filter_fetch__call_glob(struct filter_fetch *f, enum filter_func func, int slot, int index);

/* Before filter_fetch__begin(), for each step on an argument. */
void filter_args__measure(struct filter_fetch *f, const struct filter_step *step);
/* r0 = the state of the glob after the whole string; or jump to @no. */
void filter_args__match(struct filter_fetch *f, enum filter_source source, int glob, int no);

/* For the table of fetchers in ebpf-fetch.c. */
void filter_args__reserve(struct filter_fetch *f, enum filter_source source);
void filter_args__fetch(struct filter_fetch *f, enum filter_source source);
void filter_args__load(struct filter_fetch *f, const struct filter_operand *operand);
void filter_raw__reserve(struct filter_fetch *f, enum filter_source source);
void filter_raw__fetch(struct filter_fetch *f, enum filter_source source);
void filter_raw__load(struct filter_fetch *f, const struct filter_operand *operand);

/* The layout of the slots for a file. The executable uses only the first three. */
enum {
	AT_FILE = 0,
	AT_STAMP = 8,
	AT_START = 16,	/* of the mapping, or mm->start_code */
	AT_END = 24,
	AT_OFFSET = 32,	/* in the file: that of the mapping's start, and in the end that of ip */
	AT_NAME = 40,
};

/*
 * Fill the @bytes at @slot from the cache and jump to @done, as for a task without an
 * address space; or go on to a search. That must end with filter_cache__store().
 */
void filter_cache__look_up(struct filter_fetch *f, int slot, int bytes, int done);
void filter_cache__store(struct filter_fetch *f, int slot, int bytes);

void filter_files__reserve(struct filter_fetch *f, enum filter_source source);
void filter_files__fetch_exe(struct filter_fetch *f, enum filter_source source);
void filter_files__fetch_exe_offset(struct filter_fetch *f, enum filter_source source);
void filter_files__fetch_mapping(struct filter_fetch *f, enum filter_source source);

#endif /* __PERF_FILTER_EBPF_FETCH_PRIVATE_H */
