// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

static unsigned int pointer_to(struct debug_file *f, unsigned int type)
{
	return DIE(f, DW_TAG_pointer_type, TYPE(type));
}

static unsigned int array_of(struct debug_file *f, unsigned int type, int count)
{
	unsigned int array = PARENT(f, DW_TAG_array_type, TYPE(type));

	DIE(f, DW_TAG_subrange_type, NUMBER(DW_AT_count, count));
	debug_file__end(f);
	return array;
}

/*
 * The pointer "p" in register 1, and the structure "s" at the address in register 2:
 *
 *	struct outer {
 *		char name[8];
 *		const struct inner { short pad; int value; } *in;	// at 8
 *		union { struct { short low, high; }; };			// at 16
 *		int grid[2][3][4];					// at 20
 *		enum : int mood;					// at 120
 *		char *text;						// at 128
 *	};
 */
static void declare(struct debug_file *f)
{
	unsigned int s16 = f->signed_type[2], s32 = f->signed_type[4];
	unsigned int inner, halves, unnamed, grid, outer;

	inner = PARENT(f, DW_TAG_structure_type, SIZE(8));
	MEMBER(f, "pad", s16, OFFSET(0));
	MEMBER(f, "value", s32,
	       EXPRESSION(DW_AT_data_member_location, OPS({ DW_OP_plus_uconst, 4 })));
	debug_file__end(f);
	inner = DIE(f, DW_TAG_typedef, TYPE(DIE(f, DW_TAG_const_type, TYPE(inner))));

	halves = PARENT(f, DW_TAG_structure_type, SIZE(4));
	MEMBER(f, "low", s16, OFFSET(0));
	MEMBER(f, "high", s16, OFFSET(2));
	debug_file__end(f);
	unnamed = PARENT(f, DW_TAG_union_type, SIZE(4));
	DIE(f, DW_TAG_member, TYPE(halves));
	debug_file__end(f);

	grid = PARENT(f, DW_TAG_array_type, TYPE(s32));
	DIE(f, DW_TAG_subrange_type, NUMBER(DW_AT_count, 2));
	DIE(f, DW_TAG_subrange_type, NUMBER(DW_AT_upper_bound, 2));
	DIE(f, DW_TAG_subrange_type, NUMBER(DW_AT_count, 4));
	debug_file__end(f);

	outer = PARENT(f, DW_TAG_structure_type, SIZE(136));
	MEMBER(f, "name", array_of(f, f->signed_type[1], 8), OFFSET(0));
	MEMBER(f, "in", pointer_to(f, inner), OFFSET(8));
	DIE(f, DW_TAG_member, TYPE(unnamed), OFFSET(16));
	MEMBER(f, "grid", grid, OFFSET(20));
	MEMBER(f, "mood", DIE(f, DW_TAG_enumeration_type, TYPE(s32), SIZE(4)), OFFSET(120));
	MEMBER(f, "text", pointer_to(f, f->signed_type[1]), OFFSET(128));
	debug_file__end(f);

	VARIABLE(f, "p", pointer_to(f, outer), LOCATION({ DW_OP_reg1 }));
	VARIABLE(f, "s", outer, LOCATION({ DW_OP_breg2, 0 }));
}

TEST(members_and_elements)
{
	for_each_machine(NULL) {
		uint64_t p = REG(1), in = MEMORY(p + 8, WORD_SIZE);

		declare(f);
		EXPECT_VALUE("p", p);
		EXPECT_EQ(FETCH_HEX, f->style);
		EXPECT_VALUE("p->in->value", (int32_t)MEMORY(in + 4, 4));
		EXPECT_EQ(FETCH_SIGNED, f->style);
		EXPECT_EQ(WORD_SIZE + 4, f->m.bytes_read);
		EXPECT_VALUE("p->in[-3].pad", (int16_t)MEMORY(in - 24, 2));
		EXPECT_VALUE("p[2].high", (int16_t)MEMORY(p + 2 * 136 + 18, 2));
		EXPECT_VALUE("s.low", (int16_t)MEMORY(REG(2) + 16, 2));
		EXPECT_VALUE("p->grid[1][2][3]", (int32_t)MEMORY(p + 20 + 4 * 23, 4));
		EXPECT_VALUE("p->mood", (int32_t)MEMORY(p + 120, 4));
		EXPECT_EQ(FETCH_SIGNED, f->style);
	}
}

