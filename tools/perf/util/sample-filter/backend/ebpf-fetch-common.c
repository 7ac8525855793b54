// SPDX-License-Identifier: GPL-2.0
/* The few instructions that every kind of fetch is made of. */
#include <errno.h>

#include "ebpf-fetch-private.h"

void filter_fetch__member(struct filter_fetch *f, int dst, int base, const char *type,
			  const char *path)
{
	struct filter_member member;

	if (f->e->err)
		return;
	if (f->kernel->member(f->kernel->priv, type, path, &member))
		bpf_emit__fail(f->e, -EOPNOTSUPP);
	else
		bpf_emit__ldx(f->e, member.size, dst, base, member.offset);
}

void filter_fetch__data(struct filter_fetch *f, int dst, const char *path)
{
	filter_fetch__member(f, dst, FILTER_REG_DATA, "perf_sample_data", path);
}

void filter_fetch__address(struct filter_fetch *f, int dst, int base, int offset)
{
	bpf_emit__mov_reg(f->e, dst, base);
	bpf_emit__alu_imm(f->e, BPF_ADD, dst, offset);
}

void filter_fetch__clear(struct filter_fetch *f, int slot, int bytes)
{
	for (int at = 0; at < bytes; at += 8)
		bpf_emit__st_imm(f->e, 8, BPF_REG_10, slot + at, 0);
}

int filter_fetch__reserve(struct filter_fetch *f, int bytes)
{
	f->stack_size += bytes;
	return -f->stack_size;
}

void filter_fetch__call_glob(struct filter_fetch *f, enum filter_func func, int slot, int index)
{
	if (f->funcs[func] == BPF_EMIT_NO_LABEL)
		f->funcs[func] = bpf_emit__label(f->e);
	filter_fetch__address(f, BPF_REG_1, BPF_REG_10, slot);
	bpf_emit__mov_imm(f->e, BPF_REG_2, index);
	bpf_emit__call_label(f->e, f->funcs[func]);
}

bool filter_fetch__can_fail(uint64_t sources)
{
	enum filter_source source;

	filter_sources__for_each(sources, source) {
		if (filter_sources[source].cost == FILTER_COST_LOCK)
			return true;
	}
	return false;
}
