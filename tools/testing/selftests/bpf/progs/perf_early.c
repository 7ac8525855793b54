// SPDX-License-Identifier: GPL-2.0
#include <vmlinux.h>
#include <bpf/bpf_helpers.h>

extern void *bpf_cast_to_kern_ctx(void *ctx) __ksym;

__u64 keep_one_in;

__u64 runs;
__u64 flags_seen;	/* every bit of sample_flags that any run saw */
__u64 last_addr;
__u64 last_period;
long stack_result;
__u64 stack[8];
void *watched;

SEC("perf_event")
int judge(struct bpf_perf_event_data *ctx)
{
	struct bpf_perf_event_data_kern *kctx = bpf_cast_to_kern_ctx(ctx);

	flags_seen |= kctx->data->sample_flags;
	last_addr = ctx->addr;
	last_period = ctx->sample_period;
	runs++;
	return keep_one_in && runs % keep_one_in == 0;
}

SEC("perf_event")
int get_stack(struct bpf_perf_event_data *ctx)
{
	stack_result = bpf_get_stack(ctx, stack, sizeof(stack), BPF_F_USER_STACK);
	return 1;
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, int (void *));
} next SEC(".maps") = {
	.values = { (void *)get_stack },
};

SEC("perf_event")
int tail_call_get_stack(struct bpf_perf_event_data *ctx)
{
	bpf_tail_call(ctx, &next, 0);
	return 0;
}

/* Sets off a breakpoint while a program is running. */
SEC("perf_event")
int read_watched(struct bpf_perf_event_data *ctx)
{
	char byte;

	if (watched)
		bpf_probe_read_user(&byte, sizeof(byte), watched);
	watched = NULL;
	return 0;
}

char _license[] SEC("license") = "GPL";
