// SPDX-License-Identifier: GPL-2.0
#include "fput.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

/* Numbers are written backwards, into a buffer that holds any of them and some padding. */
#define BUF_SIZE	48

void fput_enlarge_stdout(void)
{
	static char buffer[64 * 1024];

	if (isatty(STDOUT_FILENO) || __flbf(stdout) || __fbufsize(stdout) == 1)
		return;
	if (!fflush(stdout))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

static inline void put_bytes(FILE *fp, const char *text, int len)
{
#if defined(__GLIBC__) && !defined(__UCLIBC__)
	/* What the putc_unlocked() macro does for one byte, at a third of fwrite()'s cost. */
	if (fp->_IO_write_end - fp->_IO_write_ptr >= len && len) {
		fp->_IO_write_ptr = mempcpy(fp->_IO_write_ptr, text, len);
		return;
	}
#endif
	fwrite(text, 1, len, fp);
}

static inline int put_spaces(FILE *fp, int count)
{
	static const char spaces[] = "                ";

	for (int left = count; left > 0; left -= sizeof(spaces) - 1)
		put_bytes(fp, spaces, min_t(int, left, sizeof(spaces) - 1));
	return count > 0 ? count : 0;
}

static inline int put_padded(FILE *fp, const char *text, int len, int width)
{
	int padding = put_spaces(fp, width - len);

	put_bytes(fp, text, len);
	return padding + len + put_spaces(fp, -width - len);
}

static int put_number(FILE *fp, char *buf, char *first, int width)
{
	char *end = buf + BUF_SIZE;

	while (end - first < width && first > buf)
		*--first = ' ';
	return put_padded(fp, first, end - first, width);
}

static char *decimal(char *end, u64 value, int min_digits)
{
	char *first = end;

	for (; value >= 100; value /= 100) {
		unsigned int pair = value % 100;

		*--first = '0' + pair % 10;
		*--first = '0' + pair / 10;
	}
	*--first = '0' + value % 10;
	if (value >= 10)
		*--first = '0' + value / 10;

	while (end - first < min_digits)
		*--first = '0';
	return first;
}

static int put_signed(FILE *fp, int value, int min_len, int width)
{
	char buf[BUF_SIZE], *first;

	first = decimal(buf + BUF_SIZE, value < 0 ? -(s64)value : value, min_len - (value < 0));
	if (value < 0)
		*--first = '-';
	return put_number(fp, buf, first, width);
}

int fput_str(FILE *fp, const char *str, int width)
{
	str = str ?: "(null)";
	return put_padded(fp, str, strlen(str), width);
}

int fput_u64(FILE *fp, u64 value, int width)
{
	char buf[BUF_SIZE];

	return put_number(fp, buf, decimal(buf + BUF_SIZE, value, 1), width);
}

int fput_int(FILE *fp, int value, int width)
{
	return put_signed(fp, value, 1, width);
}

int fput_int0(FILE *fp, int value, int width)
{
	if (width >= BUF_SIZE)
		return fprintf(fp, "%0*d", width, value);
	return put_signed(fp, value, width, 0);
}

int fput_hex(FILE *fp, u64 value, int width)
{
	char buf[BUF_SIZE], *first = buf + BUF_SIZE;

	do {
		*--first = "0123456789abcdef"[value % 16];
		value /= 16;
	} while (value);
	return put_number(fp, buf, first, width);
}

int fput_time(FILE *fp, u64 time, bool nanosecs)
{
	int digits = nanosecs ? 9 : 6;
	u64 fraction = time % NSEC_PER_SEC;
	char buf[BUF_SIZE], *first;

	first = decimal(buf + BUF_SIZE, nanosecs ? fraction : fraction / NSEC_PER_USEC, digits);
	*--first = '.';
	return put_number(fp, buf, decimal(first, time / NSEC_PER_SEC, 1), 5 + 1 + digits);
}
