// SPDX-License-Identifier: GPL-2.0
/*
 * Plays one op on the IBS model. It is tagged in a function with a large frame,
 * which has returned by the time that the interrupt lands.
 */
#include <fcntl.h>
#include <stdio.h>

static __attribute__((noipa)) void *returned(void)
{
	volatile char frame[512];
	void *here;

	frame[0] = 0;
	asm volatile("lea 0(%%rip), %0" : "=r" (here) : "r" (frame) : "memory");
	return here;
}

static __attribute__((noipa)) int interrupted(int fd)
{
	return dprintf(fd, "op op_rip=%p\n", returned()) < 0;
}

int main(void)
{
	return interrupted(open("/sys/kernel/debug/ibs_model/play", O_WRONLY)) ? 2 : 0;
}
