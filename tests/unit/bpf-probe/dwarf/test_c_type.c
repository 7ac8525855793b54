// SPDX-License-Identifier: GPL-2.0
#include "bpf-probe/dwarf/variable.h"
#include "checks.h"

static struct c_type type_of(struct debug_file *f, const char *name)
{
	struct c_type type = {};
	Dwarf_Die variable;

	if (scope__find_variable(debug_file__scope(f), name, &variable))
		c_type__of_die(&type, &variable);
	return type;
}

TEST(a_member_hides_an_inherited_one)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int base, class;

		base = PARENT(f, DW_TAG_class_type, SIZE(8));
		MEMBER(f, "id", WORD_TYPE, OFFSET(0));
		debug_file__end(f);
		class = PARENT(f, DW_TAG_class_type, SIZE(16));
		DIE(f, DW_TAG_inheritance, TYPE(base), OFFSET(0));
		MEMBER(f, "id", WORD_TYPE, OFFSET(8));
		debug_file__end(f);
		VARIABLE(f, "v", class, LOCATION({ DW_OP_breg1, 0 }));

		EXPECT_VALUE("v.id", MEMORY(REG(1) + 8, 8));
	}
}

static void declare(struct debug_file *f, const char *space, const char *name, const char *pointer)
{
	unsigned int type;

	if (space)
		PARENT(f, DW_TAG_namespace, NAME(space));
	type = DIE(f, DW_TAG_class_type, NAME(name), FLAG(DW_AT_declaration));
	if (space)
		debug_file__end(f);
	VARIABLE(f, pointer, DIE(f, DW_TAG_pointer_type, TYPE(type)), LOCATION({ DW_OP_reg1 }));
}

/* In a unit of its own, a structure that ends with the byte "last". */
static void define(struct debug_file *f, const char *space, const char *name, int size)
{
	unsigned int byte;

	debug_file__next_unit(f);
	byte = DIE(f, DW_TAG_base_type, SIZE(1), NUMBER(DW_AT_encoding, DW_ATE_unsigned));
	if (space)
		PARENT(f, DW_TAG_namespace, NAME(space));
	PARENT(f, DW_TAG_structure_type, NAME(name), SIZE(size));
	MEMBER(f, "last", byte, OFFSET(size - 1));
}

TEST(another_unit_defines_a_declared_type)
{
	for_machine(EM_X86_64, NULL) {
		debug_file__end(f);
		declare(f, NULL, "node", "plain");
		declare(f, "app", "node", "qualified");
		declare(f, NULL, "state", "ambiguous");
		declare(f, "none", "node", "undefined");
		define(f, "other", "node", 10);
		define(f, "app", "node", 20);
		define(f, NULL, "node", 30);
		define(f, NULL, "node", 30);
		define(f, NULL, "state", 40);
		define(f, NULL, "state", 50);

		EXPECT_VALUE("plain->last", MEMORY(REG(1) + 29, 1));
		EXPECT_VALUE("qualified[1].last", MEMORY(REG(1) + 39, 1));
		EXPECT_REFUSAL("ambiguous->last", "is only declared");
		EXPECT_REFUSAL("undefined->last", "is only declared");
	}
}

static void enumeration(struct debug_file *f, const char *variable, unsigned int underlying)
{
	unsigned int type = PARENT(f, DW_TAG_enumeration_type, TYPE(underlying), SIZE(4));

	DIE(f, DW_TAG_enumerator, NAME("BYTE"), { DW_AT_const_value, DW_FORM_data1, 200 });
	DIE(f, DW_TAG_enumerator, NAME("TOP"), CONSTANT(-2));
	debug_file__end(f);
	VARIABLE(f, variable, type, {});
}

TEST(a_constant_is_widened_as_its_type_is)
{
	for_machine(EM_X86_64, NULL) {
		struct c_type with_sign, without;
		int64_t value;

		enumeration(f, "s", f->signed_type[4]);
		enumeration(f, "u", f->unsigned_type[4]);
		with_sign = type_of(f, "s");
		without = type_of(f, "u");

		ASSERT_TRUE(c_type__find_constant(&with_sign, "BYTE", &value));
		EXPECT_EQ(200, value);
		ASSERT_TRUE(c_type__find_constant(&with_sign, "TOP", &value));
		EXPECT_EQ(-2, value);
		ASSERT_TRUE(c_type__find_constant(&without, "TOP", &value));
		EXPECT_EQ(0xfffffffe, value);
		EXPECT_FALSE(c_type__find_constant(&without, "NONE", &value));
	}
}

TEST(a_pointer_tagged_user_leads_to_user_memory)
{
	for_machine(EM_S390, NULL) {
		unsigned int tagged = PARENT(f, DW_TAG_pointer_type, TYPE(WORD_TYPE));

		DIE(f, 0x6000, NAME("btf_type_tag"),
		    { DW_AT_const_value, DW_FORM_string, 0, "user" });
		debug_file__end(f);
		VARIABLE(f, "p", tagged, LOCATION({ DW_OP_reg1 }));
		f->scope.target.uprobe = false;

		EXPECT_VALUE("p[0]", machine__memory(&f->m, REG(1), 8, true));
	}
}

TEST_HARNESS_MAIN
