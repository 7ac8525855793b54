// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

/* x86-64's DWARF numbers */
#define BP 6
#define SP 7

#define NO_FRAME	"perf cannot find the frame there"
#define TO_BODY		(DW_CFA_advance_loc + BODY_PC - ENTRY_PC)

static const uint8_t with_frame_pointer[] = {
	DW_CFA_def_cfa, SP, 8, TO_BODY, DW_CFA_def_cfa, BP, 16,
};

static const uint8_t without_frame_pointer[] = {
	DW_CFA_def_cfa, SP, 8, TO_BODY, DW_CFA_def_cfa_offset, 48,
};

static void on_stack(struct debug_file *f, const char *name, int offset)
{
	VARIABLE(f, name, WORD_TYPE, LOCATION({ DW_OP_fbreg, offset }));
}

TEST(the_cfa_as_frame_base)
{
	static const uint8_t insns[] = { DW_CFA_def_cfa, 1, 8, TO_BODY, DW_CFA_def_cfa, 2, 96 };

	for_each_machine(OPS({ DW_OP_call_frame_cfa })) {
		debug_file__frame(f, insns, sizeof(insns));
		on_stack(f, "v", 24);

		EXPECT_VALUE("v", MEMORY(REG(2) + 96 + 24, WORD_SIZE));
		f->scope.pc = BODY_PC - 1;
		EXPECT_VALUE("v", MEMORY(REG(1) + 8 + 24, WORD_SIZE));
		f->scope.pc = END_PC;
		EXPECT_REFUSAL("v", NO_FRAME);
	}
}

TEST(a_realigned_stack)
{
	static const uint8_t insns[] = {
		DW_CFA_def_cfa_expression, 3, DW_OP_breg3, -8 & 127, DW_OP_deref,
	};

	for_each_machine(OPS({ DW_OP_call_frame_cfa })) {
		debug_file__frame(f, insns, sizeof(insns));
		on_stack(f, "v", 4);
		EXPECT_VALUE("v", MEMORY(MEMORY(REG(3) - 8, WORD_SIZE) + 4, WORD_SIZE));
	}
}

TEST(a_register_and_an_offset_as_frame_base)
{
	for_each_machine(OPS({ DW_OP_breg3, 32 })) {
		on_stack(f, "v", -4);
		EXPECT_VALUE("v", MEMORY(REG(3) + 28, WORD_SIZE));
	}
}

/* In each, the first argument on the stack is at the CFA, just above the return address. */
TEST(clangs_frame_base_means_the_built_frame)
{
	for_machine(EM_X86_64, OPS({ DW_OP_reg0 + BP })) {
		debug_file__frame(f, with_frame_pointer, sizeof(with_frame_pointer));
		on_stack(f, "v", 16);
		VARIABLE(f, "by_register", WORD_TYPE, LOCATION({ DW_OP_breg0 + BP, 16 }));
		VARIABLE(f, "by_another", WORD_TYPE, LOCATION({ DW_OP_breg3, 16 }));

		EXPECT_VALUE("v", MEMORY(REG(BP) + 16, 8));
		f->scope.pc = ENTRY_PC;
		EXPECT_VALUE("v", MEMORY(REG(SP) + 8, 8));
		EXPECT_VALUE("by_register", MEMORY(REG(SP) + 8, 8));
		EXPECT_VALUE("by_another", MEMORY(REG(3) + 16, 8));
	}
	for_machine(EM_X86_64, OPS({ DW_OP_reg0 + SP })) {
		debug_file__frame(f, without_frame_pointer, sizeof(without_frame_pointer));
		on_stack(f, "v", 48);

		EXPECT_VALUE("v", MEMORY(REG(SP) + 48, 8));
		f->scope.pc = ENTRY_PC;
		EXPECT_VALUE("v", MEMORY(REG(SP) + 8, 8));
	}
}

TEST(a_frame_that_is_not_built_yet)
{
	for_machine(EM_X86_64, OPS({ DW_OP_call_frame_cfa })) {
		debug_file__frame(f, with_frame_pointer, sizeof(with_frame_pointer));
		on_stack(f, "v", -24);

		EXPECT_VALUE("v", MEMORY(REG(BP) - 8, 8));
		f->scope.pc = ENTRY_PC;
		EXPECT_REFUSAL("v", "at the function's first instruction it is not there yet");
	}
	for_machine(EM_X86_64, OPS({ DW_OP_reg0 + SP })) {
		debug_file__frame(f, with_frame_pointer, sizeof(with_frame_pointer));
		on_stack(f, "v", 8);
		f->scope.pc = ENTRY_PC;
		EXPECT_REFUSAL("v", "the frame is not built yet");
	}
}

TEST(a_frame_that_cannot_be_found)
{
	static const uint8_t computed[] = { DW_CFA_def_cfa_expression, 2, DW_OP_lit1, DW_OP_neg };
	const struct op *bases[] = {
		NULL, OPS({ DW_OP_call_frame_cfa }), OPS({ DW_OP_fbreg, 0 }),
		OPS({ DW_OP_breg3, 0 }, { DW_OP_deref }),
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(bases); i++) {
		for_machine(EM_X86_64, bases[i / 2]) {
			if (i % 2)
				debug_file__frame(f, computed, sizeof(computed));
			on_stack(f, "v", 0);
			EXPECT_REFUSAL("v", NO_FRAME);
		}
	}
}

TEST_HARNESS_MAIN
