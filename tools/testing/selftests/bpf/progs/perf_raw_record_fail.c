// SPDX-License-Identifier: GPL-2.0
#include <vmlinux.h>
#include <bpf/bpf_helpers.h>

#include "bpf_misc.h"

extern long bpf_perf_read_raw_record(struct bpf_perf_event_data *ctx, void *buf, __u32 size,
				     __u32 offset, __u64 flags) __ksym;

__u8 buf[64];
const volatile __u8 read_only[64];

SEC("?kprobe")
__failure __msg("program of this type cannot use helper bpf_read_raw_record")
int helper_in_kprobe(void *ctx)
{
	return bpf_read_raw_record(ctx, buf, sizeof(buf), 0);
}

SEC("?tracepoint")
__failure __msg("program of this type cannot use helper bpf_read_raw_record")
int helper_in_tracepoint(void *ctx)
{
	return bpf_read_raw_record(ctx, buf, sizeof(buf), 0);
}

SEC("?tracepoint")
__failure __msg("calling kernel function bpf_perf_read_raw_record is not allowed")
int kfunc_in_tracepoint(void *ctx)
{
	return bpf_perf_read_raw_record(ctx, buf, sizeof(buf), 0, 0);
}

SEC("?perf_event")
__failure __msg("invalid access to map value")
int helper_buffer_too_small(void *ctx)
{
	return bpf_read_raw_record(ctx, buf, sizeof(buf) + 4, 0);
}

SEC("?perf_event")
__failure __msg("invalid access to map value")
int kfunc_buffer_too_small(void *ctx)
{
	return bpf_perf_read_raw_record(ctx, buf, sizeof(buf) + 4, 0, 0);
}

SEC("?perf_event")
__failure __msg("write into map forbidden")
int helper_buffer_read_only(void *ctx)
{
	return bpf_read_raw_record(ctx, (void *)read_only, sizeof(read_only), 0);
}

SEC("?perf_event")
__failure __msg("write into map forbidden")
int kfunc_buffer_read_only(void *ctx)
{
	return bpf_perf_read_raw_record(ctx, (void *)read_only, sizeof(read_only), 0, 0);
}

SEC("?perf_event")
__failure __msg("R1 type=map_value expected=ctx")
int helper_without_context(void *ctx)
{
	return bpf_read_raw_record((void *)buf, buf, sizeof(buf), 0);
}

SEC("?perf_event")
__failure __msg("expected pointer to ctx")
int kfunc_without_context(void *ctx)
{
	return bpf_perf_read_raw_record((void *)buf, buf, sizeof(buf), 0, 0);
}

char _license[] SEC("license") = "GPL";
