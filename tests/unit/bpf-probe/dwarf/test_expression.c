// SPDX-License-Identifier: GPL-2.0
#include "checks.h"

#define SEEDS		500
#define MAX_OPS		12
#define MAX_DEPTH	8

/* A debugger's evaluator: a stack of numbers as wide as an address. */
struct reference {
	struct debug_file *f;
	uint64_t stack[MAX_DEPTH];
	int depth;
};

static uint64_t binary(int atom, uint64_t a, uint64_t b, int bits)
{
	switch (atom) {
	case DW_OP_plus: return a + b;
	case DW_OP_minus: return a - b;
	case DW_OP_mul: return a * b;
	case DW_OP_and: return a & b;
	case DW_OP_or: return a | b;
	case DW_OP_xor: return a ^ b;
	case DW_OP_shl: return a << b;
	case DW_OP_shr: return a >> b;
	default: return with_sign(a, bits) >> b;
	}
}

/* Apply @op, or return false if DWARF does not define it on this stack. */
static bool apply(struct reference *r, const struct op *op)
{
	uint64_t top = r->depth ? r->stack[r->depth - 1] : 0, result;
	struct debug_file *f = r->f;
	int bits = 8 * WORD_SIZE, pops = 0, needs = 0;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		result = op->atom - DW_OP_lit0;
		break;
	case DW_OP_const1u:
		result = (uint8_t)op->a;
		break;
	case DW_OP_const2s:
		result = (int16_t)op->a;
		break;
	case DW_OP_const4s:
		result = (int32_t)op->a;
		break;
	case DW_OP_const4u:
		result = (uint32_t)op->a;
		break;
	case DW_OP_const8u:
	case DW_OP_constu:
	case DW_OP_consts:
		result = op->a;
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		result = REG(op->atom - DW_OP_breg0) + op->a;
		break;
	case DW_OP_bregx:
		result = REG(op->a) + op->b;
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		needs = 1 + (op->atom == DW_OP_pick ? op->a : op->atom == DW_OP_over);
		result = needs <= r->depth ? r->stack[r->depth - needs] : 0;
		break;
	case DW_OP_drop:
		return r->depth > 1 && r->depth--;
	case DW_OP_plus_uconst:
	case DW_OP_neg:
	case DW_OP_not:
		pops = 1;
		result = op->atom == DW_OP_neg ? -top : op->atom == DW_OP_not ? ~top : top + op->a;
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		pops = 1;
		result = MEMORY(top, op->atom == DW_OP_deref ? WORD_SIZE : op->a);
		break;
	default:
		pops = 2;
		if (r->depth < 2 ||
		    (op->atom >= DW_OP_shl && op->atom <= DW_OP_shra && top >= bits))
			return false;
		result = binary(op->atom, r->stack[r->depth - 2], top, bits);
	}
	if (r->depth < needs || r->depth < pops || r->depth - pops == MAX_DEPTH)
		return false;
	r->depth -= pops;
	r->stack[r->depth++] = WORD(result);
	return true;
}

static struct op random_op(struct debug_file *f)
{
	static const uint8_t atoms[] = {
		DW_OP_lit0, DW_OP_lit3, DW_OP_lit17, DW_OP_lit31, DW_OP_const1u, DW_OP_const2s,
		DW_OP_const4s, DW_OP_const4u, DW_OP_const8u, DW_OP_constu, DW_OP_consts,
		DW_OP_breg0, DW_OP_breg3, DW_OP_bregx, DW_OP_dup, DW_OP_over, DW_OP_pick,
		DW_OP_drop, DW_OP_plus_uconst, DW_OP_neg, DW_OP_not, DW_OP_deref, DW_OP_deref_size,
		DW_OP_plus, DW_OP_minus, DW_OP_mul, DW_OP_and, DW_OP_or, DW_OP_xor, DW_OP_shl,
		DW_OP_shr, DW_OP_shra, DW_OP_shl, DW_OP_shr, DW_OP_shra,
	};
	struct op op = { atoms[machine__random(&f->m) % ARRAY_SIZE(atoms)] };

	op.a = (int64_t)machine__random(&f->m) >> machine__random(&f->m) % 64;
	op.b = (int16_t)machine__random(&f->m);
	if (op.atom == DW_OP_pick || op.atom == DW_OP_bregx)
		op.a %= 4;
	if (op.atom == DW_OP_deref_size)
		op.a = 1 + op.a % WORD_SIZE;
	return op;
}

