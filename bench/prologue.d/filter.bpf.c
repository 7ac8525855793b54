// SPDX-License-Identifier: GPL-2.0
/*
 * The same filter twice: behind perf's prologue, and with BY_HAND as libbpf users write it.
 */
#include <linux/bpf.h>
#include <asm/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#ifdef BY_HAND
int kept;

SEC("uprobe")
int BPF_KPROBE(big, void *req, int fd)
{
	void *body;
	long len;

	if (bpf_probe_read_user(&body, sizeof(body), req + 8) ||
	    bpf_probe_read_user(&len, sizeof(len), body + 8))
		return 0;
	if (len > 65536 && fd >= 0)
		kept++;
	return 0;
}
#else
SEC("exec=./target;big=send_reply req->body->len fd")
int big(void *ctx, int err, long len, long fd)
{
	return !err && len > 65536 && fd >= 0;
}
#endif

char _license[] SEC("license") = "GPL";
