// SPDX-License-Identifier: GPL-2.0
/*
 * Numbers are converted eight digits at a time, in the bytes of a word, and stored whole.
 * So the functions that format need room beyond what they keep. Rare values and widths are
 * left to fprintf().
 */
#include "fput.h"

#include <endian.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#define ROOM		64
#define MAX_WIDTH	16
#define DIGITS		8
#define DIGITS_LIMIT	100000000
#define ONES		0x0101010101010101ULL

void fput_enlarge_stdout(void)
{
	static char buffer[64 * 1024];

	if (isatty(STDOUT_FILENO) || __flbf(stdout) || __fbufsize(stdout) == 1)
		return;
	if (!fflush(stdout))
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

/* What the putc_unlocked() macro does for one byte, at a fraction of fwrite()'s cost. */
#if defined(__GLIBC__) && !defined(__UCLIBC__)
static inline char *reserve(FILE *fp, size_t size, char *spare)
{
	return fp->_IO_write_end - fp->_IO_write_ptr >= (ssize_t)size ? fp->_IO_write_ptr : spare;
}

static inline void advance(FILE *fp, char *end)
{
	fp->_IO_write_ptr = end;
}
#else
static inline char *reserve(FILE *fp __maybe_unused, size_t size __maybe_unused, char *spare)
{
	return spare;
}

static inline void advance(FILE *fp __maybe_unused, char *end __maybe_unused)
{
}
#endif

/* @start is what reserve() has returned. */
static inline int commit(FILE *fp, char *start, char *end, const char *spare)
{
	if (start == spare)
		fwrite(start, 1, end - start, fp);
	else
		advance(fp, end);
	return end - start;
}

/* At most MAX_WIDTH; none if @count is negative. */
static inline char *put_spaces(char *p, int count)
{
	memset(p, ' ', MAX_WIDTH);
	return p + max(count, 0);
}

/* The last @len characters of @word, whose lowest byte is the first. */
static inline char *put_last(char *p, u64 word, int len)
{
	word = htole64(word >> 8 * (DIGITS - len));
	memcpy(p, &word, sizeof(word));
	return p + len;
}

/* Split into halves, then into pairs, then into digits. The products stand for divisions. */
static inline u64 decimal_digits(u32 value)
{
	u64 x = value / 10000 | (u64)(value % 10000) << 32, high;

	high = (x * 10486 >> 20) & 0x0000007f0000007fULL;
	x = high | (x - 100 * high) << 16;
	high = (x * 103 >> 10) & 0x000f000f000f000fULL;
	return high | (x - 10 * high) << 8;
}

/* @value is less than DIGITS_LIMIT. */
static inline char *put_decimal(char *p, u32 value, int min_digits, int width)
{
	u64 digits = decimal_digits(value);
	int len = max(DIGITS - __builtin_ctzll(digits | 1ULL << 56) / 8, min_digits);

	return put_last(put_spaces(p, width - len), digits + '0' * ONES, len);
}

static inline u64 hex_digits(u32 value)
{
	u64 x = value >> 16 | (u64)(value & 0xffff) << 32;

	x = (x >> 8 | x << 16) & 0x00ff00ff00ff00ffULL;
	x = (x >> 4 | x << 8) & 0xf * ONES;
	return x + '0' * ONES + ((x + 6 * ONES) >> 4 & ONES) * ('a' - '0' - 10);
}

int fput_text(FILE *fp, const char *text, size_t len, int width)
{
	int padding = (size_t)abs(width) > len ? abs(width) - (int)len : 0;
	char *start = padding > MAX_WIDTH ? NULL : reserve(fp, len + 2 * MAX_WIDTH, NULL), *p;

	if (!start)
		return fprintf(fp, "%*s", width, text);

	p = mempcpy(put_spaces(start, width > 0 ? padding : 0), text, len);
	advance(fp, width < 0 ? put_spaces(p, padding) : p);
	return len + padding;
}

static inline int fput_decimal(FILE *fp, u32 value, int min_digits, int width)
{
	char spare[ROOM], *start = reserve(fp, ROOM, spare);
	char *end = put_decimal(start, value, min_digits, width);

	if (width < 0)
		end = put_spaces(end, -width - (end - start));
	return commit(fp, start, end, spare);
}

int fput_u64(FILE *fp, u64 value, int width)
{
	if (value >= DIGITS_LIMIT || abs(width) > MAX_WIDTH)
		return fprintf(fp, "%*llu", width, (unsigned long long)value);
	return fput_decimal(fp, value, 1, width);
}

int fput_int(FILE *fp, int value, int width)
{
	return value < 0 ? fprintf(fp, "%*d", width, value) : fput_u64(fp, value, width);
}

int fput_int0(FILE *fp, int value, int width)
{
	if (value < 0 || value >= DIGITS_LIMIT || width < 1 || width > DIGITS)
		return fprintf(fp, "%0*d", width, value);
	return fput_decimal(fp, value, width, 0);
}

int fput_hex(FILE *fp, u64 value, int width)
{
	int len = (67 - __builtin_clzll(value | 1)) / 4;
	char spare[ROOM], *start, *p;

	if (width < 0 || width > MAX_WIDTH)
		return fprintf(fp, "%*llx", width, (unsigned long long)value);

	start = reserve(fp, ROOM, spare);
	p = put_spaces(start, width - len);
	if (len > DIGITS)
		p = put_last(p, hex_digits(value >> 32), len - DIGITS);
	return commit(fp, start, put_last(p, hex_digits(value), min(len, DIGITS)), spare);
}

int fput_time(FILE *fp, u64 time, bool nanosecs)
{
	u64 seconds = time / NSEC_PER_SEC;
	u32 fraction = time % NSEC_PER_SEC;
	char spare[ROOM], *start = reserve(fp, ROOM, spare), *p = start;

	/* The time of day has ten digits. */
	if (seconds >= DIGITS_LIMIT)
		p = put_decimal(put_decimal(p, seconds / DIGITS_LIMIT, 1, 0),
				seconds % DIGITS_LIMIT, DIGITS, 0);
	else
		p = put_decimal(p, seconds, 1, 5);
	*p++ = '.';
	p = put_decimal(p, fraction / NSEC_PER_USEC, 6, 0);
	if (nanosecs)
		p = put_decimal(p, fraction % NSEC_PER_USEC, 3, 0);
	return commit(fp, start, p, spare);
}
