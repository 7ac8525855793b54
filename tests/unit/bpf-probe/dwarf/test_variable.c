// SPDX-License-Identifier: GPL-2.0
#include "bpf-probe/dwarf/variable.h"
#include "checks.h"

static void constant(struct debug_file *f, const char *name, int value)
{
	VARIABLE(f, name, WORD_TYPE, CONSTANT(value));
}

static const char *listed(struct debug_file *f, bool locals, int max)
{
	static char text[64];
	const char *names[8];
	int count = scope__list_variables(debug_file__scope(f), locals, names, max), len = 0;

	*text = '\0';
	for (int i = 0; i < count; i++)
		len += sprintf(text + len, "%s%s", i ? " " : "", names[i]);
	return text;
}

TEST(the_innermost_scope_wins)
{
	for_machine(EM_X86_64, NULL) {
		constant(f, "v", 1);
		VARIABLE(f, "removed", WORD_TYPE, {});
		PARENT(f, DW_TAG_lexical_block, FROM(0x1020), TO(0x1060));
		constant(f, "v", 2);
		PARENT(f, DW_TAG_lexical_block, FROM(0x1040), TO(0x1050));
		constant(f, "v", 3);
		constant(f, "inner", 4);
		debug_file__end(f);
		debug_file__end(f);
		debug_file__end(f);
		constant(f, "v", 5);
		constant(f, "removed", 6);
		VARIABLE(f, "global", WORD_TYPE, FLAG(DW_AT_declaration));
		constant(f, "global", 7);

		EXPECT_VALUE("v", 3);
		EXPECT_VALUE("inner", 4);
		EXPECT_VALUE("global", 7);
		EXPECT_REFUSAL("removed", OPTIMISED_OUT);
		f->scope.pc = 0x1050;
		EXPECT_VALUE("v", 2);
		EXPECT_REFUSAL("inner", "there is no variable 'inner' there");
		f->scope.pc = 0x1060;
		EXPECT_VALUE("v", 1);
	}
}

TEST(a_variable_in_a_namespace)
{
	for_machine(EM_X86_64, NULL) {
		debug_file__end(f);
		PARENT(f, DW_TAG_namespace, NAME("outer"));
		constant(f, "hidden", 1);
		PARENT(f, DW_TAG_namespace, {});
		constant(f, "deep", 2);
		debug_file__end(f);
		debug_file__end(f);
		constant(f, "hidden", 3);

		EXPECT_VALUE("deep", 2);
		EXPECT_VALUE("hidden", 3);
	}
}

TEST(the_namespaces_around_the_function_come_first)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int outside = f->subprogram;

		debug_file__end(f);
		constant(f, "level", 1);
		PARENT(f, DW_TAG_namespace, NAME("other"));
		constant(f, "level", 2);
		constant(f, "twice", 3);
		debug_file__end(f);
		PARENT(f, DW_TAG_namespace, NAME("own"));
		constant(f, "level", 4);
		constant(f, "twice", 5);
		f->subprogram = PARENT(f, DW_TAG_subprogram, FROM(ENTRY_PC), TO(END_PC));
		f->function = f->subprogram;

		EXPECT_VALUE("level", 4);
		EXPECT_VALUE("twice", 5);
		f->subprogram = outside;
		f->function = outside;
		EXPECT_VALUE("level", 1);
		EXPECT_REFUSAL("twice", "it is ambiguous");
	}
}

TEST(a_member_hides_a_global)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int bases[2], class, method, pointer;

		debug_file__end(f);
		constant(f, "count", 1);
		constant(f, "limit", 2);
		for (int i = 0; i < 2; i++) {
			bases[i] = PARENT(f, DW_TAG_class_type, NAME(i ? "b" : "a"), SIZE(16));
			MEMBER(f, "both", WORD_TYPE, OFFSET(0));
			MEMBER(f, i ? "count" : "other", WORD_TYPE, OFFSET(8));
			debug_file__end(f);
		}
		class = PARENT(f, DW_TAG_class_type, NAME("derived"), SIZE(32));
		DIE(f, DW_TAG_inheritance, TYPE(bases[0]), OFFSET(0));
		DIE(f, DW_TAG_inheritance, TYPE(bases[1]), OFFSET(16));
		MEMBER(f, "limit", WORD_TYPE, FLAG(DW_AT_declaration), CONSTANT(3));
		method = DIE(f, DW_TAG_subprogram, NAME("method"), FLAG(DW_AT_declaration));
		debug_file__end(f);
		pointer = DIE(f, DW_TAG_pointer_type, TYPE(class), SIZE(8));
		f->subprogram = PARENT(f, DW_TAG_subprogram, FROM(ENTRY_PC), TO(END_PC),
				       { DW_AT_specification, DW_FORM_ref_addr, method });
		f->function = f->subprogram;
		DIE(f, DW_TAG_formal_parameter, NAME("this"), TYPE(pointer),
		    LOCATION({ DW_OP_reg3 }));

		EXPECT_VALUE("count", MEMORY(REG(3) + 24, 8));
		EXPECT_VALUE("limit", 3);
		EXPECT_REFUSAL("both", "it is ambiguous");
	}
}

