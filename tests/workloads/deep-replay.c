// SPDX-License-Identifier: GPL-2.0
/*
 * deep-replay DEPTH FILE
 *
 * Writes ops that neither load nor store to the IBS model's FILE, with DEPTH
 * frames on the stack.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define OPS 500

__attribute__((noinline)) static long play(int fd, int depth)
{
	static const char op[] = "op op_rip=0x401000\n";
	volatile long written;
	long result;

	if (depth > 1) {
		written = play(fd, depth - 1);
		return written;
	}

	/* libc's write() has no frame pointer, and would hide the frames above it. */
	asm volatile("syscall" : "=a"(result)
		     : "a"(SYS_write), "D"(fd), "S"(op), "d"(sizeof(op) - 1)
		     : "rcx", "r11", "memory");
	return result;
}

int main(int argc, char **argv)
{
	int fd = open(argv[2], O_WRONLY);

	for (int i = 0; i < OPS; i++) {
		if (play(fd, atoi(argv[1])) < 0)
			errx(1, "cannot write to %s", argv[2]);
	}
	return 0;
}
