// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the PMU's raw record from a BPF_PROG_TYPE_PERF_EVENT program.
 */
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <linux/bpf_verifier.h>
#include <linux/btf.h>
#include <linux/btf_ids.h>
#include <linux/filter.h>
#include <linux/init.h>
#include <linux/perf_event.h>

#include "bpf_raw_record.h"

BPF_CALL_4(bpf_read_raw_record, struct bpf_perf_event_data_kern *, ctx,
	   void *, buf, u32, size, u64, flags)
{
	return read_raw_record(ctx->data, buf, size, 0, flags, true);
}

const struct bpf_func_proto bpf_read_raw_record_proto = {
	.func		= bpf_read_raw_record,
	.gpl_only	= true,
	.ret_type	= RET_INTEGER,
	.arg1_type	= ARG_PTR_TO_CTX,
	.arg2_type	= ARG_PTR_TO_MEM_OR_NULL | MEM_WRITE,
	.arg3_type	= ARG_MEM_SIZE_OR_ZERO,
	.arg4_type	= ARG_ANYTHING,
};

__bpf_kfunc_start_defs();

/**
 * bpf_perf_read_raw_record - copy any part of the sample's raw record
 * @ctx: the context of a perf event program
 * @buf__nullable: where to copy to; may be NULL with BPF_F_GET_RAW_RECORD_SIZE
 * @buf__sz: the size of the buffer, a multiple of 4
 * @offset: the first byte of the record to copy
 * @flags: 0 or BPF_F_GET_RAW_RECORD_SIZE
 *
 * Like the bpf_read_raw_record() helper, but it starts at @offset and goes on
 * through all fragments of the record.
 *
 * Return: the bytes copied, which is 0 from the end of the record on; the size
 * of the whole record with BPF_F_GET_RAW_RECORD_SIZE; -ENOENT if the sample has
 * no raw record; -EINVAL for a bad flag, buffer or size.
 */
__bpf_kfunc long bpf_perf_read_raw_record(struct bpf_perf_event_data *ctx, void *buf__nullable,
					  u32 buf__sz, u32 offset, u64 flags)
{
	struct bpf_perf_event_data_kern *kctx = (struct bpf_perf_event_data_kern *)ctx;

	return read_raw_record(kctx->data, buf__nullable, buf__sz, offset, flags, false);
}

__bpf_kfunc_end_defs();

BTF_KFUNCS_START(raw_record_kfunc_ids)
BTF_ID_FLAGS(func, bpf_perf_read_raw_record)
BTF_KFUNCS_END(raw_record_kfunc_ids)

/*
 * Perf event programs share one kfunc hook with other tracing program types.
 * Their contexts are different, so refuse this kfunc to them.
 */
static int raw_record_kfunc_filter(const struct bpf_prog *prog, u32 kfunc_id)
{
	if (resolve_prog_type(prog) == BPF_PROG_TYPE_PERF_EVENT)
		return 0;

	return btf_id_set8_contains(&raw_record_kfunc_ids, kfunc_id) ? -EACCES : 0;
}

static const struct btf_kfunc_id_set raw_record_kfunc_set = {
	.owner	= THIS_MODULE,
	.set	= &raw_record_kfunc_ids,
	.filter	= raw_record_kfunc_filter,
};

static int __init raw_record_kfunc_init(void)
{
	return register_btf_kfunc_id_set(BPF_PROG_TYPE_PERF_EVENT, &raw_record_kfunc_set);
}
late_initcall(raw_record_kfunc_init);
