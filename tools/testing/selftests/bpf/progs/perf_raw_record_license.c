// SPDX-License-Identifier: GPL-2.0
#include <vmlinux.h>
#include <bpf/bpf_helpers.h>

#include "bpf_misc.h"

extern long bpf_perf_read_raw_record(struct bpf_perf_event_data *ctx, void *buf, __u32 size,
				     __u32 offset, __u64 flags) __ksym;

SEC("?perf_event")
__failure __msg("cannot call GPL-restricted function from non-GPL compatible program")
int helper_without_gpl(void *ctx)
{
	return bpf_read_raw_record(ctx, NULL, 0, BPF_F_GET_RAW_RECORD_SIZE);
}

SEC("?perf_event")
__failure __msg("cannot call kernel function from non-GPL compatible program")
int kfunc_without_gpl(void *ctx)
{
	return bpf_perf_read_raw_record(ctx, NULL, 0, 0, BPF_F_GET_RAW_RECORD_SIZE);
}

/* Only to make the verifier refuse the calls above. This file is GPL-2.0. */
char _license[] SEC("license") = "Proprietary";
