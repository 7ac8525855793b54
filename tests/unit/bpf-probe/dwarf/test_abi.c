// SPDX-License-Identifier: GPL-2.0
#include "bpf-probe/dwarf/abi.h"
#include "checks.h"

static uint64_t named(struct debug_file *f, const char *name)
{
	return machine__reg(&f->m, pt_regs_table__by_name(f->m.target.regs, name));
}

static uint64_t run(struct debug_file *f, const struct storage *storage, int bytes)
{
	if (!storage__read(&f->scope, storage, bytes, &f->expr) || *debug_file__run(f))
		abort();
	return low_bits(f->value, 8 * bytes);
}

static uint64_t argument(struct debug_file *f, int position, int bytes)
{
	struct storage storage;

	abi__argument(&f->scope, position, bytes, &storage);
	return run(f, &storage, bytes);
}

TEST(registers_and_then_the_stack)
{
	static const struct {
		unsigned int machine;
		int nr_registers;
		const char *last, *sp;
		int first_slot, second_short;
	} abis[] = {
		{ EM_X86_64, 6, "r9", "sp", 8, 16 },
		{ EM_386, 0, NULL, "sp", 4, 8 },
		{ EM_AARCH64, 8, "x7", "sp", 0, 8 },
		{ EM_ARM, 4, "r3", "sp", 0, 4 },
		{ EM_S390, 5, "r6", "r15", 160, 174 },
	};

	for (int i = 0; i < NR_MACHINES; i++) {
		for_machine(abis[i].machine, NULL) {
			uint64_t sp = named(f, abis[i].sp);
			int nr = abis[i].nr_registers;

			if (nr)
				EXPECT_EQ(named(f, abis[i].last) & 0xffff, argument(f, nr - 1, 2));
			EXPECT_EQ(MEMORY(sp + abis[i].first_slot, WORD_SIZE),
				  argument(f, nr, WORD_SIZE));
			EXPECT_EQ(MEMORY(sp + abis[i].second_short, 2), argument(f, nr + 1, 2));
		}
	}
}

TEST(an_object_in_two_registers)
{
	struct storage storage;

	for_machine(EM_X86_64, NULL) {
		abi__argument(&f->scope, 1, 16, &storage);
		storage.offset = 4;
		EXPECT_EQ(named(f, "si") >> 32, run(f, &storage, 4));
		storage.offset = 10;
		EXPECT_EQ(named(f, "dx") >> 16 & 0xffff, run(f, &storage, 2));
	}
	for_machine(EM_386, NULL) {
		abi__result(&f->scope, 8, &storage);
		EXPECT_EQ(named(f, "dx") << 32 | (uint32_t)named(f, "ax"), run(f, &storage, 8));
	}
}

/*
 * A letter stands for a type: i int, l long long, d double, D long double, and
 * structures: p of two long longs, m of one and a double, u with an unaligned int, and
 * b of 24 bytes.
 */
static unsigned int type_for(struct debug_file *f, char letter)
{
	unsigned int second = f->signed_type[letter == 'u' || letter == 'i' ? 4 : 8], type;

	if (letter == 'D')
		return DIE(f, DW_TAG_base_type, SIZE(16), NUMBER(DW_AT_encoding, DW_ATE_float));
	if (letter == 'd' || letter == 'm')
		second = DIE(f, DW_TAG_base_type, SIZE(8), NUMBER(DW_AT_encoding, DW_ATE_float));
	if (strchr("ild", letter))
		return second;
	type = PARENT(f, DW_TAG_structure_type, SIZE(letter == 'b' ? 24 : 16));
	MEMBER(f, "first", f->signed_type[8], OFFSET(0));
	MEMBER(f, "second", second, OFFSET(letter == 'u' ? 9 : 8));
	debug_file__end(f);
	return type;
}

/* The position of the last parameter of a function such as "i(ld)". */
static int last_position(unsigned int machine, const char *signature)
{
	int position = 0;

	for_machine(machine, NULL) {
		struct c_function function;
		struct scope *scope;

		debug_file__end(f);
		f->subprogram = PARENT(f, DW_TAG_subprogram, TYPE(type_for(f, *signature)));
		for (const char *c = signature + 2; *c != ')'; c++)
			DIE(f, DW_TAG_formal_parameter, TYPE(type_for(f, *c)));
		scope = debug_file__scope(f);
		if (!c_function__of_die(&function, scope->subprogram))
			abort();
		position = abi__position(scope, &function, function.nr_parameters - 1);
	}
	return position;
}

TEST(what_comes_before_a_parameter_moves_it)
{
	EXPECT_EQ(2, last_position(EM_X86_64, "i(idli)"));
	EXPECT_EQ(3, last_position(EM_X86_64, "p(ipi)"));
	EXPECT_EQ(6, last_position(EM_X86_64, "i(iiiipi)"));
	EXPECT_EQ(2, last_position(EM_AARCH64, "d(pi)"));
	EXPECT_EQ(3, last_position(EM_386, "l(ili)"));
	EXPECT_EQ(1, last_position(EM_S390, "i(ddddli)"));
}

TEST(large_parameters_and_results)
{
	EXPECT_EQ(0, last_position(EM_X86_64, "D(bDi)"));
	EXPECT_EQ(0, last_position(EM_X86_64, "i(dddddddddi)"));
	EXPECT_EQ(1, last_position(EM_X86_64, "b(i)"));
	EXPECT_EQ(1, last_position(EM_AARCH64, "b(bDi)"));
	EXPECT_EQ(-1, last_position(EM_S390, "i(Di)"));
}

TEST(nothing_is_placed_by_a_guess)
{
	static const char * const signatures[] = {
		"i(d)", "i(b)", "m(i)", "i(mi)", "i(ui)", "i(iiiiipi)", "i(biiiiiii)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		EXPECT_EQ(-1, last_position(EM_X86_64, signatures[i]))
			TH_LOG("%s", signatures[i]);
	}
	EXPECT_EQ(-1, last_position(EM_S390, "i(pi)"));
	EXPECT_EQ(-1, last_position(EM_ARM, "i(ili)"));
	EXPECT_EQ(-1, last_position(EM_386, "i(di)"));
}

TEST_HARNESS_MAIN
