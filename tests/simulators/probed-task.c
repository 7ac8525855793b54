// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <string.h>

#include "probed-task.h"

#define CTX		0xffff888000001000ULL
#define HELPER_REPORT	9999
#define MAX_INSNS	4096

const unsigned int elf_machines[NR_MACHINES] = { EM_X86_64, EM_386, EM_AARCH64, EM_ARM, EM_S390 };

static uint64_t mix(uint64_t x)
{
	x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ULL;
	x = (x ^ x >> 29) * 0xd6e8feb86659fd93ULL;
	return x ^ x >> 32;
}

uint64_t machine__random(struct machine *m)
{
	return mix(++m->random);
}

static uint64_t word_mask(const struct machine *m)
{
	return ~0ULL >> (64 - 8 * m->target.regs->word_size);
}

void machine__init(struct machine *m, unsigned int e_machine, uint64_t seed)
{
	const struct pt_regs_table *regs = pt_regs_table__find(e_machine);

	memset(m, 0, sizeof(*m));
	m->random = mix(seed + 1);
	m->target.regs = regs;
	m->target.uprobe = machine__random(m) & 1;
	m->target.retprobe = machine__random(m) & 1;
	m->sim.big_endian = regs->big_endian;
	for (size_t i = 0; i < sizeof(m->pt_regs); i++)
		m->pt_regs[i] = machine__random(m);
	m->probe_addr = machine__reg(m, pt_regs_table__by_name(regs, regs->pc));
	if (m->target.retprobe)
		m->probe_addr = machine__random(m) & word_mask(m);
}

uint64_t machine__reg(const struct machine *m, const struct pt_reg *reg)
{
	return bpf_sim__get(&m->sim, m->pt_regs + reg->offset, m->target.regs->slot_size) &
	       word_mask(m);
}

uint8_t machine__byte(uint64_t addr, bool user)
{
	return mix(addr) >> 8 * user;
}

uint64_t machine__memory(const struct machine *m, uint64_t addr, int bytes, bool user)
{
	uint64_t value = 0;

	addr &= word_mask(m);
	for (int i = 0; i < bytes; i++)
		value = value << 8 |
			machine__byte(addr + (m->sim.big_endian ? i : bytes - 1 - i), user);
	return value;
}

uint64_t machine__random_number(struct machine *m)
{
	return (int64_t)machine__random(m) >> machine__random(m) % 64;
}

static uint64_t compute(int alu, uint64_t a, uint64_t b)
{
	switch (alu) {
	case BPF_ADD: return a + b;
	case BPF_SUB: return a - b;
	case BPF_MUL: return a * b;
	case BPF_AND: return a & b;
	case BPF_OR: return a | b;
	case BPF_XOR: return a ^ b;
	case BPF_LSH: return a << b % 64;
	case BPF_RSH: return a >> b % 64;
	default: return (int64_t)a >> b % 64;
	}
}

static void random_start(struct machine *m, struct location *l)
{
	const struct pt_regs_table *regs = m->target.regs;
	const struct pt_reg *reg = &regs->regs[machine__random(m) % regs->nr_regs];
	int kind = machine__random(m) % 4;

	*l = (struct location){ .value = machine__random_number(m) };
	if (kind == 0) {
		prologue_expr__const(&l->expr, l->value);
	} else if (kind == 1 && m->target.uprobe) {
		prologue_expr__probe_addr(&l->expr);
		l->value = m->probe_addr;
	} else {
		prologue_expr__reg(&l->expr, reg);
		l->value = machine__reg(m, reg);
	}
}

static void random_location(struct machine *m, struct location *l, int nesting)
{
	static const int alus[] = { BPF_ADD, BPF_ADD, BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR,
				    BPF_XOR, BPF_LSH, BPF_RSH, BPF_RSH, BPF_ARSH };

	random_start(m, l);
	for (int steps = machine__random(m) % (6 - 2 * nesting); steps; steps--) {
		int alu = alus[machine__random(m) % (sizeof(alus) / sizeof(*alus))];
		int bytes = 1 + machine__random(m) % 8, kind = machine__random(m) % 7;
		int bits = machine__random(m) & 1 ? 8 * bytes : 1 + machine__random(m) % 64;
		bool flag = machine__random(m) & 1;
		struct location right = { .value = machine__random_number(m) };

		if (kind < 2) {
			prologue_expr__load(&l->expr, bytes, flag);
			l->value = machine__memory(m, l->value, bytes, flag || m->target.uprobe);
			l->reads++;
			l->bytes += bytes;
		} else if (kind < 4) {
			prologue_expr__cut(&l->expr, bits, flag);
			l->value = compute(flag ? BPF_ARSH : BPF_RSH, l->value << (64 - bits),
					   64 - bits);
		} else if (kind < 6) {
			prologue_expr__alu_imm(&l->expr, alu, right.value);
			l->value = compute(alu, l->value, right.value);
		} else if (nesting < 2) {
			random_location(m, &right, nesting + 1);
			prologue_expr__alu(&l->expr, alu, &right.expr);
			l->value = compute(alu, l->value, right.value);
			l->reads += right.reads;
			l->bytes += right.bytes;
		}
	}
}

