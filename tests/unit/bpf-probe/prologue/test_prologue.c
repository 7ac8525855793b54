// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>

#include "kselftest_harness.h"
#include "simulators/probed-task.h"

#define SEEDS 400

static void check_seed(struct __test_metadata *_metadata, unsigned int e_machine, int seed)
{
	struct prologue_expr args[PROLOGUE_MAX_ARGS];
	uint64_t expected[PROLOGUE_MAX_ARGS];
	int count, reads = 0, bytes = 0;
	bool array = seed & 1;
	struct machine m;

	machine__init(&m, e_machine, seed);
	m.body_stack = machine__random(&m) % 100;
	m.body_calls = seed & 2;
	count = machine__random(&m) % (1 + (array ? PROLOGUE_MAX_ARGS : PROLOGUE_MAX_REG_ARGS));
	for (int i = 0; i < count; i++) {
		struct location l;

		machine__random_location(&m, &l);
		args[i] = l.expr;
		expected[i] = l.value;
		reads += l.reads;
		bytes += l.bytes;
	}

	ASSERT_EQ(0, machine__run(&m, args, count, array));
	ASSERT_STREQ("", m.sim.error);
	ASSERT_EQ(0, m.err);
	ASSERT_EQ(bytes, m.bytes_read);
	for (int i = 0; i < count; i++) {
		ASSERT_EQ(expected[i], m.values[i])
			TH_LOG("seed %d, value %d", seed, i);
	}
	if (!reads)
		return;

	m.failing_read = 1 + machine__random(&m) % reads;
	ASSERT_EQ(0, machine__run(&m, args, count, array));
	ASSERT_STREQ("", m.sim.error);
	ASSERT_EQ(1, m.err);
	for (int i = 0; i < count; i++) {
		ASSERT_EQ(0, m.values[i])
			TH_LOG("seed %d, value %d", seed, i);
	}
}

static void check_machine(struct __test_metadata *_metadata, unsigned int e_machine)
{
	for (int seed = 0; seed < SEEDS; seed++)
		check_seed(_metadata, e_machine, seed);
}

TEST(random_locations_x86_64)
{
	check_machine(_metadata, EM_X86_64);
}

TEST(random_locations_i386)
{
	check_machine(_metadata, EM_386);
}

TEST(random_locations_arm64)
{
	check_machine(_metadata, EM_AARCH64);
}

TEST(random_locations_arm)
{
	check_machine(_metadata, EM_ARM);
}

TEST(random_locations_s390x)
{
	check_machine(_metadata, EM_S390);
}

TEST(limits)
{
	struct prologue_expr args[PROLOGUE_MAX_ARGS];
	struct machine m;

	machine__init(&m, EM_X86_64, 0);
	for (int i = 0; i < PROLOGUE_MAX_ARGS; i++)
		prologue_expr__const(&args[i], i);
	EXPECT_EQ(-E2BIG, machine__run(&m, args, 4, false));
	EXPECT_EQ(-E2BIG, machine__run(&m, args, 13, true));

	m.body_stack = 512 - 12 * 8;
	EXPECT_EQ(0, machine__run(&m, args, 12, true));
	EXPECT_EQ(11, m.values[11]);
	m.body_stack++;
	EXPECT_EQ(-ENOSPC, machine__run(&m, args, 12, true));

	for (int i = 0; i < PROLOGUE_MAX_OPS; i++)
		prologue_expr__load(args, 8, false);
	EXPECT_EQ(-E2BIG, machine__run(&m, args, 1, false));
}

TEST(stack_use_of_a_program)
{
	struct bpf_emit e = {};
	int subprogram = bpf_emit__label(&e);

	bpf_emit__stx(&e, 8, BPF_REG_10, -16, BPF_REG_1);
	bpf_emit__mov_reg(&e, BPF_REG_1, BPF_REG_10);
	bpf_emit__alu_imm(&e, BPF_ADD, BPF_REG_1, -72);
	bpf_emit__call_label(&e, subprogram);
	/* r1 no longer points at the stack. */
	bpf_emit__alu_imm(&e, BPF_ADD, BPF_REG_1, -100);
	bpf_emit__exit(&e);
	bpf_emit__bind(&e, subprogram);
	bpf_emit__st_imm(&e, 8, BPF_REG_10, -200, 0);
	bpf_emit__exit(&e);
	ASSERT_EQ(0, bpf_emit__finish(&e));

	EXPECT_EQ(72, prologue__body_stack(e.insns, e.len));
	EXPECT_TRUE(prologue__body_has_subprogs(e.insns, e.len));
	EXPECT_FALSE(prologue__body_has_subprogs(e.insns, 3));
	bpf_emit__release(&e);
}

TEST_HARNESS_MAIN
