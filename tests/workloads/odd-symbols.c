// SPDX-License-Identifier: GPL-2.0
/* Symbols whose extents depend on others, or that overlap. It is only mapped, never run. */
#define FUNCTION(name, size) \
	".globl " #name "\n.type " #name ", %function\n.size " #name ", " #size "\n" #name ":\n"
#define CODE(size)	".skip " #size "\n"

asm(".text\n.balign 64\n"
	FUNCTION(sizeless, 0) CODE(24)
	FUNCTION(after_sizeless, 8) CODE(16)
	FUNCTION(short_alias, 4) FUNCTION(longer_alias_name, 20) CODE(24)
	FUNCTION(outer, 100) CODE(10)
	FUNCTION(inner_one, 6) CODE(30)
	FUNCTION(inner_two, 70) CODE(80)
	FUNCTION(sized, 8) FUNCTION(sizeless_alias_name, 0) CODE(40)
	FUNCTION(last, 8) CODE(8));

int main(void)
{
	return 0;
}
