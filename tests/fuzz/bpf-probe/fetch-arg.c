// SPDX-License-Identifier: GPL-2.0
/*
 * Any text as an argument of a probe. What parses must compile, and what is
 * written for the kernel must parse again.
 */
#include <assert.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "bpf-probe/prologue/fetch-arg.h"
#include "bpf-probe/prologue/prologue.h"

static bool parse(char *text, const struct fetch_site *site, struct prologue_expr *e,
		  struct fetch_type *type)
{
	char *source = strsep(&text, ":");

	*type = (struct fetch_type){};
	return !(text && fetch_type__parse(type, text)) &&
	       !fetch_arg__parse(e, source, type, false, site);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const unsigned int machines[] = { EM_X86_64, EM_386, EM_AARCH64, EM_ARM, EM_S390 };
	char *text = strndup((const char *)data, size), recorded[FETCH_ARG_SIZE];
	struct fetch_site site = {
		.target = { pt_regs_table__find(machines[size % 5]), size & 1, size & 2 },
	};
	struct prologue_expr expr;
	struct fetch_type type;

	if (parse(text, &site, &expr, &type)) {
		struct prologue prologue = { .target = site.target, .args = { &expr },
					     .nr_args = 1 };
		struct bpf_emit e = {};

		assert(!prologue__emit(&prologue, &e));
		bpf_emit__release(&e);
		if (fetch_arg__format(recorded, &expr, type.style, &site))
			assert(parse(recorded, &site, &expr, &type));
	}
	free(text);
	return 0;
}
