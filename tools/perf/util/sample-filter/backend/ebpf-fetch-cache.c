// SPDX-License-Identifier: GPL-2.0
/*
 * A cache of the mappings that bpf_find_vma() has found. With interrupts off, that helper
 * costs three times as much as all the rest of a rejected sample: it needs an interrupt of
 * its own to release the mmap lock.
 *
 * Each CPU has a few entries, chosen by address. An entry is good while its address space
 * has not been locked for writing, which mm->mm_lock_seq tells since Linux 6.4. An mm's
 * memory is used again, so the task and the number of its execs are compared too.
 */
#include "../lang/bits.h"
#include "ebpf-fetch-private.h"

/* Few libraries share a megabyte. */
#define INDEX_SHIFT	20

#define REG_ENTRY	BPF_REG_8

/* An entry has these words, and then a copy of the slots. */
enum { KEY_MM, KEY_SEQUENCE, KEY_TASK, KEY_EXECS, NR_KEYS };

#define AT_COPY		(8 * NR_KEYS)

_Static_assert(AT_COPY + AT_NAME + FILTER_NAME_SIZE == FILTER_CACHE_ENTRY_SIZE, "a cache entry");

static const char *sequence_member(const struct filter_kernel *kernel)
{
	static const char * const names[] = { "mm_lock_seq.sequence", "mm_lock_seq" };
	struct filter_member member;

	for (int i = 0; i < FILTER_ARRAY_SIZE(names); i++) {
		if (!kernel->member(kernel->priv, "mm_struct", names[i], &member))
			return names[i];
	}
	return NULL;
}

bool filter_kernel__can_cache(const struct filter_kernel *kernel, uint64_t sources)
{
	return (filter_sources__closure(sources) & FILTER_SRC(CODE_FILE)) &&
	       sequence_member(kernel);
}

static void copy_words(struct filter_fetch *f, int to, int to_at, int from, int from_at, int bytes)
{
	for (int at = 0; at < bytes; at += 8) {
		bpf_emit__ldx(f->e, 8, BPF_REG_0, from, from_at + at);
		bpf_emit__stx(f->e, 8, to, to_at + at, BPF_REG_0);
	}
}

void filter_cache__look_up(struct filter_fetch *f, int slot, int bytes, int done)
{
	struct bpf_emit *e = f->e;
	int miss = bpf_emit__label(e), ip = f->slots[FILTER_SRC_IP];

	bpf_emit__ldx(e, 8, BPF_REG_0, BPF_REG_10, ip);
	bpf_emit__alu_imm(e, BPF_RSH, BPF_REG_0, INDEX_SHIFT);
	bpf_emit__alu_imm(e, BPF_AND, BPF_REG_0, FILTER_CACHE_ENTRIES - 1);
	bpf_emit__stx(e, 4, BPF_REG_10, f->scratch, BPF_REG_0);
	bpf_emit__map(e, BPF_REG_1, f->cache_fd);
	filter_fetch__address(f, BPF_REG_2, BPF_REG_10, f->scratch);
	bpf_emit__call(e, BPF_FUNC_map_lookup_elem);
	bpf_emit__jmp_imm(e, BPF_JEQ, BPF_REG_0, 0, done);
	bpf_emit__mov_reg(e, REG_ENTRY, BPF_REG_0);

	/* Key N goes in register N + 1. The sequence is read before any search. */
	bpf_emit__call(e, BPF_FUNC_get_current_task_btf);
	filter_fetch__member(f, 1 + KEY_MM, BPF_REG_0, "task_struct", "mm");
	bpf_emit__jmp_imm(e, BPF_JEQ, 1 + KEY_MM, 0, done);
	filter_fetch__member(f, 1 + KEY_SEQUENCE, 1 + KEY_MM, "mm_struct",
			     sequence_member(f->kernel));
	filter_fetch__member(f, 1 + KEY_TASK, BPF_REG_0, "task_struct", "start_time");
	filter_fetch__member(f, 1 + KEY_EXECS, BPF_REG_0, "task_struct", "self_exec_id");

	for (int key = 0; key < NR_KEYS; key++) {
		bpf_emit__ldx(e, 8, BPF_REG_0, REG_ENTRY, 8 * key);
		bpf_emit__jmp_reg(e, BPF_JNE, BPF_REG_0, 1 + key, miss);
	}
	bpf_emit__ldx(e, 8, BPF_REG_5, BPF_REG_10, ip);
	bpf_emit__ldx(e, 8, BPF_REG_0, REG_ENTRY, AT_COPY + AT_START);
	bpf_emit__jmp_reg(e, BPF_JLT, BPF_REG_5, BPF_REG_0, miss);
	bpf_emit__ldx(e, 8, BPF_REG_0, REG_ENTRY, AT_COPY + AT_END);
	bpf_emit__jmp_reg(e, BPF_JGE, BPF_REG_5, BPF_REG_0, miss);
	copy_words(f, BPF_REG_10, slot, REG_ENTRY, AT_COPY, bytes);
	bpf_emit__goto(e, done);

	bpf_emit__bind(e, miss);
	for (int key = 0; key < NR_KEYS; key++)
		bpf_emit__stx(e, 8, REG_ENTRY, 8 * key, 1 + key);
}

/* After a search that has failed, the slots say that the mapping ends at 0. */
void filter_cache__store(struct filter_fetch *f, int slot, int bytes)
{
	copy_words(f, REG_ENTRY, AT_COPY, BPF_REG_10, slot, bytes);
}