TEST(arrays_and_strings_are_passed_as_addresses)
{
	for_machine(EM_AARCH64, NULL) {
		declare(f);
		EXPECT_VALUE("p->name", REG(1));
		EXPECT_EQ(FETCH_STRING, f->style);
		EXPECT_VALUE("p->grid[1]", REG(1) + 20 + 48);
		EXPECT_EQ(FETCH_HEX, f->style);
		EXPECT_VALUE("p->text:ustring", MEMORY(REG(1) + 128, 8));
		EXPECT_EQ(FETCH_USTRING, f->style);
	}
}

TEST(casts_convert_as_in_c)
{
	for_each_machine(NULL) {
		int32_t mood = MEMORY(REG(1) + 120, 4);

		declare(f);
		VARIABLE(f, "n", f->signed_type[2], CONSTANT(-2));
		VARIABLE(f, "u", f->unsigned_type[2], CONSTANT(0xfffe));

		EXPECT_VALUE("n:u32", 0xfffffffe);
		EXPECT_VALUE("n:u8", 0xfe);
		EXPECT_VALUE("n:u", 0xfffe);
		EXPECT_VALUE("u:s", -2);
		EXPECT_VALUE("u:s64", 0xfffe);
		EXPECT_VALUE("n:b4@14/32", 15);
		EXPECT_VALUE("u:b4@14/32", 3);
		EXPECT_VALUE("p->mood:s64", mood);
		EXPECT_VALUE("p->mood:s8", (int8_t)mood);
		EXPECT_EQ(1, f->m.bytes_read);
		/* Of a buffer, a cast takes that many bytes. */
		EXPECT_VALUE("p->name[1]:u32", MEMORY(REG(1) + 1, 4));
		EXPECT_VALUE("p->name:u16", MEMORY(REG(1), 2));
		EXPECT_VALUE("s:x32", MEMORY(REG(2), 4));
	}
}

TEST(a_kprobe_reads_user_memory_only_behind_a_pointer_marked_so)
{
	for_machine(EM_S390, NULL) {
		uint64_t in;

		f->scope.target.uprobe = false;
		declare(f);
		in = machine__memory(&f->m, REG(2) + 8, 8, false);
		EXPECT_VALUE("s.in->pad", (int16_t)machine__memory(&f->m, in, 2, false));
		EXPECT_VALUE("s.in->pad@user", (int16_t)machine__memory(&f->m, in, 2, true));
	}
}

/* Collect the field bit by bit. A big-endian target numbers the bits of a byte from the top. */
static uint64_t bitfield(struct debug_file *f, uint64_t address, int first, int bits)
{
	uint64_t value = 0;

	for (int i = 0; i < bits; i++) {
		int bit = first + (IS_BIG_ENDIAN ? i : bits - 1 - i);
		int shift = IS_BIG_ENDIAN ? 7 - bit % 8 : bit % 8;

		value = value << 1 | (MEMORY(address + bit / 8, 1) >> shift & 1);
	}
	return value;
}

static void check_bitfield(struct __test_metadata *_metadata, struct debug_file *f, int first,
			   int bits)
{
	/* DWARF 4 counts from the top of a unit, here of 8 bytes at offset 1. */
	int from_top = IS_BIG_ENDIAN ? first - 8 : 64 - (first - 8) - bits;
	unsigned int type = PARENT(f, DW_TAG_structure_type, SIZE(16));
	uint64_t value = bitfield(f, REG(1), first, bits);

	MEMBER(f, "new", f->signed_type[8], NUMBER(DW_AT_bit_size, bits),
	       NUMBER(DW_AT_data_bit_offset, first));
	MEMBER(f, "old", f->unsigned_type[8], NUMBER(DW_AT_bit_size, bits), OFFSET(1),
	       { DW_AT_bit_offset, DW_FORM_sdata, from_top });
	debug_file__end(f);
	VARIABLE(f, "v", type, LOCATION({ DW_OP_breg1, 0 }));

	EXPECT_VALUE("v.new", with_sign(value, bits));
	ASSERT_EQ((first + bits - 1) / 8 - first / 8 + 1, f->m.bytes_read);
	EXPECT_VALUE("v.old", value);
	EXPECT_VALUE("v.new:u16", (uint16_t)with_sign(value, bits));
}

TEST(bitfields_of_every_width_and_position)
{
	static const unsigned int machines[] = { EM_X86_64, EM_ARM, EM_S390 };

	for (int first = 5; first < 14; first++) {
		for (int bits = 1; bits <= 64; bits++) {
			for_machines(machines, 3, NULL)
				check_bitfield(_metadata, f, first, bits);
		}
	}
}