void machine__random_location(struct machine *m, struct location *l)
{
	random_location(m, l, 0);
}

static uint64_t probe_read(struct machine *m, bool user)
{
	uint64_t size = bpf_sim__arg(&m->sim, 2), from = bpf_sim__arg(&m->sim, 3);
	bool fails = ++m->reads == m->failing_read;

	m->bytes_read += size;
	for (uint64_t i = 0; i < size; i++) {
		uint8_t byte = fails ? 0 : machine__byte(from + i, user);

		bpf_sim__write(&m->sim, bpf_sim__arg(&m->sim, 1) + i, &byte, 1);
	}
	return fails ? -EFAULT : 0;
}

static uint64_t helper(struct bpf_sim *sim, int id)
{
	struct machine *m = sim->priv;

	if (id == BPF_FUNC_probe_read_user || id == BPF_FUNC_probe_read_kernel)
		return probe_read(m, id == BPF_FUNC_probe_read_user);
	if (bpf_sim__arg(sim, 1) != CTX)
		bpf_sim__fail(sim, "r1 is not the context");
	if (id == BPF_FUNC_get_func_ip)
		return m->probe_addr;
	if (id != HELPER_REPORT)
		bpf_sim__fail(sim, "a call of %d", id);

	m->err = bpf_sim__arg(sim, 2);
	for (int i = 0; i < m->prologue->nr_args; i++) {
		if (m->prologue->array)
			m->values[i] = bpf_sim__load(sim, bpf_sim__arg(sim, 3) + 8 * i, 8);
		else
			m->values[i] = bpf_sim__arg(sim, 3 + i);
	}
	return 0;
}

static void emit_body(const struct machine *m, struct bpf_emit *e)
{
	int subprogram = bpf_emit__label(e);

	for (int offset = 1; offset <= m->body_stack; offset++)
		bpf_emit__st_imm(e, 1, BPF_REG_10, -offset, 0x55);
	bpf_emit__call(e, HELPER_REPORT);
	if (m->body_calls)
		bpf_emit__call_label(e, subprogram);
	bpf_emit__exit(e);
	bpf_emit__bind(e, subprogram);
	bpf_emit__st_imm(e, 8, BPF_REG_10, -400, 0);
	bpf_emit__mov_imm(e, BPF_REG_0, 0);
	bpf_emit__exit(e);
	bpf_emit__finish(e);
}

int machine__run(struct machine *m, const struct prologue_expr *args, int nr_args, bool array)
{
	struct prologue p = { .target = m->target, .nr_args = nr_args, .array = array };
	struct bpf_emit e = {}, body = {};
	struct bpf_insn insns[MAX_INSNS];
	int err;

	emit_body(m, &body);
	p.body = body.insns;
	p.body_len = body.len;
	for (int i = 0; i < nr_args && i < PROLOGUE_MAX_ARGS; i++)
		p.args[i] = &args[i];
	err = prologue__emit(&p, &e);
	if (!err) {
		memcpy(insns, e.insns, e.len * sizeof(*insns));
		memcpy(insns + e.len, body.insns, body.len * sizeof(*insns));
		m->prologue = &p;
		m->reads = 0;
		m->bytes_read = 0;
		m->sim = (struct bpf_sim){
			.big_endian = m->sim.big_endian, .helper = helper, .priv = m,
		};
		bpf_sim__map(&m->sim, CTX, m->pt_regs, sizeof(m->pt_regs), false);
		bpf_sim__run(&m->sim, insns, e.len + body.len, CTX);
		m->prologue = NULL;
	}
	bpf_emit__release(&e);
	bpf_emit__release(&body);
	return err;
}
