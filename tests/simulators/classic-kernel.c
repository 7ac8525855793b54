// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <string.h>
#include <linux/filter.h>
#include <linux/perf_sample_filter.h>

#include "classic-kernel.h"

#define AT(member)	offsetof(struct perf_filter_data, member)

struct machine {
	const struct fake_sample *sample;
	struct bpf_sim *sim;
	uint8_t data[sizeof(struct perf_filter_data)];
	bool loads_name;
	uint32_t a, x, scratch[BPF_MEMWORDS], stored;
};

#define set(m, member, value) \
	bpf_sim__put((m)->sim, (m)->data + AT(member), \
		     sizeof(((struct perf_filter_data *)0)->member), value)

static const char *set_file(struct machine *m, size_t at, const struct fake_mapping *map)
{
	struct fake_inode inode = fake_inode(map, m->sample->twist);
	const uint64_t values[] = {
		inode.number, inode.size, inode.ctime_sec, inode.ctime_nsec & FILTER_NSEC_MASK,
	};

	for (int i = 0; i < 4; i++)
		bpf_sim__put(m->sim, m->data + at + 8 * i, 8, values[i]);
	return inode.name;
}

/* Returns the flags of what is missing. */
static uint32_t fill_files(struct machine *m)
{
	const struct fake_sample *sample = m->sample;
	uint64_t ip = sample->file.words[FILTER_SRC_IP];
	const struct fake_mapping *map = fake_mapping_at(ip);

	set(m, ip_map.missing, 1);
	if (sample->map_locked)
		return PERF_FILTER_NO_EXE;

	set_file(m, AT(exe), fake_mappings);
	set(m, start_code, fake_mappings[0].start);
	if (!map || (m->loads_name && sample->twist == FAKE_MOUNTED))
		return 0;

	set(m, ip_map.missing, 0);
	if (map->path) {
		strcpy((char *)m->data + AT(ip_name), set_file(m, AT(ip_map.file), map));
		set(m, ip_map.offset, ip - map->start + map->offset);
	}
	return 0;
}

static void fill(struct machine *m)
{
	const uint64_t *words = m->sample->file.words;
	uint32_t missing = fill_files(m) | (m->sample->skidded ? PERF_FILTER_NO_REGS_INTR : 0);

	if (words[FILTER_SRC_TASK])
		strcpy((char *)m->data + AT(comm), m->sample->comm);
	else
		missing |= PERF_FILTER_NO_COMM;

	set(m, missing, missing);
	set(m, misc, words[FILTER_SRC_MODE] | PERF_RECORD_MISC_EXACT_IP);
	set(m, ip, words[FILTER_SRC_IP]);
	set(m, addr, words[FILTER_SRC_ADDR]);
	set(m, pid, words[FILTER_SRC_TASK] >> 32);
	set(m, tid, words[FILTER_SRC_TASK]);
	set(m, uid, words[FILTER_SRC_CRED]);
	set(m, gid, words[FILTER_SRC_CRED] >> 32);
	set(m, cpu, words[FILTER_SRC_CPU]);
	set(m, raw_size, m->sample->file.raw_size);
	set(m, period, words[FILTER_SRC_PERIOD]);
	set(m, weight, words[FILTER_SRC_WEIGHT]);
	set(m, data_src, words[FILTER_SRC_DATA_SRC]);
	set(m, transaction, words[FILTER_SRC_TXN]);
	set(m, cgroup, words[FILTER_SRC_CGROUP]);
	set(m, id, words[FILTER_SRC_ID]);
	set(m, time, words[FILTER_SRC_TIME]);
	set(m, phys_addr, words[FILTER_SRC_PHYS_ADDR]);
	set(m, data_page_size, words[FILTER_SRC_DATA_PGSZ]);
	set(m, code_page_size, words[FILTER_SRC_CODE_PGSZ]);
}

static uint32_t load(struct machine *m, uint32_t offset)
{
	uint32_t at = offset % PERF_FILTER_ARRAY_SIZE, array = offset - at;
	uint8_t element[8] = {};

	if (offset < sizeof(m->data))
		return bpf_sim__get(m->sim, m->data + offset, 4);

	if (array == PERF_FILTER_RAW)
		return at < FAKE_MAX_RAW ? bpf_sim__get(m->sim, m->sample->raw + at, 4) : 0;
	if (array == PERF_FILTER_CGROUPS)
		bpf_sim__put(m->sim, element, 8, fake_ancestor(m->sample, at / 8));
	else if (array != PERF_FILTER_REGS_INTR || at / 8 >= FAKE_NR_REGS)
		bpf_sim__fail(m->sim, "nothing is at %#x", offset);
	else if (!m->sample->skidded)
		bpf_sim__put(m->sim, element, 8, m->sample->regs[at / 8]);
	return bpf_sim__get(m->sim, element + at % 8, 4);
}