TEST(classes_and_references)
{
	for_each_machine(NULL) {
		unsigned int base, shared, class;

		base = PARENT(f, DW_TAG_class_type, SIZE(8));
		MEMBER(f, "inherited", f->unsigned_type[2], OFFSET(6));
		MEMBER(f, "static", f->unsigned_type[2], FLAG(DW_AT_declaration));
		debug_file__end(f);
		shared = PARENT(f, DW_TAG_class_type, SIZE(8));
		MEMBER(f, "virtual", f->unsigned_type[2], OFFSET(0));
		debug_file__end(f);
		class = PARENT(f, DW_TAG_class_type, SIZE(32));
		DIE(f, DW_TAG_inheritance, TYPE(base), OFFSET(16));
		DIE(f, DW_TAG_inheritance, TYPE(shared),
		    EXPRESSION(DW_AT_data_member_location, OPS({ DW_OP_dup }, { DW_OP_deref })));
		debug_file__end(f);
		VARIABLE(f, "r", DIE(f, DW_TAG_reference_type, TYPE(class)),
			 LOCATION({ DW_OP_reg1 }));

		EXPECT_VALUE("r.inherited", MEMORY(REG(1) + 22, 2));
		EXPECT_VALUE("r->inherited", MEMORY(REG(1) + 22, 2));
		EXPECT_REFUSAL("r.static", "has no member 'static'");
		EXPECT_REFUSAL("r.virtual", "has no member 'virtual'");
	}
}

TEST(mistakes_are_named)
{
	for_machine(EM_X86_64, NULL) {
		declare(f);
		EXPECT_REFUSAL("p.in", "'p' is a pointer: write '->', not '.'");
		EXPECT_REFUSAL("s->in", "'s' is not a pointer, so '->' cannot follow it");
		EXPECT_REFUSAL("p->in->nothing", "'in' has no member 'nothing'");
		EXPECT_REFUSAL("p->mood.x", "'mood' is not a structure or a union");
		EXPECT_REFUSAL("p->mood[0]", "'mood' is neither an array nor a pointer");
		EXPECT_REFUSAL("p->mood:string", "a string must be a pointer or an array");
	}
}

TEST(types_that_cannot_be_read)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int opaque = DIE(f, DW_TAG_structure_type, FLAG(DW_AT_declaration));
		const struct attr where = LOCATION({ DW_OP_reg1 });
		unsigned int rows, wide;

		rows = PARENT(f, DW_TAG_array_type, TYPE(WORD_TYPE));
		DIE(f, DW_TAG_subrange_type, NUMBER(DW_AT_count, 2));
		DIE(f, DW_TAG_subrange_type, EXPRESSION(DW_AT_upper_bound, OPS({ DW_OP_reg3 })));
		debug_file__end(f);
		wide = PARENT(f, DW_TAG_structure_type, SIZE(16));
		MEMBER(f, "bits", WORD_TYPE, NUMBER(DW_AT_bit_size, 65));
		debug_file__end(f);

		VARIABLE(f, "opaque", pointer_to(f, opaque), where);
		VARIABLE(f, "void", DIE(f, DW_TAG_pointer_type, {}), where);
		VARIABLE(f, "rows", rows, where);
		VARIABLE(f, "wide", wide, where);
		VARIABLE(f, "empty", DIE(f, DW_TAG_structure_type, SIZE(0)), where);
		VARIABLE(f, "pair", array_of(f, f->signed_type[4], 2), where);

		EXPECT_REFUSAL("opaque->x", "the type of 'opaque' is only declared");
		EXPECT_REFUSAL("opaque[1]", "the size of what 'opaque' refers to is not known");
		EXPECT_REFUSAL("void[0]", "'void' refers to void");
		EXPECT_REFUSAL("rows[1][1]", "the rows of 'rows' vary in length");
		EXPECT_REFUSAL("wide.bits", "the bitfield 'bits' has more than 64 bits");
		EXPECT_REFUSAL("empty", "'empty' is empty");
		EXPECT_REFUSAL("pair", "it is not in memory there, so it has no address");
		EXPECT_REFUSAL("pair[2]", "past the end of the variable");
		EXPECT_VALUE("pair[1]", (int32_t)(REG(1) >> 32));
	}
}

TEST_HARNESS_MAIN
