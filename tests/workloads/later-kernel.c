// SPDX-License-Identifier: GPL-2.0
/*
 * For LD_PRELOAD: makes an unpatched kernel look like a later one, which has given the
 * numbers of our features to other things. Each of those calls then succeeds.
 *
 * With LATER_KERNEL=ioctl only the ioctl is changed, for use on a patched kernel.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <linux/perf_sample_filter.h>
#include <sys/syscall.h>

#define REAL(name)	((long (*)(long, ...))dlsym(RTLD_NEXT, #name))

static bool only_the_ioctl(void)
{
	return getenv("LATER_KERNEL");
}

int ioctl(int fd, unsigned long request, void *argument)
{
	return request == PERF_EVENT_IOC_SET_SAMPLE_FILTER ? 0 : REAL(ioctl)(fd, request, argument);
}

/* The bit gives one more value, as ours does. */
static void change_event(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_DROPPED)
		attr->read_format ^= PERF_FORMAT_DROPPED | PERF_FORMAT_TOTAL_TIME_ENABLED;
}

static void change_bpf(int command, union bpf_attr *attr, struct bpf_insn *copy)
{
	if (command == BPF_LINK_CREATE && attr->link_create.flags == BPF_F_PERF_EARLY)
		attr->link_create.flags = 0;

	if (command != BPF_PROG_LOAD || attr->insn_cnt > 2)
		return;
	memcpy(copy, (void *)attr->insns, attr->insn_cnt * sizeof(*copy));
	if (copy->code == (BPF_JMP | BPF_CALL) && copy->imm == BPF_FUNC_read_raw_record) {
		copy->imm = BPF_FUNC_get_prandom_u32;
		attr->insns = (unsigned long)copy;
	}
}

long syscall(long number, ...)
{
	struct bpf_insn copy[2];
	long args[6];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open && !only_the_ioctl())
		change_event((void *)args[0]);
	if (number == SYS_bpf && !only_the_ioctl())
		change_bpf(args[0], (void *)args[1], copy);
	return REAL(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
