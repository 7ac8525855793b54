// SPDX-License-Identifier: GPL-2.0
/* Turning labels into offsets: drop dead code, straighten jumps, lengthen far ones. */
#include <errno.h>
#include <stdlib.h>

#include "emit.h"

#define GOTO		(BPF_JMP | BPF_JA)
#define GOTO_FAR	(BPF_JMP32 | BPF_JA)
#define EXIT		(BPF_JMP | BPF_EXIT)

/* One for each instruction, and one for the end of the code. */
struct slot {
	int to;		/* the instruction that this one refers to, or -1 */
	int size;	/* how many instructions it becomes; 0 if it is removed */
	int pos;	/* where they go */
	int next;	/* the next instruction that is not removed */
	bool entered;	/* something refers to it */
};

static bool is_jump(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_JMP && BPF_OP(insn->code) != BPF_CALL &&
	       insn->code != EXIT;
}

/* The code of the jump that is taken when @code is not, or 0 if there is none. */
static int opposite(int code)
{
	static const uint8_t pairs[][2] = {
		{ BPF_JEQ, BPF_JNE }, { BPF_JGT, BPF_JLE }, { BPF_JGE, BPF_JLT },
		{ BPF_JSGT, BPF_JSLE }, { BPF_JSGE, BPF_JSLT },
	};

	for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++) {
		if (BPF_OP(code) == pairs[i][0] || BPF_OP(code) == pairs[i][1])
			return code ^ pairs[i][0] ^ pairs[i][1];
	}
	return 0;
}

/* Find each target, looking through forward jumps that only jump on. */
static int resolve(const struct bpf_emit *e, struct slot *slots)
{
	for (int i = e->len - 1; i >= 0; i--) {
		int to = -1;

		if (e->targets[i] != BPF_EMIT_NO_LABEL) {
			to = e->labels[e->targets[i]];
			if (to < 0)
				return -EINVAL;
			if (is_jump(&e->insns[i]) && to > i && to < e->len &&
			    e->insns[to].code == GOTO && slots[to].to > to)
				to = slots[to].to;
		}
		slots[i].to = to;
	}
	return 0;
}

static void mark_reachable(const struct bpf_emit *e, struct slot *slots)
{
	int pending = 0;	/* a stack of entry points, linked through ->next */

	slots[0].next = -1;
	slots[0].entered = true;
	while (pending >= 0) {
		int i = pending;

		pending = slots[i].next;
		for (; i < e->len && !slots[i].size; i++) {
			int to = slots[i].to;

			slots[i].size = 1;
			if (to >= 0 && !slots[to].entered) {
				slots[to].entered = true;
				slots[to].next = pending;
				pending = to;
			}
			if (e->insns[i].code == GOTO || e->insns[i].code == EXIT)
				break;
		}
	}
}

/* Remove jumps to the next instruction, and turn "if c goto +1; goto x" into "if !c goto x". */
static void straighten(struct bpf_emit *e, struct slot *slots)
{
	int next = e->len;

	for (int i = e->len - 1; i >= 0; i--) {
		struct bpf_insn *insn = &e->insns[i];
		struct slot *slot = &slots[i];

		if (slot->size && is_jump(insn) && slot->to > i) {
			if (slot->to <= next) {
				slot->size = 0;
				slots[next].entered |= slot->entered;
			} else if (e->insns[next].code == GOTO && !slots[next].entered &&
				   slot->to <= slots[next].next && opposite(insn->code)) {
				insn->code = opposite(insn->code);
				slot->to = slots[next].to;
				slots[next].size = 0;
				next = slots[next].next;
			}
		} else if (!slot->size) {
			slots[next].entered |= slot->entered;
		}
		slot->next = next;
		if (slot->size)
			next = i;
	}
}

static int far_size(const struct bpf_insn *insn)
{
	if (insn->code == GOTO)
		return 1;
	return opposite(insn->code) ? 2 : 3;
}

static bool is_far(const struct slot *slots, int i)
{
	return abs(slots[slots[i].to].pos - slots[i].pos) > BPF_EMIT_NEAR;
}

/* Lengthening a far jump can make another one far, so repeat. Jumps only grow, so this ends. */
static void assign_positions(const struct bpf_emit *e, struct slot *slots)
{
	bool grew;

	do {
		grew = false;
		for (int i = 0; i < e->len; i++)
			slots[i + 1].pos = slots[i].pos + slots[i].size;

		for (int i = 0; i < e->len; i++) {
			if (slots[i].size == 1 && is_jump(&e->insns[i]) && is_far(slots, i)) {
				slots[i].size = far_size(&e->insns[i]);
				grew |= slots[i].size > 1;
			}
		}
	} while (grew);
}

static void write_insn(struct bpf_insn *out, struct bpf_insn insn, const struct slot *slots,
		       int i)
{
	const struct slot *slot = &slots[i];
	int distance;

	*out = insn;
	if (slot->to < 0)
		return;

	distance = slots[slot->to].pos - (slot->pos + slot->size);
	if (!is_jump(&insn)) {
		out->imm = distance;
		return;
	}
	if (!is_far(slots, i)) {
		out->off = distance;
		return;
	}

	if (slot->size > 1)
		out->off = 1;
	if (slot->size == 2)
		out->code = opposite(insn.code);
	if (slot->size == 3)
		out[1] = (struct bpf_insn) { .code = GOTO, .off = 1 };
	out[slot->size - 1] = (struct bpf_insn) { .code = GOTO_FAR, .imm = distance };
}

static int lay_out(struct bpf_emit *e, struct slot *slots)
{
	struct bpf_insn *out;
	int len, err;

	err = resolve(e, slots);
	if (err)
		return err;
	mark_reachable(e, slots);
	straighten(e, slots);
	assign_positions(e, slots);

	len = slots[e->len].pos;
	if (len > BPF_EMIT_MAX_INSNS)
		return -E2BIG;
	out = calloc(len + 1, sizeof(*out));
	if (!out)
		return -ENOMEM;

	for (int i = 0; i < e->len; i++) {
		if (slots[i].size)
			write_insn(&out[slots[i].pos], e->insns[i], slots, i);
	}
	for (int i = 0; i < e->nr_labels; i++) {
		if (e->labels[i] >= 0)
			e->labels[i] = slots[e->labels[i]].pos;
	}

	free(e->insns);
	free(e->targets);
	e->targets = NULL;
	e->insns = out;
	e->len = len;
	e->alloc = len;
	return 0;
}

int bpf_emit__finish(struct bpf_emit *e)
{
	struct slot *slots;

	if (e->err || !e->targets)
		return e->err;

	slots = calloc(e->len + 1, sizeof(*slots));
	bpf_emit__fail(e, slots ? lay_out(e, slots) : -ENOMEM);
	free(slots);
	return e->err;
}
