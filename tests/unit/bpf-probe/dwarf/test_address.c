// SPDX-License-Identifier: GPL-2.0
#include "bpf-probe/dwarf/address.h"
#include "bpf-probe/dwarf/elf-file.h"
#include "checks.h"

#define RUNNING_STEXT	0xffffffff9a000000
#define RUNNING_OTHER	0xffffffffc0000040
#define RUNNING_DATA	0xffffffffc0123000

static bool running_symbol(struct scope *scope, const char *name, uint64_t *address)
{
	*address = strcmp(name, "_stext") ? RUNNING_OTHER : RUNNING_STEXT;
	return strcmp(name, "nothing") || scope__fail(scope, "not in kallsyms");
}

static bool running_section(struct scope *scope, const char *name, uint64_t *address)
{
	*address = RUNNING_DATA;
	return !strcmp(name, ".data") || scope__fail(scope, "not in sysfs: %s", name);
}

static void in_kernel(struct debug_file *f, int e_type)
{
	static const struct kernel_addresses kernel = { running_symbol, running_section };

	f->e_type = e_type;
	f->scope.target.uprobe = false;
	f->scope.kernel = &kernel;
	f->scope.module = e_type == ET_REL ? "module" : NULL;
}

static void global(struct debug_file *f, const char *name, uint64_t address)
{
	VARIABLE(f, name, WORD_TYPE, FLAG(DW_AT_external), LOCATION({ DW_OP_addr, address }));
}

static void declared(struct debug_file *f, const char *name)
{
	VARIABLE(f, name, WORD_TYPE, FLAG(DW_AT_external), FLAG(DW_AT_declaration));
}

static int symbol(struct debug_file *f, const char *name, uint64_t address)
{
	return debug_file__symbol(f, name, STB_GLOBAL, STT_OBJECT, SECTION_DATA, address);
}

/* The word at a link-time address of the process. */
static uint64_t word_at(struct debug_file *f, uint64_t address)
{
	return MEMORY(f->m.probe_addr - SITE_PC + address, WORD_SIZE);
}

TEST(a_global_keeps_its_distance_from_a_uprobe)
{
	for_each_machine(NULL) {
		global(f, "after", 0x8000);
		global(f, "before", 0x10);
		global(f, "zero", 0);
		global(f, "minus_one", -1);

		EXPECT_VALUE("after", word_at(f, 0x8000));
		EXPECT_VALUE("before", word_at(f, 0x10));
		EXPECT_REFUSAL("zero", OPTIMISED_OUT);
		EXPECT_REFUSAL("minus_one", OPTIMISED_OUT);

		f->scope.target.retprobe = true;
		f->m.probe_addr = 0x55550000;
		EXPECT_VALUE("after", word_at(f, 0x8000));
	}
}

TEST(a_declared_variable_is_found_by_its_symbol)
{
	for_each_machine(NULL) {
		symbol(f, "plain", 0x8000);
		symbol(f, "_ZN1n1vE", 0x8010);
		debug_file__symbol(f, "local", STB_LOCAL, STT_OBJECT, SECTION_DATA, 0x8020);
		debug_file__symbol(f, "thread", STB_GLOBAL, STT_TLS, SECTION_DATA, 8);
		debug_file__symbol(f, "undefined", STB_GLOBAL, STT_OBJECT, SHN_UNDEF, 0);
		declared(f, "plain");
		declared(f, "local");
		declared(f, "thread");
		declared(f, "undefined");
		VARIABLE(f, "v", WORD_TYPE, FLAG(DW_AT_external),
			 { DW_AT_linkage_name, DW_FORM_string, 0, "_ZN1n1vE" });

		EXPECT_VALUE("plain", word_at(f, 0x8000));
		EXPECT_VALUE("v", word_at(f, 0x8010));
		EXPECT_VALUE("local", word_at(f, 0x8020));
		EXPECT_REFUSAL("thread", "'thread' is thread-local, or not defined in this file");
		EXPECT_REFUSAL("undefined", "not defined in this file");
	}
}

TEST(the_dynamic_linker_overrides_the_debug_information)
{
	static const int glob_dat[] = {
		[EM_X86_64] = R_X86_64_GLOB_DAT, [EM_386] = R_386_GLOB_DAT,
		[EM_AARCH64] = R_AARCH64_GLOB_DAT, [EM_ARM] = R_ARM_GLOB_DAT,
		[EM_S390] = R_390_GLOB_DAT,
	};

	for_each_machine(NULL) {
		debug_file__relocation(f, 0x7000, symbol(f, "other", 0x8000), 1);
		debug_file__relocation(f, 0x7008, symbol(f, "moved", 0x8008),
				       glob_dat[f->e_machine]);
		global(f, "other", 0x8000);
		global(f, "moved", 0x8008);

		EXPECT_VALUE("other", word_at(f, 0x8000));
		EXPECT_VALUE("moved", MEMORY(word_at(f, 0x7008), WORD_SIZE));
	}
}

TEST(file_offsets)
{
	for_each_machine(NULL) {
		Elf *elf = debug_file__scope(f)->elf;

		EXPECT_EQ(0x40, elf__file_offset(elf, LOAD_ADDRESS + 0x40));
		EXPECT_EQ(LOAD_ADDRESS + 0x40, elf__address(elf, 0x40));
		EXPECT_EQ(0x8000, elf__file_offset(elf, 0x8000));
	}
}

TEST(the_kernel_moves_with_stext)
{
	for_machine(EM_X86_64, NULL) {
		in_kernel(f, ET_EXEC);
		symbol(f, "_stext", 0x1000);
		symbol(f, "__per_cpu_start", 0x9000);
		symbol(f, "__per_cpu_end", 0x9100);
		global(f, "v", 0x9100);
		global(f, "per_cpu", 0x9000);
		declared(f, "in_a_module");
		declared(f, "nothing");

		EXPECT_VALUE("v", MEMORY(RUNNING_STEXT + 0x8100, 8));
		EXPECT_VALUE("in_a_module", MEMORY(RUNNING_OTHER, 8));
		EXPECT_REFUSAL("per_cpu", "cannot find a per-CPU variable");
		EXPECT_REFUSAL("nothing", "not in kallsyms");
	}
	for_machine(EM_X86_64, NULL) {
		in_kernel(f, ET_EXEC);
		global(f, "v", 0x8000);
		EXPECT_REFUSAL("v", "vmlinux has no symbol table");
	}
}

TEST(a_module_moves_by_sections)
{
	for_machine(EM_X86_64, NULL) {
		in_kernel(f, ET_REL);
		symbol(f, "v", 4);
		debug_file__symbol(f, "per_cpu", STB_GLOBAL, STT_OBJECT, SECTION_PER_CPU, 4);
		declared(f, "v");
		declared(f, "per_cpu");
		global(f, "outside", 0x7000000);

		EXPECT_VALUE("v", MEMORY(RUNNING_DATA + 4, 8));
		EXPECT_REFUSAL("per_cpu", "not in sysfs: .data..percpu");
		EXPECT_REFUSAL("outside", OPTIMISED_OUT);
	}
}

TEST(a_symbol_needs_no_debug_information)
{
	for_machine(EM_X86_64, NULL) {
		struct scope bare = { .target = f->scope.target, .pc = SITE_PC };

		symbol(f, "v", 0x8000);
		bare.elf = debug_file__scope(f)->elf;
		ASSERT_TRUE(scope__symbol(&bare, "v", &f->expr));
		ASSERT_STREQ("", debug_file__run(f));
		EXPECT_EQ(f->m.probe_addr - SITE_PC + 0x8000, f->value);
	}
}

TEST_HARNESS_MAIN
