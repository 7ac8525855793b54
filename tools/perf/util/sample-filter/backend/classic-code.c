// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "classic-code.h"

/* One less than a jump can skip, as its other target may yet need an instruction. */
#define REACH	(UINT8_MAX - 1)

void classic_code__init(struct classic_code *code)
{
	code->start = BPF_MAXINSNS;
	code->too_long = false;
	memset(code->nearest, 0, sizeof(code->nearest));
}

static int add(struct classic_code *code, struct classic_insn insn)
{
	if (code->start)
		code->insns[--code->start] = insn;
	else
		code->too_long = true;
	return code->start;
}

/* An instruction that does what @label does, with no more than @reach others before it. */
static int within(struct classic_code *code, int label, int reach)
{
	uint16_t *nearest = &code->nearest[label - FILTER_DROP];

	if (label >= 0 && label - code->start <= reach)
		return label;
	if (*nearest && *nearest - code->start <= reach)
		return *nearest;

	if (label < 0)
		*nearest = add(code, (struct classic_insn) { BPF_RET, 0, 0, label == FILTER_KEEP });
	else
		*nearest = add(code, (struct classic_insn) { BPF_JMP, 0, 0, label - code->start });
	return *nearest;
}

int classic_code__prepend(struct classic_code *code, const struct classic_insn *insns, int nr,
			  int next)
{
	if (next < 0)
		return next;

	within(code, next, 0);
	while (nr--)
		add(code, insns[nr]);
	return code->start;
}

int classic_code__jump(struct classic_code *code, int op, uint32_t k, int if_true, int if_false)
{
	if (if_true == if_false)
		return if_true;

	if_true = within(code, if_true, REACH);
	if_false = within(code, if_false, REACH);
	return add(code, (struct classic_insn) {
		BPF_JMP | op | BPF_K, if_true - code->start, if_false - code->start, k
	});
}

void classic_code__finish(struct classic_code *code, int label)
{
	within(code, label, 0);
}
