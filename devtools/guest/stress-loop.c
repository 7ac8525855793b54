// SPDX-License-Identifier: GPL-2.0
/*
 * stress-loop SEED STEPS
 *
 * Two threads, each on its own CPU, open, fork, read and close perf events with
 * random attributes, and attach programs and random sample filters. They share
 * their events, so one often uses what the other is taking down. The kernel's
 * log is the verdict.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <linux/hw_breakpoint.h>
#include <sys/wait.h>

#include "ibs_helpers.h"
#include "stress-filters.h"

#define SLOTS		12
#define RING_SIZE	(3 * 4096)

static int events[SLOTS], links[SLOTS];
static void *rings[SLOTS];
static int sample_prog, trace_prog;
static __u32 op_type, fetch_type, tracepoint;
static long steps, opened, linked, reads, filters, filters_on_ibs, refused_filters;
static bool is_ibs[SLOTS];
static volatile long watched;

/* Keeps every other sample at random; on a perf event, it first reads the raw record. */
static int load_program(enum bpf_prog_type type)
{
	static const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD | BPF_K, BPF_REG_2, .imm = -128 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, .imm = 128 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_4 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_read_raw_record },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 },
		{ BPF_ALU64 | BPF_AND | BPF_K, BPF_REG_0, .imm = 1 },
		{ BPF_JMP | BPF_EXIT },
	};
	int first = type == BPF_PROG_TYPE_PERF_EVENT ? 0 : 5, fd;
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insns = (unsigned long)&code[first];
	attr.insn_cnt = LENGTH(code) - first;
	attr.license = (unsigned long)"GPL";
	fd = bpf(BPF_PROG_LOAD, &attr);
	if (fd < 0)
		err(1, "load a program");
	return fd;
}

static void choose_source(struct perf_event_attr *attr)
{
	switch (pick(8)) {
	case 0:
		attr->config = one_in(2) ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
		attr->sample_period = 50000000;
		break;
	case 1:
		attr->type = PERF_TYPE_BREAKPOINT;
		attr->bp_type = HW_BREAKPOINT_W;
		attr->bp_addr = (unsigned long)&watched;
		attr->bp_len = sizeof(watched);
		break;
	case 2:
		attr->type = PERF_TYPE_TRACEPOINT;
		attr->config = tracepoint;
		break;
	case 3:
		attr->precise_ip = 1;
		/* fall through */
	case 4:
	case 5:
		attr->type = attr->precise_ip ? PERF_TYPE_HARDWARE :
			     one_in(3) ? fetch_type : op_type;
		attr->config = 0;
		attr->config2 = pick(8) | !one_in(8);
		attr->sample_period = 16 << pick(20);
		attr->freq = one_in(4);
		if (attr->freq)
			attr->sample_freq = 1 + pick(250);
		break;
	default:
		attr->sample_period = pick(4);
	}
}

static void replace(int *slot, int fd)
{
	int old = __atomic_exchange_n(slot, fd, __ATOMIC_SEQ_CST);

	if (old > 0)
		close(old);
}

static void replace_ring(int slot, void *ring)
{
	void *old = __atomic_exchange_n(&rings[slot], ring, __ATOMIC_SEQ_CST);

	if (old && old != MAP_FAILED)
		munmap(old, RING_SIZE);
}

static void open_event(int slot)
{
	/* A random filter is attached only if the event samples all that it loads. */
	__u64 fields = one_in(2) ? pick(PERF_SAMPLE_MAX) :
		       (PERF_SAMPLE_MAX - 1) & ~(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_READ);
	struct perf_event_attr attr = page_fault_attr(fields & ~(PERF_SAMPLE_BRANCH_STACK |
								 PERF_SAMPLE_AUX));
	bool whole_cpu = one_in(4);
	int fd;

	choose_source(&attr);
	attr.read_format = pick(2 * PERF_FORMAT_DROPPED);
	attr.sample_regs_user = 1 + pick(0xfff);
	attr.sample_regs_intr = 1 + pick(0xfff);
	attr.sample_stack_user = 8 * pick(64);
	attr.disabled = one_in(4);
	attr.inherit = one_in(2);
	attr.inherit_stat = one_in(4);
	attr.exclude_user = one_in(4);
	attr.exclude_kernel = one_in(2);
	attr.exclude_idle = one_in(16);
	attr.write_backward = one_in(8);
	attr.sample_id_all = one_in(2);

	fd = open_attr(&attr, whole_cpu ? -1 : 0, whole_cpu || one_in(2) ? sched_getcpu() : -1,
		       one_in(4) ? events[pick(SLOTS)] : -1);
	if (fd < 0)
		return;

	__atomic_add_fetch(&opened, 1, __ATOMIC_RELAXED);
	replace_ring(slot, mmap(NULL, RING_SIZE, PROT_READ | (one_in(2) ? PROT_WRITE : 0),
				MAP_SHARED, fd, 0));
	replace(&links[slot], -1);
	replace(&events[slot], fd);
	is_ibs[slot] = attr.type == op_type || attr.type == fetch_type;
}

