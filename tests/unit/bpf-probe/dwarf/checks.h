/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests here share. Each has a struct debug_file *f. */
#ifndef CHECKS_H
#define CHECKS_H

#include "kselftest_harness.h"
#include "simulators/debug-file.h"

#define OPTIMISED_OUT "it is optimised out there"

#define EXPECT_VALUE(argument, expected) do {						\
	const char *__error = debug_file__read(f, argument);				\
											\
	ASSERT_STREQ("", __error)							\
		TH_LOG("'%s', ELF machine %u", argument, f->e_machine);			\
	ASSERT_EQ((uint64_t)(expected), f->value)					\
		TH_LOG("'%s', ELF machine %u", argument, f->e_machine);			\
} while (0)

#define EXPECT_REFUSAL(argument, message) do {						\
	const char *__error = debug_file__read(f, argument);				\
											\
	ASSERT_TRUE(strstr(__error, message))						\
		TH_LOG("'%s', ELF machine %u: '%s'", argument, f->e_machine, __error);	\
} while (0)

/* Run the statement that follows with a new file f, for each architecture or for one. */
#define for_machines(first, count, frame_base)						\
	for (struct debug_file __files[count], *f = __files;				\
	     f < __files + (count) &&							\
	     (debug_file__init(f, (first)[f - __files], 0, frame_base), true);		\
	     debug_file__exit(f++))
#define for_each_machine(frame_base) for_machines(elf_machines, NR_MACHINES, frame_base)
#define for_machine(machine, frame_base) for_machines((unsigned int[]){ machine }, 1, frame_base)

#define MEMBER(f, name, type, ...) DIE(f, DW_TAG_member, NAME(name), TYPE(type), __VA_ARGS__)

#define REG(nr)			debug_file__reg(f, nr)
#define MEMORY(address, bytes)	debug_file__memory(f, address, bytes)
#define WORD_SIZE		(f->scope.target.regs->word_size)
#define IS_BIG_ENDIAN		(f->scope.target.regs->big_endian)
#define WORD_TYPE		(f->unsigned_type[WORD_SIZE])
#define WORD(value)		low_bits(value, 8 * WORD_SIZE)

static inline uint64_t low_bits(uint64_t value, int bits)
{
	return value << (64 - bits) >> (64 - bits);
}

static inline int64_t with_sign(uint64_t value, int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

#endif /* CHECKS_H */
