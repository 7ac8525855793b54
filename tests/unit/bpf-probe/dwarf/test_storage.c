// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

#define SEEDS		100
#define MAX_PIECES	5

/* The @len bytes at @bytes, as the target would load them. */
static uint64_t load(struct debug_file *f, const uint8_t *bytes, int len)
{
	return bpf_sim__get(&f->m.sim, bytes, len);
}

/* A union with a member "mLEN_OFFSET" for each integer that fits in @size bytes. */
static unsigned int every_integer(struct debug_file *f, int size)
{
	unsigned int type = PARENT(f, DW_TAG_union_type, SIZE(size));
	char name[32];

	for (int len = 1; len <= 8; len *= 2) {
		for (int offset = 0; offset + len <= size; offset++) {
			sprintf(name, "m%d_%d", len, offset);
			DIE(f, DW_TAG_member, NAME(name), TYPE(f->signed_type[len]),
			    OFFSET(offset));
		}
	}
	debug_file__end(f);
	return type;
}

/* An object's location, and the bytes that it must come to. */
struct object {
	struct op ops[3 * MAX_PIECES + 1];
	uint8_t bytes[8 * MAX_PIECES];
	bool missing[8 * MAX_PIECES];
	int nr_ops, size;
};

static void add_piece(struct debug_file *f, struct object *o)
{
	int len = 1 + machine__random(&f->m) % WORD_SIZE, kind = machine__random(&f->m) % 6;
	int reg = machine__random(&f->m) % 4;
	uint64_t value = machine__random(&f->m);

	if (kind == 0) {
		o->ops[o->nr_ops++] = (struct op){ DW_OP_reg0 + reg };
		value = REG(reg);
	} else if (kind == 1) {
		o->ops[o->nr_ops++] = (struct op){ DW_OP_breg0 + reg, 40 };
		value = MEMORY(REG(reg) + 40, len);
	} else if (kind == 2) {
		o->ops[o->nr_ops++] = (struct op){ DW_OP_breg0 + reg, -3 };
		value = REG(reg) - 3;
	} else if (kind == 3) {
		o->ops[o->nr_ops++] = (struct op){ DW_OP_consts, value };
	} else if (kind == 4) {
		o->ops[o->nr_ops++] = (struct op){ DW_OP_implicit_value, len, value };
	}
	if (kind == 2 || kind == 3)
		o->ops[o->nr_ops++] = (struct op){ DW_OP_stack_value };
	o->ops[o->nr_ops++] = (struct op){ DW_OP_piece, len };

	for (int i = 0; i < len; i++) {
		o->missing[o->size] = kind == 5;
		o->bytes[o->size++] = value >> 8 * (IS_BIG_ENDIAN ? len - 1 - i : i);
	}
}

static void check_pieces(struct __test_metadata *_metadata, struct debug_file *f)
{
	struct object o = {};
	char name[32];

	for (int count = 1 + machine__random(&f->m) % MAX_PIECES; count; count--)
		add_piece(f, &o);
	VARIABLE(f, "v", every_integer(f, o.size), EXPRESSION(DW_AT_location, o.ops));

	for (int len = 1; len <= 8; len *= 2) {
		for (int offset = 0; offset + len <= o.size; offset++) {
			uint64_t value = load(f, o.bytes + offset, len);

			sprintf(name, "v.m%d_%d", len, offset);
			if (memchr(o.missing + offset, true, len))
				EXPECT_REFUSAL(name, OPTIMISED_OUT);
			else
				EXPECT_VALUE(name, with_sign(value, 8 * len));
		}
	}
}

TEST(any_integer_in_random_pieces)
{
	for (int seed = 0; seed < NR_MACHINES * SEEDS; seed++) {
		struct debug_file f;

		debug_file__init(&f, elf_machines[seed % NR_MACHINES], seed, NULL);
		check_pieces(_metadata, &f);
		debug_file__exit(&f);
	}
}

