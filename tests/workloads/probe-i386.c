// SPDX-License-Identifier: GPL-2.0
/*
 * A 32-bit x86 task to put uprobes on. It needs no C library.
 */
struct node {
	struct node *next;
	int value;
};

int counter;

__attribute__((noipa)) int on_stack(int n, long long wide, struct node *node)
{
	return n;
}

__attribute__((noipa, regparm(3))) long long in_pair(long long wide)
{
	asm volatile("nop" : : "A"(wide));
	return wide;
}

void _start(void)
{
	struct node last = { 0, -42 }, first = { &last, 1 };

	counter = -7;
	on_stack(-5, -0x100000002, &first);
	on_stack(5, 2, &last);
	in_pair(-0x300000004);
	in_pair(4);
	asm volatile("int $0x80" : : "a"(1), "b"(0));
}
