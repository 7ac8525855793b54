/* SPDX-License-Identifier: GPL-2.0 */
/*
 * AMD IBS events, and replay on the IBS model. The BPF selftests use this too.
 */
#ifndef __SELFTESTS_IBS_HELPERS_H
#define __SELFTESTS_IBS_HELPERS_H

#include "event_helpers.h"

#define IBS_SYSFS	"/sys/bus/event_source/devices/ibs_"
#define IBS_MODEL	"/sys/kernel/debug/ibs_model/"
#define NO_IBS		"this machine has neither AMD IBS nor the IBS model"
#define NO_MODEL	"replay needs the IBS model, and root"

#define IBS_PERIOD	0x1000
#define USER_TEXT	0x401000ULL
#define USER_DATA	0x7f0000001000ULL
#define KERNEL_TEXT	0xffffffff81000000ULL
#define KERNEL_DATA	0xffff888000100000ULL
#define PHYS_ADDR	0x12345000ULL

/* config2 */
#define SWFILT		(1ULL << 0)
#define LDOP		(1ULL << 1)
#define STOP		(1ULL << 2)

/* config, and the control registers */
#define OP_L3MISSONLY		(1ULL << 16)
#define FETCH_LATENCY(n)	((__u64)(n) << 32)
#define FETCH_PHYS_VALID	(1ULL << 52)
#define FETCH_L3MISSONLY	(1ULL << 59)
#define FETCH_L3_MISS		(1ULL << 61)

/* IBS_OP_DATA */
#define OP_BRANCH	(1ULL << 37)
#define OP_RIP_INVALID	(1ULL << 38)

/* IBS_OP_DATA2 */
#define OP_FROM_L3	1
#define OP_FROM_DRAM	3

/* IBS_OP_DATA3 */
#define OP_LOAD		(1ULL << 0)
#define OP_STORE	(1ULL << 1)
#define OP_L2_MISS	(1ULL << 7 | 1ULL << 20)
#define OP_LIN_VALID	(1ULL << 17)
#define OP_PHYS_VALID	(1ULL << 18)
#define OP_LATENCY(n)	((__u64)(n) << 32)

/* The registers of a sample, in the order of the raw record. */
struct ibs_op {
	__u64 ctl, rip, data, data2, data3, lin, phys, target;
};

struct ibs_fetch {
	__u64 ctl, lin, phys, extd;
};

enum ibs_landing { IN_USER, IN_KERNEL };

static inline bool is_kernel_address(__u64 addr)
{
	return (__s64)addr < 0;
}

static inline bool have_ibs(void)
{
	return !access(IBS_SYSFS "op", F_OK);
}

static inline bool have_ibs_model(void)
{
	return !access(IBS_MODEL "play", W_OK);
}

/*
 * Whether the driver uses the hardware's privilege filter. That has no sysfs
 * file, so look for fetchlat, which also came with Zen 6.
 */
static inline bool ibs_filters_modes(void)
{
	return !access(IBS_SYSFS "fetch/caps/fetchlat", F_OK);
}

static inline struct perf_event_attr ibs_attr(const char *type_file, __u64 config2,
					      __u64 sample_type)
{
	return (struct perf_event_attr){
		.size		= sizeof(struct perf_event_attr),
		.type		= read_number(type_file),
		.config2	= config2,
		.sample_period	= have_ibs_model() ? IBS_PERIOD : 64 * IBS_PERIOD,
		.sample_type	= sample_type,
		.read_format	= FORMAT_COUNTS,
	};
}

static inline struct perf_event_attr ibs_op_attr(__u64 config2, __u64 sample_type)
{
	return ibs_attr(IBS_SYSFS "op/type", config2, sample_type);
}

static inline struct perf_event_attr ibs_fetch_attr(__u64 config2, __u64 sample_type)
{
	return ibs_attr(IBS_SYSFS "fetch/type", config2, sample_type);
}

/* What perf opens for the modifier "u". */
static inline struct perf_event_attr user_only(struct perf_event_attr attr)
{
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.exclude_callchain_kernel = 1;
	return attr;
}

/* Copy the registers that follow the capability word of a raw record. */
static inline void ibs_registers(void *regs, size_t size, const void *raw, size_t raw_size)
{
	memset(regs, 0, size);
	memcpy(regs, (const char *)raw + 4, size < raw_size - 4 ? size : raw_size - 4);
}