static void check_seed(struct __test_metadata *_metadata, struct debug_file *f, int seed)
{
	struct reference r = { .f = f };
	struct op ops[MAX_OPS + 2] = {};
	int len = 0;

	while (len <= seed % MAX_OPS) {
		ops[len] = random_op(f);
		len += apply(&r, &ops[len]);
	}
	VARIABLE(f, "in_memory", f->signed_type[2], EXPRESSION(DW_AT_location, ops));
	ops[len].atom = DW_OP_stack_value;
	VARIABLE(f, "computed", WORD_TYPE, EXPRESSION(DW_AT_location, ops));

	EXPECT_VALUE("computed", r.stack[r.depth - 1]);
	EXPECT_VALUE("in_memory", (int16_t)MEMORY(r.stack[r.depth - 1], 2));
}

TEST(random_expressions_have_a_debuggers_value)
{
	for (int seed = 0; seed < NR_MACHINES * SEEDS; seed++) {
		struct debug_file f;

		debug_file__init(&f, elf_machines[seed % NR_MACHINES], seed, NULL);
		check_seed(_metadata, &f, seed);
		debug_file__exit(&f);
	}
}

TEST(registers)
{
	for_each_machine(NULL) {
		VARIABLE(f, "word", WORD_TYPE, LOCATION({ DW_OP_reg2 }));
		VARIABLE(f, "narrow", f->signed_type[2], LOCATION({ DW_OP_regx, 3 }));
		VARIABLE(f, "vector", WORD_TYPE, LOCATION({ DW_OP_regx, 70 }));
		VARIABLE(f, "wraps", WORD_TYPE, LOCATION({ DW_OP_regx, 1ULL << 32 }));

		EXPECT_VALUE("word", REG(2));
		EXPECT_VALUE("narrow", (int16_t)REG(3));
		EXPECT_REFUSAL("vector", "floating-point or vector register (DWARF number 70)");
		EXPECT_REFUSAL("wraps", "DWARF number 4294967296");
	}
}

TEST(conversions)
{
	for_each_machine(NULL) {
		unsigned int real = DIE(f, DW_TAG_base_type, SIZE(4),
					NUMBER(DW_AT_encoding, DW_ATE_float));
		unsigned int s8 = f->signed_type[1], u16 = f->unsigned_type[2];

		VARIABLE(f, "twice", WORD_TYPE,
			 LOCATION({ DW_OP_const2u, 0x1280 }, { DW_OP_convert, s8 },
				  { DW_OP_convert, u16 }, { DW_OP_convert, 0 },
				  { DW_OP_stack_value }));
		VARIABLE(f, "then_more", WORD_TYPE,
			 LOCATION({ DW_OP_lit1 }, { DW_OP_convert, s8 }, { DW_OP_neg },
				  { DW_OP_stack_value }));
		VARIABLE(f, "to_float", WORD_TYPE,
			 LOCATION({ DW_OP_lit1 }, { DW_OP_convert, real }, { DW_OP_stack_value }));

		EXPECT_VALUE("twice", 0xff80);
		EXPECT_REFUSAL("then_more", "DWARF operator 0xa8");
		EXPECT_REFUSAL("to_float", "DWARF operator 0xa8");
	}
}

TEST(an_entry_value_is_known_only_at_the_entry)
{
	for_each_machine(NULL) {
		VARIABLE(f, "v", WORD_TYPE,
			 LOCATION({ DW_OP_entry_value, DW_OP_reg1 }, { DW_OP_plus_uconst, 5 },
				  { DW_OP_stack_value }));
		VARIABLE(f, "odd", WORD_TYPE,
			 LOCATION({ DW_OP_entry_value, DW_OP_lit1 }, { DW_OP_stack_value }));

		EXPECT_REFUSAL("v", OPTIMISED_OUT);
		f->scope.pc = ENTRY_PC;
		EXPECT_VALUE("v", WORD(REG(1) + 5));
		EXPECT_REFUSAL("odd", "DWARF operator 0xa3");
	}
}