TEST(link_time_optimisation_keeps_statics_apart)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int states[2], origin, type;

		debug_file__end(f);
		states[0] = VARIABLE(f, "state", WORD_TYPE, {});
		debug_file__next_unit(f);
		type = DIE(f, DW_TAG_base_type, SIZE(4));
		states[1] = DIE(f, DW_TAG_variable, NAME("state"),
				{ DW_AT_type, DW_FORM_ref_addr, type });
		origin = DIE(f, DW_TAG_subprogram, NAME("second"));

		debug_file__next_unit(f);
		for (int i = 0; i < 2; i++)
			DIE(f, DW_TAG_variable, CONSTANT(i),
			    { DW_AT_abstract_origin, DW_FORM_ref_addr, states[i] });
		f->subprogram = PARENT(f, DW_TAG_subprogram, FROM(ENTRY_PC), TO(END_PC),
				       { DW_AT_abstract_origin, DW_FORM_ref_addr, origin });
		f->function = f->subprogram;

		EXPECT_VALUE("state", 1);
	}
}

static bool is_automatic(struct debug_file *f, const char *name)
{
	struct scope *scope = debug_file__scope(f);
	Dwarf_Die variable;

	return scope__find_variable(scope, name, &variable) &&
	       scope__is_automatic(scope, &variable);
}

TEST(only_parameters_and_plain_locals_are_automatic)
{
	for_machine(EM_X86_64, NULL) {
		DIE(f, DW_TAG_formal_parameter, NAME("parameter"), TYPE(WORD_TYPE), CONSTANT(1));
		VARIABLE(f, "local", WORD_TYPE, LOCATION({ DW_OP_reg3 }));
		VARIABLE(f, "removed", WORD_TYPE, {});
		VARIABLE(f, "static", WORD_TYPE, LOCATION({ DW_OP_addr, 0x2000 }));
		VARIABLE(f, "extern", WORD_TYPE, FLAG(DW_AT_external));
		debug_file__end(f);
		constant(f, "global", 1);

		EXPECT_TRUE(is_automatic(f, "parameter"));
		EXPECT_TRUE(is_automatic(f, "local"));
		EXPECT_TRUE(is_automatic(f, "removed"));
		EXPECT_FALSE(is_automatic(f, "static"));
		EXPECT_FALSE(is_automatic(f, "extern"));
		EXPECT_FALSE(is_automatic(f, "global"));
	}
}

TEST(another_unit_shows_only_external_variables)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int type;

		debug_file__next_unit(f);
		type = DIE(f, DW_TAG_base_type, SIZE(4));
		VARIABLE(f, "static", type, CONSTANT(1));
		VARIABLE(f, "external", type, CONSTANT(2), FLAG(DW_AT_external));

		EXPECT_REFUSAL("static", "there is no variable 'static' there");
		EXPECT_VALUE("external", 2);
	}
}

/* As after link-time optimisation, the function is declared in one unit and inlined in another. */
TEST(an_inlined_function_has_what_its_origin_declares)
{
	for_machine(EM_X86_64, NULL) {
		unsigned int origin, third;

		constant(f, "callers", 1);
		debug_file__end(f);
		constant(f, "static", 2);
		origin = PARENT(f, DW_TAG_subprogram, NAME("inlined"));
		DIE(f, DW_TAG_formal_parameter, NAME("first"), TYPE(WORD_TYPE));
		DIE(f, DW_TAG_formal_parameter, NAME("second"), TYPE(WORD_TYPE));
		third = DIE(f, DW_TAG_formal_parameter, NAME("third"), TYPE(WORD_TYPE));

		debug_file__next_unit(f);
		f->subprogram = PARENT(f, DW_TAG_subprogram, FROM(ENTRY_PC), TO(END_PC));
		f->function = PARENT(f, DW_TAG_inlined_subroutine, FROM(SITE_PC), TO(END_PC),
				     { DW_AT_abstract_origin, DW_FORM_ref_addr, origin });
		DIE(f, DW_TAG_formal_parameter, { DW_AT_abstract_origin, DW_FORM_ref_addr, third },
		    LOCATION({ DW_OP_reg3 }));

		EXPECT_VALUE("third", REG(3));
		EXPECT_VALUE("static", 2);
		EXPECT_REFUSAL("first", OPTIMISED_OUT);
		EXPECT_REFUSAL("callers", "there is no variable 'callers' there");
		EXPECT_STREQ("first second third", listed(f, false, 8));
	}
}

TEST(locals_are_listed_only_if_they_have_a_value)
{
	for_machine(EM_X86_64, NULL) {
		constant(f, "local", 1);
		DIE(f, DW_TAG_formal_parameter, NAME("parameter"), TYPE(WORD_TYPE));
		VARIABLE(f, "removed", WORD_TYPE, {});
		VARIABLE(f, "vector", WORD_TYPE, LOCATION({ DW_OP_regx, 70 }));
		PARENT(f, DW_TAG_lexical_block, FROM(ENTRY_PC), TO(SITE_PC));
		constant(f, "earlier", 2);
		debug_file__end(f);
		PARENT(f, DW_TAG_lexical_block, FROM(SITE_PC), TO(END_PC));
		constant(f, "inner", 3);

		EXPECT_STREQ("parameter", listed(f, false, 8));
		EXPECT_STREQ("parameter local inner", listed(f, true, 8));
		EXPECT_STREQ("parameter local", listed(f, true, 2));
	}
}

TEST_HARNESS_MAIN
