// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the pinned filter without perf.
 *
 * pin-client rules	prints what comes of requests and tables that perf would not make
 * pin-client kill N	starts N recordings, kills each at a random moment, and prints
 *			how many had stored their table by then
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "bpf_skel/filter_pin/abi.h"

#define PAGE		4096
#define NR_FAULTS	10
/* In the pt_regs of x86-64 */
#define SP_OFFSET	152
#define CS_OFFSET	136
#define SP_BIT		(1 << 7)

static struct filter_pin_request request;
static int walker, gatekeeper;

static int bpf(enum bpf_cmd cmd, union bpf_attr *attr)
{
	int ret = syscall(SYS_bpf, cmd, attr, sizeof(*attr));

	return ret < 0 ? -errno : ret;
}

static int open_pin(const char *name)
{
	char path[80];
	union bpf_attr attr;
	int fd;

	snprintf(path, sizeof(path), "/sys/fs/bpf/perf_filter/%s_v%d", name, FILTER_PIN_VERSION);
	memset(&attr, 0, sizeof(attr));
	attr.pathname = (uintptr_t)path;
	attr.file_flags = BPF_F_RDONLY;
	fd = bpf(BPF_OBJ_GET, &attr);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static int ask(enum filter_pin_op op, size_t size)
{
	union bpf_attr attr;
	int ret;

	request.op = op;
	memset(&attr, 0, sizeof(attr));
	attr.test.prog_fd = gatekeeper;
	attr.test.ctx_in = (uintptr_t)&request;
	attr.test.ctx_size_in = size;
	do
		ret = bpf(BPF_PROG_TEST_RUN, &attr) ?: (int)attr.test.retval;
	while (ret == -ENOMEM);
	return ret;
}

/* A table that reads @source and, whatever its value, goes to @target. */
static int store(enum filter_source source, int offset, int target)
{
	request.table.code.nr = (struct filter_table_sizes) { 1, 1, 1, 0 };
	request.table.code.steps[0] = (struct filter_table_step) {
		.source = source, .offset = offset, .size = 8, .nr_ranges = 1,
		.if_true = target, .if_false = target,
	};
	return ask(FILTER_PIN_STORE, sizeof(request));
}

static void filter_own_faults(void)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(event),
		.config = PERF_COUNT_SW_PAGE_FAULTS, .sample_period = 1, .exclude_kernel = 1,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_INTR, .sample_regs_intr = SP_BIT,
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = walker;
	attr.link_create.target_fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	attr.link_create.attach_type = BPF_PERF_EVENT;
	attr.link_create.perf_event.bpf_cookie = FILTER_PIN_COOKIE(0);
	if (bpf(BPF_LINK_CREATE, &attr) < 0)
		err(1, "attach");
}

static void fault(void)
{
	static volatile char page[PAGE] __attribute__((aligned(PAGE)));

	madvise((void *)page, PAGE, MADV_DONTNEED);
	*page = 1;
}

static void try_source(const char *name, enum filter_source source, int offset)
{
	const struct filter_pin_counts *counts = &request.counts;

	if (store(source, offset, FILTER_TABLE_DROP))
		errx(1, "cannot store a table");
	for (int i = 0; i < NR_FAULTS; i++)
		fault();
	ask(FILTER_PIN_COUNT, sizeof(request));
	printf("%s: %s\n", name, counts->dropped >= NR_FAULTS && !counts->undecided ? "read" :
	       counts->undecided >= NR_FAULTS && !counts->dropped ? "not read" : "mixed");
}

static void rules(void)
{
	printf("counts without a table: %d\n", ask(FILTER_PIN_COUNT, sizeof(request)));
	printf("short request: %d\n", ask(FILTER_PIN_STORE, sizeof(request) - 1));
	printf("unknown request: %d\n", ask(0, sizeof(request)));
	printf("loop: %d\n", store(FILTER_SRC_ADDR, 0, 0));

	filter_own_faults();
	try_source("address", FILTER_SRC_ADDR, 0);
	try_source("physical address", FILTER_SRC_PHYS_ADDR, 0);
	try_source("sampled register", FILTER_SRC_REGS, SP_OFFSET);
	try_source("other register", FILTER_SRC_REGS, CS_OFFSET);
	try_source("past the registers", FILTER_SRC_REGS, SP_OFFSET + 512);

	fflush(stdout);
	if (fork())
		wait(NULL);
	else
		printf("counts of the parent: %d\n", ask(FILTER_PIN_COUNT, sizeof(request)));
}

static void kill_recordings(int nr)
{
	volatile int *stage = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
				   -1, 0);
	int nr_stored = 0;

	srandom(1);
	while (nr--) {
		int awaited = random() % 3;
		pid_t child;

		*stage = 0;
		child = fork();
		if (child < 0)
			err(1, "fork");
		if (!child) {
			if (store(FILTER_SRC_ADDR, 0, FILTER_TABLE_DROP))
				errx(1, "cannot store a table");
			*stage = 1;
			filter_own_faults();
			for (*stage = 2;;)
				fault();
		}

		while (*stage < awaited && !waitpid(child, NULL, WNOHANG))
			usleep(100);
		usleep(random() % 1000);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		nr_stored += *stage > 0;
	}
	printf("%d\n", nr_stored);
}

int main(int argc, char **argv)
{
	walker = open_pin("walker");
	gatekeeper = open_pin("gatekeeper");
	if (argc > 2)
		kill_recordings(atoi(argv[2]));
	else
		rules();
	return 0;
}
