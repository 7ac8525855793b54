/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The simplest conversions of fprintf(), for code that prints several for each
 * sample. They parse no format and take no lock, so only one thread may write
 * to the stream. Each returns the number of bytes, and a negative @width pads
 * on the right, as with "%*s".
 */
#ifndef __PERF_FPUT_H
#define __PERF_FPUT_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Give stdout a larger buffer, unless it is a terminal, line-buffered or unbuffered. */
void fput_enlarge_stdout(void);

static inline int fput_char(FILE *fp, char c)
{
	putc_unlocked(c, fp);
	return 1;
}

/* "%*s", for a string whose length is @len */
int fput_text(FILE *fp, const char *text, size_t len, int width);

static inline int fput_str(FILE *fp, const char *str, int width)
{
	str = str ?: "(null)";
	return fput_text(fp, str, strlen(str), width);
}

int fput_u64(FILE *fp, u64 value, int width);		/* "%*llu" */
int fput_int(FILE *fp, int value, int width);		/* "%*d" */
int fput_int0(FILE *fp, int value, int width);		/* "%0*d" */
int fput_hex(FILE *fp, u64 value, int width);		/* "%*llx" */

/* A time in ns as "%5llu.%09llu" or, without @nanosecs, as "%5llu.%06llu". */
int fput_time(FILE *fp, u64 time, bool nanosecs);

#endif /* __PERF_FPUT_H */
