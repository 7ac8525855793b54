// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "kselftest_harness.h"
#include "bpf-gen/emit.h"
#include "simulators/bpf-sim.h"

static const int jumps[] = { BPF_JEQ, BPF_JNE, BPF_JGT, BPF_JGE, BPF_JLT, BPF_JLE, BPF_JSET };

static bool taken(int op, uint64_t a, uint64_t b)
{
	return (op == BPF_JEQ && a == b) || (op == BPF_JNE && a != b) ||
	       (op == BPF_JGT && a > b) || (op == BPF_JGE && a >= b) ||
	       (op == BPF_JLT && a < b) || (op == BPF_JLE && a <= b) ||
	       (op == BPF_JSET && (a & b));
}

TEST(constants_keep_their_value)
{
	static const uint64_t values[] = {
		0, INT32_MAX, 1ULL << 31, UINT32_MAX, 1ULL << 32, -1ULL, -(1ULL << 31),
		-(1ULL << 31) - 1,
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		struct bpf_emit e = {};
		struct bpf_sim sim = {};

		bpf_emit__mov_imm(&e, BPF_REG_0, values[i]);
		bpf_emit__exit(&e);
		ASSERT_EQ(0, bpf_emit__finish(&e));
		EXPECT_EQ(values[i], bpf_sim__run(&sim, e.insns, e.len, 0));
		bpf_emit__release(&e);
	}
}

TEST(the_first_error_is_kept)
{
	struct bpf_emit e = {};

	bpf_emit__ldx(&e, 8, BPF_REG_0, BPF_REG_1, 40000);
	bpf_emit__ldx(&e, 3, BPF_REG_0, BPF_REG_1, 0);
	bpf_emit__goto(&e, bpf_emit__label(&e));
	EXPECT_EQ(-ERANGE, bpf_emit__finish(&e));
	bpf_emit__release(&e);

	bpf_emit__goto(&e, bpf_emit__label(&e));
	EXPECT_EQ(-EINVAL, bpf_emit__finish(&e));
	bpf_emit__release(&e);

	for (int i = 0; i <= BPF_EMIT_MAX_INSNS; i++)
		bpf_emit__exit(&e);
	EXPECT_EQ(-E2BIG, bpf_emit__finish(&e));
	bpf_emit__release(&e);
}

TEST(dead_code_and_needless_jumps_go)
{
	struct bpf_emit e = {};
	int yes = bpf_emit__label(&e), no = bpf_emit__label(&e);

	bpf_emit__jmp_imm(&e, BPF_JEQ, BPF_REG_1, 7, yes);
	bpf_emit__goto(&e, no);
	bpf_emit__mov_imm(&e, BPF_REG_0, 9);
	bpf_emit__bind(&e, yes);
	bpf_emit__mov_imm(&e, BPF_REG_0, 1);
	bpf_emit__goto(&e, no);
	bpf_emit__bind(&e, no);
	ASSERT_EQ(0, bpf_emit__finish(&e));
	ASSERT_EQ(2, e.len);
	EXPECT_EQ(BPF_JMP | BPF_JNE | BPF_K, e.insns[0].code);
	EXPECT_EQ(1, e.insns[0].off);
	EXPECT_EQ(2, bpf_emit__position(&e, no));
	bpf_emit__release(&e);
}

#define BLOCKS 40

/* A block adds to r0 and may then jump ahead, on a condition or without one. */
struct block {
	int adds, op, value, if_true, otherwise;
};

static void emit_blocks(struct bpf_emit *e, const struct block *blocks)
{
	for (int i = 0; i <= BLOCKS; i++)
		bpf_emit__label(e);

	bpf_emit__mov_imm(e, BPF_REG_0, 0);
	for (int i = 0; i < BLOCKS; i++) {
		bpf_emit__bind(e, i);
		for (int n = 0; n < blocks[i].adds; n++)
			bpf_emit__alu_imm(e, BPF_ADD, BPF_REG_0, i + 1);
		if (blocks[i].op)
			bpf_emit__jmp_imm(e, blocks[i].op, BPF_REG_1, blocks[i].value,
					  blocks[i].if_true);
		bpf_emit__goto(e, blocks[i].otherwise);
	}
	bpf_emit__bind(e, BLOCKS);
	bpf_emit__exit(e);
}

static int ahead(int i)
{
	int room = BLOCKS - i;

	return i + 1 + random() % (random() % 4 && room > 2 ? 2 : room);
}

TEST(layout_keeps_the_meaning_of_near_and_far_jumps)
{
	int longest = 0;

	srandom(1);
	for (int round = 0; round < 400; round++) {
		struct block blocks[BLOCKS];
		struct bpf_emit e = {};
		struct bpf_sim sim = {};

		for (int i = 0; i < BLOCKS; i++) {
			blocks[i].adds = round < 8 ? random() % 6000 : random() % 2;
			blocks[i].op = random() % 4 ? jumps[random() % ARRAY_SIZE(jumps)] : 0;
			blocks[i].value = random() % 8;
			blocks[i].if_true = ahead(i);
			blocks[i].otherwise = ahead(i);
		}
		emit_blocks(&e, blocks);
		ASSERT_EQ(0, bpf_emit__finish(&e));
		longest = e.len > longest ? e.len : longest;

		for (uint64_t arg = 0; arg < 8; arg++) {
			uint64_t sum = 0;

			for (int i = 0; i < BLOCKS;) {
				const struct block *b = &blocks[i];

				sum += b->adds * (i + 1);
				i = taken(b->op, arg, b->value) ? b->if_true : b->otherwise;
			}
			ASSERT_EQ(sum, bpf_sim__run(&sim, e.insns, e.len, arg));
			ASSERT_STREQ("", sim.error);
		}
		bpf_emit__release(&e);
	}
	EXPECT_GT(longest, 1 << 16);
}

TEST(the_simulator_refuses_what_was_never_written)
{
	struct bpf_emit e = {};
	struct bpf_sim sim = {};

	bpf_emit__st_imm(&e, 4, BPF_REG_10, -8, 1);
	bpf_emit__ldx(&e, 8, BPF_REG_0, BPF_REG_10, -8);
	bpf_emit__exit(&e);
	ASSERT_EQ(0, bpf_emit__finish(&e));
	bpf_sim__run(&sim, e.insns, e.len, 0);
	EXPECT_STREQ("insn 1: read of unwritten stack at fp-8", sim.error);
	bpf_sim__run(&sim, e.insns + 2, 1, 0);
	EXPECT_STREQ("insn 0: read of unwritten r0", sim.error);
	bpf_emit__release(&e);
}

TEST_HARNESS_MAIN