static void change_filter(int slot)
{
	int fd = events[slot], err;

	if (one_in(8)) {
		one_in(2) ? remove_filter(fd) : share_filter(fd, events[pick(SLOTS)]);
		return;
	}
	err = attach_random_filter(fd);
	__atomic_add_fetch(&filters, !err, __ATOMIC_RELAXED);
	__atomic_add_fetch(&filters_on_ibs, !err && is_ibs[slot], __ATOMIC_RELAXED);
	__atomic_add_fetch(&refused_filters, err == -EINVAL || err == -EACCES || err == -E2BIG,
			   __ATOMIC_RELAXED);
}

static void link_program(int slot)
{
	union bpf_attr attr;
	int link;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = one_in(4) ? trace_prog : sample_prog;
	attr.link_create.target_fd = events[slot];
	attr.link_create.attach_type = BPF_PERF_EVENT;
	attr.link_create.flags = one_in(2) ? BPF_F_PERF_EARLY : 0;
	link = bpf(BPF_LINK_CREATE, &attr);
	__atomic_add_fetch(&linked, link >= 0, __ATOMIC_RELAXED);
	replace(&links[slot], link);
}

static void cause_samples(void)
{
	fault_in_user(pick(4) + 1);
	fault_in_kernel(pick(4) + 1);
	watched = 1;
	syscall(__NR_getcpu, &watched, NULL, NULL);
	syscall(__NR_getppid);
}

static void read_event(int slot)
{
	__u64 values[128];

	if (read(events[slot], values, pick(sizeof(values))) > 0)
		__atomic_add_fetch(&reads, 1, __ATOMIC_RELAXED);
}

static void fork_child(int slot)
{
	pid_t pid = fork();

	if (!pid) {
		cause_samples();
		_exit(0);
	}
	read_event(slot);
	waitpid(pid, NULL, 0);
}

static void step(void)
{
	int slot = pick(SLOTS);
	/* Any less, and a clock would leave an emulator no time for anything else. */
	__u64 period = 5000000 + pick(50000000);

	switch (pick(22)) {
	case 0 ... 3:
		open_event(slot);
		break;
	case 4 ... 5:
		link_program(slot);
		break;
	case 6:
		replace(one_in(2) ? &links[slot] : &events[slot], -1);
		break;
	case 7:
		if (one_in(4))
			fork_child(slot);
		break;
	case 8 ... 9:
		read_event(slot);
		break;
	case 10:
		ioctl(events[slot], one_in(4) ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
		break;
	case 11:
		ioctl(events[slot], PERF_EVENT_IOC_PERIOD, &period);
		break;
	case 12 ... 16:
		change_filter(slot);
		break;
	case 17:
		run_from_a_file();
		break;
	default:
		cause_samples();
	}
}

static void *run(void *first_seed)
{
	cpu_set_t cpus;

	seed = (unsigned long)first_seed;
	CPU_ZERO(&cpus);
	CPU_SET(seed % 2, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "this needs two CPUs");

	for (long i = 0; i < steps; i++)
		step();
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long first_seed;
	pthread_t second;

	if (argc != 3)
		errx(2, "usage: stress-loop SEED STEPS");
	first_seed = 2 * strtoul(argv[1], NULL, 0);
	steps = atol(argv[2]);

	memset(events, -1, sizeof(events));
	op_type = ibs_op_attr(0, 0).type;
	fetch_type = ibs_fetch_attr(0, 0).type;
	tracepoint = read_number("/sys/kernel/tracing/events/syscalls/sys_enter_getppid/id");
	sample_prog = load_program(BPF_PROG_TYPE_PERF_EVENT);
	trace_prog = load_program(BPF_PROG_TYPE_TRACEPOINT);

	/* Few enough interrupts for a slow kernel, and enough to be throttled. */
	ibs_model_set_mode("free");
	write_number(IBS_MODEL "min_delay_ns", 1000000);
	write_number(MAX_SAMPLE_RATE, 500);

	pthread_create(&second, NULL, run, (void *)(first_seed + 1));
	run((void *)first_seed);
	pthread_join(second, NULL);

	printf("%ld events, %ld links, %ld reads, %lld IBS op interrupts\n", opened, linked, reads,
	       read_number(IBS_MODEL "op/raised"));
	printf("%ld sample filters, %ld of them on IBS; %ld refused\n", filters, filters_on_ibs,
	       refused_filters);
	return !opened || !linked || !reads || !filters_on_ibs || !refused_filters;
}