TEST(what_cannot_be_evaluated_is_refused)
{
	const struct op one = { DW_OP_lit1 };
	const struct {
		const struct op *ops;
		const char *message;
	} cases[] = {
		{ OPS({}), OPTIMISED_OUT },
		{ OPS({ DW_OP_GNU_parameter_ref, 12 }, { DW_OP_stack_value }), OPTIMISED_OUT },
		{ OPS(one, { DW_OP_form_tls_address }), "thread-local" },
		{ OPS(one, { DW_OP_GNU_push_tls_address }), "thread-local" },
		{ OPS(one, one, { DW_OP_div }), "DWARF operator 0x1b" },
		{ OPS(one, { DW_OP_bra, 0 }, one), "DWARF operator 0x28" },
		{ OPS({ DW_OP_reg1 }, { DW_OP_bit_piece, 3, 0 }), "DWARF operator 0x51" },
		{ OPS({ DW_OP_addrx, 0 }), "DWARF operator 0xa1" },
		{ OPS(one, { DW_OP_deref_size, 0 }), "DWARF operator 0x94" },
		{ OPS(one, { DW_OP_deref_size, 9 }), "DWARF operator 0x94" },
		/* Too few values on the stack, and too many. */
		{ OPS({ DW_OP_stack_value }), "DWARF operator 0x9f" },
		{ OPS({ DW_OP_deref }), "DWARF operator 0x6" },
		{ OPS(one, { DW_OP_plus }), "DWARF operator 0x22" },
		{ OPS(one, { DW_OP_over }), "DWARF operator 0x14" },
		{ OPS(one, { DW_OP_drop }), "DWARF operator 0x31" },
		{ OPS(one, one, one, one, one, one, one, one, { DW_OP_lit2 }), "operator 0x32" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for_machine(EM_X86_64, NULL) {
			VARIABLE(f, "v", WORD_TYPE, EXPRESSION(DW_AT_location, cases[i].ops));
			EXPECT_REFUSAL("v", cases[i].message);
		}
	}
}

static void list_constant(struct debug_file *f, uint64_t start, uint64_t end, int value)
{
	debug_file__list_entry(f, start, end, OPS({ DW_OP_constu, value }, { DW_OP_stack_value }));
}

TEST(location_lists)
{
	static const int expected[][2] = {
		{ ENTRY_PC, 1 }, { ENTRY_PC + 1, 2 }, { 0x101f, 2 }, { 0x1020, 0 }, { 0x1030, 4 },
		{ 0x1040, 6 }, { 0x1050, 0 },
	};

	for_each_machine(NULL) {
		list_constant(f, ENTRY_PC, ENTRY_PC, 1);
		list_constant(f, ENTRY_PC, 0x1020, 2);
		list_constant(f, 0x1030, 0x1030, 3);
		list_constant(f, 0x1030, 0x1038, 4);
		list_constant(f, 0x1040, 0x1040, 5);
		list_constant(f, 0x1040, 0x1040, 6);
		debug_file__list_entry(f, 0x1050, 0x1060, OPS({}));
		VARIABLE(f, "v", WORD_TYPE, LOCATION_LIST(debug_file__end_list(f)));

		for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
			f->scope.pc = expected[i][0];
			if (expected[i][1])
				EXPECT_VALUE("v", expected[i][1]);
			else
				EXPECT_REFUSAL("v", OPTIMISED_OUT);
		}
	}
}

static void starts_late(struct debug_file *f, int tag, const char *name, int gap, int atom)
{
	debug_file__list_entry(f, ENTRY_PC + gap, END_PC, OPS({ atom }));
	DIE(f, tag, NAME(name), TYPE(WORD_TYPE), LOCATION_LIST(debug_file__end_list(f)));
}

TEST(a_kernel_parameter_survives_the_call_of_ftrace)
{
	for_each_machine(NULL) {
		starts_late(f, DW_TAG_formal_parameter, "parameter", 12, DW_OP_reg2);
		starts_late(f, DW_TAG_formal_parameter, "later", 13, DW_OP_reg2);
		starts_late(f, DW_TAG_formal_parameter, "in_memory", 5, DW_OP_breg2);
		starts_late(f, DW_TAG_variable, "local", 5, DW_OP_reg2);

		f->scope.pc = ENTRY_PC;
		EXPECT_REFUSAL("parameter", OPTIMISED_OUT);
		f->scope.target.uprobe = false;
		EXPECT_VALUE("parameter", REG(2));
		EXPECT_REFUSAL("later", OPTIMISED_OUT);
		EXPECT_REFUSAL("in_memory", OPTIMISED_OUT);
		EXPECT_REFUSAL("local", OPTIMISED_OUT);
		f->scope.pc++;
		EXPECT_REFUSAL("parameter", OPTIMISED_OUT);
	}
}

TEST_HARNESS_MAIN