TEST(pieces_that_do_not_cover_the_value)
{
	for_each_machine(NULL) {
		unsigned int type = every_integer(f, 16);

		VARIABLE(f, "short", type, LOCATION({ DW_OP_reg1 }, { DW_OP_piece, 2 }));
		VARIABLE(f, "wide", type, LOCATION({ DW_OP_reg1 }));
		VARIABLE(f, "mixed", type,
			 LOCATION({ DW_OP_regx, 70 }, { DW_OP_piece, 2 }, { DW_OP_reg1 },
				  { DW_OP_piece, 2 }));

		EXPECT_REFUSAL("short.m4_0", OPTIMISED_OUT);
		EXPECT_REFUSAL("wide.m2_7", "covers only a part of it");
		EXPECT_REFUSAL("mixed.m2_0", "vector register");
		EXPECT_VALUE("mixed.m2_2", (int16_t)REG(1));
	}
}

TEST(a_structure_in_one_register)
{
	for_each_machine(NULL) {
		VARIABLE(f, "v", every_integer(f, 4), LOCATION({ DW_OP_reg2 }));

		EXPECT_VALUE(IS_BIG_ENDIAN ? "v.m2_2" : "v.m2_0", (int16_t)REG(2));
		EXPECT_VALUE(IS_BIG_ENDIAN ? "v.m1_0" : "v.m1_3", (int8_t)(REG(2) >> 24));
	}
}

TEST(constants)
{
	static const uint8_t bytes[] = { 0x81, 2, 3, 0x84 };

	for_each_machine(NULL) {
		unsigned int type = every_integer(f, 8);

		VARIABLE(f, "negative", f->signed_type[8], CONSTANT(-0x100000002));
		VARIABLE(f, "byte", f->signed_type[4], { DW_AT_const_value, DW_FORM_data1, 200 });
		VARIABLE(f, "block", type, { DW_AT_const_value, DW_FORM_block, 4, bytes });
		VARIABLE(f, "text", type, { DW_AT_const_value, DW_FORM_string, 0, "abc" });
		VARIABLE(f, "implicit", f->signed_type[8],
			 LOCATION({ DW_OP_implicit_value, 8, -9 }));

		EXPECT_VALUE("negative", -0x100000002);
		EXPECT_VALUE("byte", 200);
		EXPECT_VALUE("block.m2_2", (int16_t)load(f, bytes + 2, 2));
		EXPECT_REFUSAL("block.m2_3", OPTIMISED_OUT);
		EXPECT_REFUSAL("text.m1_0", "cannot evaluate its constant value");
		EXPECT_VALUE("implicit", -9);
	}
}

TEST(a_pointer_that_is_optimised_out_can_be_followed)
{
	for_each_machine(NULL) {
		unsigned int type = every_integer(f, 4);
		unsigned int pointer = DIE(f, DW_TAG_pointer_type, TYPE(type));
		unsigned int target = VARIABLE(f, "target", every_integer(f, 6),
					       LOCATION({ DW_OP_reg1 }, { DW_OP_piece, 2 },
							{ DW_OP_reg2 }, { DW_OP_piece, 4 }));
		unsigned int gone = VARIABLE(f, "gone", type, {});

		VARIABLE(f, "p", pointer, LOCATION({ DW_OP_implicit_pointer, target, 2 }));
		VARIABLE(f, "q", pointer, LOCATION({ DW_OP_implicit_pointer, gone, 0 }));

		EXPECT_VALUE("p->m4_0", (int32_t)REG(2));
		EXPECT_REFUSAL("p[1].m1_0", "past the end of the variable");
		EXPECT_REFUSAL("p[-1].m1_0", "past the end of the variable");
		EXPECT_REFUSAL("p", OPTIMISED_OUT);
		EXPECT_REFUSAL("q->m1_0", OPTIMISED_OUT);
		EXPECT_REFUSAL("gone", OPTIMISED_OUT);
	}
}

TEST_HARNESS_MAIN
