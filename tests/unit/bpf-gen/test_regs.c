// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>

#include "kselftest_harness.h"
#include "bpf-gen/regs.h"

/* @list is "NAME OFFSET NAME OFFSET...". */
static void check_offsets(struct __test_metadata *_metadata, unsigned int machine, const char *list)
{
	char name[16];
	int offset, len;

	for (; sscanf(list, "%15s %d%n", name, &offset, &len) == 2; list += len)
		EXPECT_EQ(offset, regs_query_register_offset(machine, name)) TH_LOG("%s", name);
	EXPECT_STREQ("", list);
}

static void check_numbered(struct __test_metadata *_metadata, unsigned int machine, char letter,
			   int count, int first, int step)
{
	for (int i = 0; i < count; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%c%d", letter, i);
		EXPECT_EQ(first + step * i, regs_query_register_offset(machine, name));
		EXPECT_EQ(first + step * i,
			  pt_regs_table__by_dwarf(pt_regs_table__find(machine), i)->offset);
	}
}

TEST(offsets)
{
	check_offsets(_metadata, EM_X86_64, "r15 0 r14 8 r13 16 r12 24 bp 32 bx 40 r11 48 r10 56");
	check_offsets(_metadata, EM_X86_64, "r9 64 r8 72 ax 80 cx 88 dx 96 si 104 di 112 ip 128");
	check_offsets(_metadata, EM_X86_64, "flags 144 sp 152");
	check_offsets(_metadata, EM_386, "bp 32 bx 40 ax 80 cx 88 dx 96 si 104 di 112 sp 152");
	check_numbered(_metadata, EM_AARCH64, 'x', 31, 0, 8);
	check_offsets(_metadata, EM_AARCH64, "lr 240 sp 248 pc 256 pstate 264");
	check_numbered(_metadata, EM_ARM, 'r', 16, 0, 4);
	check_offsets(_metadata, EM_ARM, "fp 44 ip 48 sp 52 lr 56 pc 60 cpsr 64");
	check_numbered(_metadata, EM_S390, 'r', 16, 24, 8);
	check_offsets(_metadata, EM_S390, "pswm 8 pswa 16");
}

TEST(unknown_names_are_einval)
{
	EXPECT_EQ(-EINVAL, regs_query_register_offset(EM_X86_64, "%ax"));
	EXPECT_EQ(-EINVAL, regs_query_register_offset(EM_386, "r8"));
	EXPECT_EQ(-EINVAL, regs_query_register_offset(EM_AARCH64, "x31"));
	EXPECT_EQ(-EINVAL, regs_query_register_offset(EM_S390, ""));
	EXPECT_EQ(-EINVAL, regs_query_register_offset(EM_PPC64, "r3"));
}

TEST(x86_has_two_dwarf_numberings)
{
	static const char * const wide[] = { "ax", "dx", "cx", "bx", "si", "di", "bp", "sp" };
	static const char * const narrow[] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };
	const struct pt_regs_table *x86_64 = pt_regs_table__find(EM_X86_64);
	const struct pt_regs_table *task32 = pt_regs_table__find(EM_386);

	for (int i = 0; i < 8; i++) {
		EXPECT_STREQ(wide[i], pt_regs_table__by_dwarf(x86_64, i)->name);
		EXPECT_STREQ(narrow[i], pt_regs_table__by_dwarf(task32, i)->name);
	}
	EXPECT_EQ(NULL, pt_regs_table__by_dwarf(x86_64, -1));
}

TEST_HARNESS_MAIN
