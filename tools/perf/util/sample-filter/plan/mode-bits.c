// SPDX-License-Identifier: GPL-2.0
/* Where each architecture keeps the privilege level. */
#include <elf.h>

#include "../lang/bits.h"
#include "plan.h"

const struct filter_mode_bits *filter_mode_bits__find(unsigned int e_machine)
{
	static const struct filter_mode_bits table[] = {
		{ EM_X86_64, 136, 0x3, true },		/* cs */
		{ EM_AARCH64, 264, 0xf, false },	/* pstate */
		{ EM_ARM, 64, 0xf, false },		/* cpsr */
		{ EM_S390, 8, 1ULL << 48, true },	/* the PSW's problem state */
	};

	for (int i = 0; i < FILTER_ARRAY_SIZE(table); i++) {
		if (table[i].e_machine == e_machine)
			return &table[i];
	}
	return NULL;
}