static inline struct ibs_op raw_op(const struct sample *sample)
{
	struct ibs_op op;

	ibs_registers(&op, sizeof(op), sample->raw, sample->raw_size);
	return op;
}

static inline struct ibs_fetch raw_fetch(const struct sample *sample)
{
	struct ibs_fetch fetch;

	ibs_registers(&fetch, sizeof(fetch), sample->raw, sample->raw_size);
	return fetch;
}

/* This also zeroes the model's counts. */
static inline bool ibs_model_set_mode(const char *mode)
{
	int fd = open(IBS_MODEL "mode", O_WRONLY);
	bool done = write(fd, mode, strlen(mode)) > 0;

	close(fd);
	return done;
}

/* Switch the model to replay mode. Returns the file to play records to, or -1. */
static inline int ibs_replay_begin(void)
{
	return ibs_model_set_mode("replay") ? open(IBS_MODEL "play", O_WRONLY | O_CLOEXEC) : -1;
}

static inline void ibs_replay_end(int player)
{
	close(player);
	ibs_model_set_mode("free");
}

#define OP_LINE		"op op_ctl=%llu op_rip=%llu op_data=%llu op_data2=%llu op_data3=%llu " \
			"dc_lin_addr=%llu dc_phys_addr=%llu br_target=%llu lands=%s\n"
#define FETCH_LINE	"fetch fetch_ctl=%llu fetch_lin_addr=%llu fetch_phys_addr=%llu " \
			"fetch_extd_ctl=%llu lands=%s\n"

static inline bool play_op(int player, struct ibs_op op, enum ibs_landing landing)
{
	return dprintf(player, OP_LINE, op.ctl, op.rip, op.data, op.data2, op.data3, op.lin,
		       op.phys, op.target, landing == IN_KERNEL ? "kernel" : "user") > 0;
}

static inline bool play_fetch(int player, struct ibs_fetch fetch, enum ibs_landing landing)
{
	return dprintf(player, FETCH_LINE, fetch.ctl, fetch.lin, fetch.phys, fetch.extd,
		       landing == IN_KERNEL ? "kernel" : "user") > 0;
}

/* A user's load that came from DRAM, with every register valid. */
static inline struct ibs_op user_load(void)
{
	return (struct ibs_op){
		.rip	= USER_TEXT,
		.data2	= OP_FROM_DRAM,
		.data3	= OP_LOAD | OP_L2_MISS | OP_LIN_VALID | OP_PHYS_VALID | OP_LATENCY(300),
		.lin	= USER_DATA,
		.phys	= PHYS_ADDR,
	};
}

static inline struct ibs_fetch user_fetch(void)
{
	return (struct ibs_fetch){ .ctl = FETCH_PHYS_VALID, .lin = USER_TEXT, .phys = PHYS_ADDR };
}

/* Loads, stores and other ops, in both modes. An emulator samples only after a jump. */
static inline void ibs_workload(void)
{
#ifdef __x86_64__
	static long words[512];

	for (int i = 0; i < 20000; i++) {
		asm volatile("jmp 1f\n1: mov %0, %%rax\n"
			     "jmp 1f\n1: mov %%rax, %0\n"
			     "jmp 1f\n1: inc %%rax"
			     : "+m" (words[i % 512]) : : "rax", "cc");
	}
#endif
	for (int i = 0; i < 100; i++)
		syscall(__NR_getppid);
}

/* Whether an ordinary user may profile user mode, and nothing more. */
static inline bool default_paranoia(void)
{
	return read_number("/proc/sys/kernel/perf_event_paranoid") == 2;
}

/* What perf_event_open() says to @attr: 0 or -errno. */
static inline int try_open(struct perf_event_attr attr)
{
	int fd;

	attr.disabled = 1;
	fd = open_attr(&attr, 0, -1, -1);
	return fd < 0 ? fd : close(fd);
}

/* event_open() with no capabilities. */
static inline int event_open_unprivileged(struct event *event, struct perf_event_attr attr)
{
	uid_t uid = geteuid();
	int err;

	if (!uid && seteuid(65534))
		return -errno;
	err = event_open(event, attr, -1, 16);
	return seteuid(uid) ? -errno : err;
}

#endif /* __SELFTESTS_IBS_HELPERS_H */
