/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What bpf_read_raw_record() and its kfunc have in common.
 */
#ifndef _BPF_RAW_RECORD_H
#define _BPF_RAW_RECORD_H

#include <linux/bpf.h>
#include <linux/perf_event.h>

struct bpf_perf_event_data;

extern const struct bpf_func_proto bpf_read_raw_record_proto;

long bpf_perf_read_raw_record(struct bpf_perf_event_data *ctx, void *buf__nullable,
			      u32 buf__sz, u32 offset, u64 flags);

/* Copy up to @size bytes from @offset of the chain that starts with @frag. */
static inline long copy_raw_fragments(void *buf, u32 size, const struct perf_raw_frag *frag,
				      u32 offset)
{
	u32 copied = 0;

	for (;; frag = frag->next) {
		u32 skip = min(offset, frag->size);
		u32 len = min(size - copied, frag->size - skip);

		if (!frag->copy)
			memcpy(buf + copied, frag->data + skip, len);
		else if (len && frag->copy(buf + copied, frag->data, skip, len))
			return -EFAULT;

		offset -= skip;
		copied += len;
		if (copied == size || perf_raw_frag_last(frag))
			return copied;
	}
}

static __always_inline long read_raw_record(const struct perf_sample_data *data, void *buf,
					    u32 size, u32 offset, u64 flags, bool first_only)
{
	if (flags & ~BPF_F_GET_RAW_RECORD_SIZE)
		return -EINVAL;

	/* Without this bit, data->raw is whatever was on the stack. */
	if (!(data->sample_flags & PERF_SAMPLE_RAW))
		return -ENOENT;

	/* PERF_SAMPLE_RAW was asked of a PMU that has nothing to put there. */
	if (!data->raw)
		return -ENOENT;

	if (flags & BPF_F_GET_RAW_RECORD_SIZE)
		return data->raw->size;

	if (!buf)
		return -EINVAL;

	if (size % sizeof(u32))
		return -EINVAL;

	if (first_only)
		size = min(size, data->raw->frag.size);

	return copy_raw_fragments(buf, size, &data->raw->frag, offset);
}

#endif /* _BPF_RAW_RECORD_H */
