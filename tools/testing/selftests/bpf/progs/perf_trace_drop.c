// SPDX-License-Identifier: GPL-2.0
#include <vmlinux.h>
#include <bpf/bpf_helpers.h>

__u32 tid;
__u64 hits;

static int keep_one_in_four(void)
{
	return (__u32)bpf_get_current_pid_tgid() != tid || hits++ % 4 == 0;
}

SEC("kprobe")
int on_probe(void *ctx)
{
	return keep_one_in_four();
}

SEC("tracepoint")
int on_tracepoint(void *ctx)
{
	return keep_one_in_four();
}

char _license[] SEC("license") = "GPL";
