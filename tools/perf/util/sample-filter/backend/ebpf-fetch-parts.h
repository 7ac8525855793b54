/* SPDX-License-Identifier: GPL-2.0 */
/* What fetch.c, fetch-raw.c and fetch-files.c use of each other. */
#ifndef __PERF_FILTER_FETCH_PARTS_H
#define __PERF_FILTER_FETCH_PARTS_H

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

void filter_raw__reserve(struct filter_fetch *f);
/* Fills the slots of FILTER_SRC_RAW and _RAW_SIZE. */
void filter_raw__fetch(struct filter_fetch *f);
void filter_raw__load(struct filter_fetch *f, int offset, int size);

/* For FILTER_SRC_EXE_FILE and all after it. */
void filter_files__reserve(struct filter_fetch *f);
void filter_files__fetch(struct filter_fetch *f, enum filter_source source);
/* For FILTER_SRC_CODE_FILE and all after it. */
void filter_files__check(struct filter_fetch *f, enum filter_source source, int undecided);

#endif /* __PERF_FILTER_FETCH_PARTS_H */
