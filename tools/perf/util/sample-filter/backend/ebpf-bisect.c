// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions that ask whether a number is in a set of ranges: a binary search,
 * unrolled into a tree of jumps. Small parts of the set are finished more cheaply,
 * with a row of comparisons or a 64-bit bitmap. The code changes r0 and r1.
 */
#include "../lang/bits.h"
#include "ebpf-bisect.h"

/* Up to this many single values are compared one by one. */
#define MAX_IN_A_ROW	3

struct bisection {
	struct bpf_emit *e;
	int shift;	/* r0 is the masked word, shifted down by this */
	int yes, no;
};

static uint64_t low(const struct bisection *s, const struct filter_range *range)
{
	return range->low >> s->shift;
}

static uint64_t high(const struct bisection *s, const struct filter_range *range)
{
	return range->high >> s->shift;
}

static void jump_if(const struct bisection *s, int op, uint64_t value, int label)
{
	bpf_emit__jmp_u64(s->e, op, BPF_REG_0, value, BPF_REG_1, label);
}

static void subtract(const struct bisection *s, uint64_t value)
{
	if (value > INT32_MAX) {
		bpf_emit__mov_imm(s->e, BPF_REG_1, value);
		bpf_emit__alu_reg(s->e, BPF_SUB, BPF_REG_0, BPF_REG_1);
	} else if (value) {
		bpf_emit__alu_imm(s->e, BPF_SUB, BPF_REG_0, value);
	}
}

/* One comparison does for a range. The jumps above have shown that r0 is @within. */
static void one_range(const struct bisection *s, uint64_t from, uint64_t to,
		      struct filter_range within)
{
	if (from <= within.low && to >= within.high) {
		bpf_emit__goto(s->e, s->yes);
	} else if (from == to) {
		jump_if(s, BPF_JEQ, from, s->yes);
	} else if (from <= within.low) {
		jump_if(s, BPF_JLE, to, s->yes);
	} else if (to >= within.high) {
		jump_if(s, BPF_JGE, from, s->yes);
	} else {
		subtract(s, from);
		jump_if(s, BPF_JLE, to - from, s->yes);
	}
}

/* For ranges that lie within 64 values. */
static void bitmap(const struct bisection *s, const struct filter_range *ranges, int nr)
{
	uint64_t base = low(s, ranges), bits = 0;

	for (const struct filter_range *r = ranges; r < ranges + nr; r++)
		bits |= FILTER_BITS(low(s, r) - base, high(s, r) - low(s, r) + 1);

	subtract(s, base);
	jump_if(s, BPF_JGT, 63, s->no);
	bpf_emit__mov_imm(s->e, BPF_REG_1, bits);
	bpf_emit__alu_reg(s->e, BPF_RSH, BPF_REG_1, BPF_REG_0);
	bpf_emit__alu_imm(s->e, BPF_AND, BPF_REG_1, 1);
	bpf_emit__jmp_imm(s->e, BPF_JNE, BPF_REG_1, 0, s->yes);
}

static bool few_singles(const struct filter_range *ranges, int nr)
{
	for (int i = 0; i < nr && i < MAX_IN_A_ROW; i++) {
		if (ranges[i].low != ranges[i].high)
			return false;
	}
	return nr <= MAX_IN_A_ROW;
}

static void bisect(const struct bisection *s, const struct filter_range *ranges, int nr,
		   struct filter_range within)
{
	if (nr == 1) {
		one_range(s, low(s, ranges), high(s, ranges), within);
	} else if (few_singles(ranges, nr)) {
		for (int i = 0; i < nr; i++)
			jump_if(s, BPF_JEQ, low(s, &ranges[i]), s->yes);
	} else if (nr > 2 && high(s, &ranges[nr - 1]) - low(s, ranges) < 64) {
		bitmap(s, ranges, nr);
	} else {
		int half = nr / 2, upper = bpf_emit__label(s->e);
		uint64_t middle = low(s, &ranges[half]);

		jump_if(s, BPF_JGE, middle, upper);
		bisect(s, ranges, half, (struct filter_range) { within.low, middle - 1 });
		bpf_emit__bind(s->e, upper);
		bisect(s, ranges + half, nr - half, (struct filter_range) { middle, within.high });
	}
	bpf_emit__goto(s->e, s->no);
}

/*
 * Mask r0 and shift it down. This always emits some arithmetic, if only an AND with
 * all ones, which unlinks r0 from the stack slot that it was loaded from. Otherwise
 * the verifier would narrow the slot's bounds at each comparison, and could not prune
 * the paths that meet at later steps.
 */
static void extract(struct bpf_emit *e, uint64_t mask, int shift)
{
	if (shift)
		bpf_emit__alu_imm(e, BPF_RSH, BPF_REG_0, shift);
	if (shift && mask == UINT64_MAX << shift)
		return;

	mask >>= shift;
	if (mask <= UINT32_MAX) {
		bpf_emit__insn(e, BPF_ALU | BPF_AND | BPF_K, BPF_REG_0, 0, 0, (int32_t)mask);
	} else if (mask == UINT64_MAX) {
		bpf_emit__alu_imm(e, BPF_AND, BPF_REG_0, -1);
	} else {
		bpf_emit__mov_imm(e, BPF_REG_1, mask);
		bpf_emit__alu_reg(e, BPF_AND, BPF_REG_0, BPF_REG_1);
	}
}

void filter_step__emit_bisection(const struct filter_step *step, struct bpf_emit *e, int yes,
				 int no)
{
	const struct filter_range *ranges = step->ranges.at;
	uint64_t mask = step->operand.mask, unit = mask & -mask;
	struct bisection s = { e, __builtin_ctzll(mask), yes, no };
	int nr = step->ranges.nr;

	extract(e, mask, s.shift);

	/* '!=' is two ranges. Test for the one between them, and swap the outcomes. */
	if (nr == 2 && !ranges[0].low && ranges[1].high == mask) {
		struct filter_range gap = { ranges[0].high + unit, ranges[1].low - unit };

		s.yes = no;
		s.no = yes;
		bisect(&s, &gap, 1, (struct filter_range) { 0, mask >> s.shift });
	} else {
		bisect(&s, ranges, nr, (struct filter_range) { 0, mask >> s.shift });
	}
}