/* Also in code that this sample does not reach. */
static void check(struct machine *m, const struct classic_insn *insns, uint32_t nr)
{
	if (!nr || insns[nr - 1].code != BPF_RET)
		bpf_sim__fail(m->sim, "the program does not end with a return");

	for (uint32_t pc = 0; pc < nr; pc++) {
		const struct classic_insn *insn = &insns[pc];
		uint32_t far = insn->code == (BPF_JMP | BPF_JA) ? insn->k : 0;

		if (BPF_CLASS(insn->code) == BPF_JMP &&
		    (far >= nr - pc - 1 || pc + 1 + insn->if_true >= nr ||
		     pc + 1 + insn->if_false >= nr))
			bpf_sim__fail(m->sim, "instruction %u jumps out", pc);
		if (insn->code != (BPF_LD | BPF_W | BPF_ABS))
			continue;
		if (insn->k % 4)
			bpf_sim__fail(m->sim, "instruction %u is not aligned", pc);
		m->loads_name |= insn->k - AT(ip_name) < FILTER_NAME_SIZE;
	}
}

static uint32_t alu(struct machine *m, int op, uint32_t operand)
{
	if ((op == BPF_LSH || op == BPF_RSH) && operand < 32)
		return op == BPF_LSH ? m->a << operand : m->a >> operand;

	switch (op) {
	case BPF_ADD:
		return m->a + operand;
	case BPF_SUB:
		return m->a - operand;
	case BPF_MUL:
		return m->a * operand;
	case BPF_AND:
		return m->a & operand;
	case BPF_OR:
		return m->a | operand;
	case BPF_XOR:
		return m->a ^ operand;
	}
	bpf_sim__fail(m->sim, "operation %#x with %u", op, operand);
	return 0;
}

/* Returns how many instructions to skip. */
static uint32_t step(struct machine *m, const struct classic_insn *insn)
{
	uint32_t operand = BPF_SRC(insn->code) == BPF_X ? m->x : insn->k;

	if (BPF_CLASS(insn->code) == BPF_ALU) {
		m->a = alu(m, BPF_OP(insn->code), operand);
		return 0;
	}

	switch (insn->code) {
	case BPF_JMP | BPF_JA:
		return insn->k;
	case BPF_JMP | BPF_JEQ:
		return m->a == operand ? insn->if_true : insn->if_false;
	case BPF_JMP | BPF_JGE:
	case BPF_JMP | BPF_JGE | BPF_X:
		return m->a >= operand ? insn->if_true : insn->if_false;
	case BPF_JMP | BPF_JSET:
		return m->a & operand ? insn->if_true : insn->if_false;
	case BPF_LD | BPF_W | BPF_ABS:
		m->a = load(m, insn->k);
		return 0;
	case BPF_LD | BPF_IMM:
		m->a = insn->k;
		return 0;
	case BPF_LD | BPF_MEM:
		if (!(m->stored >> insn->k & 1))
			break;
		m->a = m->scratch[insn->k];
		return 0;
	case BPF_ST:
		m->scratch[insn->k] = m->a;
		m->stored |= 1 << insn->k;
		return 0;
	case BPF_MISC | BPF_TAX:
		m->x = m->a;
		return 0;
	}
	bpf_sim__fail(m->sim, "instruction %#x with %u", insn->code, insn->k);
	return 0;
}

void classic_kernel__run(const struct classic_program *program, const struct fake_sample *sample,
			 struct fake_run *run)
{
	const struct classic_insn *insn = &program->code.insns[program->code.start];
	struct machine m = { sample, &run->sim };

	memset(run, 0, sizeof(*run));
	run->sim.big_endian = program->big_endian;
	check(&m, insn, BPF_MAXINSNS - program->code.start);
	if (run->sim.error[0])
		return;

	fill(&m);
	while (insn->code != BPF_RET)
		insn += 1 + step(&m, insn);
	run->kept = insn->k;
}
