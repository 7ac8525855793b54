// SPDX-License-Identifier: GPL-2.0
/*
 * Calls a function that returns within a few instructions, until the IBS model
 * has raised 1000 op samples.
 */
#include <stdio.h>

void brief(void);

asm(".globl brief\n.type brief, @function\nbrief:\n"
	"	.cfi_startproc\n"
	"	sub $600, %rsp\n"
	"	.cfi_adjust_cfa_offset 600\n"
	"	jmp 1f\n"
	"1:	mov %rax, (%rsp)\n"
	"	add $600, %rsp\n"
	"	.cfi_adjust_cfa_offset -600\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size brief, . - brief");

static __attribute__((noinline)) void caller(void)
{
	for (int i = 0; i < 20000; i++)
		brief();
}

static long samples_so_far(void)
{
	FILE *file = fopen("/sys/kernel/debug/ibs_model/op/raised", "r");
	long count;

	if (!file || fscanf(file, "%ld", &count) != 1)
		return -1;
	fclose(file);
	return count;
}

int main(void)
{
	long start = samples_so_far();

	while (start >= 0 && samples_so_far() < start + 1000)
		caller();
	return start < 0;
}
