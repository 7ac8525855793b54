// SPDX-License-Identifier: GPL-2.0
/*
 * deep-replay DEPTH FILE [REGISTERS]
 *
 * Writes ops in play() to the IBS model's FILE, with DEPTH frames on the stack.
 * Without further REGISTERS, they neither load nor store.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define OPS 500

static char op[256];
static long length;

__attribute__((noinline)) static long play(int fd, int depth)
{
	volatile long written;
	long result;

	if (depth > 1) {
		written = play(fd, depth - 1);
		return written;
	}

	/* libc's write() has no frame pointer, and would hide the frames above it. */
	asm volatile("syscall" : "=a"(result)
		     : "a"(SYS_write), "D"(fd), "S"(op), "d"(length)
		     : "rcx", "r11", "memory");
	return result;
}

int main(int argc, char **argv)
{
	int fd = open(argv[2], O_WRONLY);

	length = snprintf(op, sizeof(op), "op op_rip=%p %s\n", play, argc > 3 ? argv[3] : "");
	for (int i = 0; i < OPS; i++) {
		if (play(fd, atoi(argv[1])) < 0)
			errx(1, "cannot write to %s", argv[2]);
	}
	return 0;
}
