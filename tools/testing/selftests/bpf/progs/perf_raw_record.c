// SPDX-License-Identifier: GPL-2.0
#include <vmlinux.h>
#include <bpf/bpf_helpers.h>

extern long bpf_perf_read_raw_record(struct bpf_perf_event_data *ctx, void *buf, __u32 size,
				     __u32 offset, __u64 flags) __ksym;

/* The call to make on the next sample */
bool armed;
bool use_kfunc;
bool null_buf;
__u32 size;
__u32 offset;
__u64 flags;

/* The results of that call */
long result;
__u8 buf[128];
__u64 seen_ip;
__u64 seen_sp;

/* Keeps only the sample that it has read, so that the two can be compared. */
SEC("perf_event")
int read_once(struct bpf_perf_event_data *ctx)
{
	__u64 len = size;

	if (!armed || len > sizeof(buf))
		return 0;

	if (use_kfunc && null_buf)
		result = bpf_perf_read_raw_record(ctx, NULL, 0, offset, flags);
	else if (use_kfunc)
		result = bpf_perf_read_raw_record(ctx, buf, len, offset, flags);
	else if (null_buf)
		result = bpf_read_raw_record(ctx, NULL, 0, flags);
	else
		result = bpf_read_raw_record(ctx, buf, len, flags);

#ifdef __TARGET_ARCH_x86
	seen_ip = ctx->regs.ip;
	seen_sp = ctx->regs.sp;
#endif
	armed = false;
	return 1;
}

char _license[] SEC("license") = "GPL";
