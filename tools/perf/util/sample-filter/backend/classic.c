// SPDX-License-Identifier: GPL-2.0
/*
 * A plan as classic BPF.
 *
 * Its one accumulator has 32 bits, and a step's ranges have 64. So a step bisects the high
 * half of its word first, and the low half only where a range starts or ends inside one
 * value of the high half. The kernel has filled in every source beforehand, so unlike the
 * eBPF back end, this one fetches a word again for each step.
 */
#include <errno.h>
#include <linux/perf_sample_filter.h>

#include "classic-private.h"

/* The values of a half from @from up to that of the next piece go to @label. */
struct piece {
	uint32_t from;
	int label;
};

struct pieces {
	struct piece *at;
	int nr;
};

/* A piece replaces one that starts at the same value. */
static void add_piece(struct pieces *pieces, uint32_t from, int label)
{
	if (pieces->nr && pieces->at[pieces->nr - 1].from == from)
		pieces->nr--;
	pieces->at[pieces->nr++] = (struct piece) { from, label };
}

/* A is a multiple of @unit. */
static int bisect(struct classic_code *code, const struct piece *at, int nr, uint32_t unit)
{
	int half = nr / 2, upper;

	if (nr == 1)
		return at->label;
	if (nr == 3 && at[0].label == at[2].label && at[2].from - at[1].from == unit &&
	    at[1].from % unit == 0)
		return classic_code__jump(code, BPF_JEQ, at[1].from, at[1].label, at[0].label);

	upper = bisect(code, at + half, nr - half, unit);
	return classic_code__jump(code, BPF_JGE, at[half].from, upper,
				  bisect(code, at, half, unit));
}

static int emit_half(struct classic_program *p, const struct filter_operand *operand, bool high,
		     const struct pieces *pieces)
{
	uint32_t mask = high ? operand->mask >> 32 : operand->mask, unit = mask & -mask;
	const struct piece *at = pieces->at;
	int label;

	if (pieces->nr == 1 || !mask)
		return at->label;

	if (pieces->nr == 2 && at[1].from <= unit) {
		label = classic_code__jump(&p->code, BPF_JSET, mask, at[1].label, at[0].label);
	} else {
		label = bisect(&p->code, at, pieces->nr, unit);
		if (mask != UINT32_MAX)
			label = classic_code__run(&p->code, label, CLASSIC_ALU(BPF_AND, mask));
	}
	return classic_fetch__half(p, operand, high, label);
}

/* The outcome changes at each edge: where a range starts, and just past its end. */
static uint64_t edge(const struct filter_step *step, int index)
{
	const struct filter_range *range = &step->ranges.at[index / 2];

	return index % 2 ? range->high + (step->operand.mask & -step->operand.mask) : range->low;
}

static int emit_ranges(struct classic_program *p, const struct filter_step *step, int yes, int no,
		       struct filter_arena *arena)
{
	const struct filter_operand *operand = &step->operand;
	int nr = step->ranges.nr;
	int nr_edges = 2 * nr - (step->ranges.at[nr - 1].high == operand->mask);
	struct pieces highs = { filter_arena__alloc(arena, 4 * nr + 1, sizeof(*highs.at)), 0 };
	struct pieces lows = { filter_arena__alloc(arena, 2 * nr + 1, sizeof(*lows.at)), 0 };

	if (arena->failed)
		return no;

	/* Before edge i, the word is in a range if i is odd. */
	add_piece(&highs, 0, no);
	for (int i = 0; i < nr_edges;) {
		uint32_t high = edge(step, i) >> 32;

		lows.nr = 0;
		add_piece(&lows, 0, i % 2 ? yes : no);
		for (; i < nr_edges && edge(step, i) >> 32 == high; i++)
			add_piece(&lows, edge(step, i), i % 2 ? no : yes);

		add_piece(&highs, high, emit_half(p, operand, false, &lows));
		if (lows.nr > 1 && high < operand->mask >> 32)
			add_piece(&highs, high + 1, i % 2 ? yes : no);
	}
	return emit_half(p, operand, true, &highs);
}

/* The kernel has room for only so many registers and pieces of the raw record. */
static bool loads_too_much(const struct classic_code *code)
{
	uint32_t elements[PERF_FILTER_MAX_ELEMENTS];
	int nr = 0;

	for (int at = code->start; at < BPF_MAXINSNS; at++) {
		const struct classic_insn *insn = &code->insns[at];
		int i = 0;

		if (insn->code != (BPF_LD | BPF_W | BPF_ABS) || insn->k < PERF_FILTER_REGS_INTR)
			continue;
		while (i < nr && elements[i] != insn->k / sizeof(uint64_t))
			i++;
		if (i == PERF_FILTER_MAX_ELEMENTS)
			return true;
		elements[i] = insn->k / sizeof(uint64_t);
		nr += i == nr;
	}
	return false;
}

int classic_program__generate(struct classic_program *p, const struct filter_plan *plan)
{
	struct filter_arena arena = {};
	int *labels = filter_arena__alloc(&arena, plan->nr_steps + 1, sizeof(*labels));
	int start = plan->start, ret;

	classic_code__init(&p->code);
	for (int i = plan->nr_steps - 1; i >= 0 && !arena.failed && !p->code.too_long; i--) {
		const struct filter_step *step = &plan->steps[i];
		int yes = step->if_true < 0 ? step->if_true : labels[step->if_true];
		int no = step->if_false < 0 ? step->if_false : labels[step->if_false];

		if (step->glob)
			start = classic_glob__emit(p, step->operand.source, step->glob, yes, no);
		else
			start = emit_ranges(p, step, yes, no, &arena);
		/* A plan has no NOT, so taking a step as true can only keep more. */
		start = classic_fetch__check(p, step->operand.source, start, yes);
		labels[i] = start;
	}
	classic_code__finish(&p->code, classic_fetch__begin(p, plan->sources, start));

	ret = arena.failed ? -ENOMEM : p->code.too_long || loads_too_much(&p->code) ? -E2BIG : 0;
	filter_arena__release(&arena);
	return ret;
}
