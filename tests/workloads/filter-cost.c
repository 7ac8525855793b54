// SPDX-License-Identifier: GPL-2.0
/*
 * filter-cost [empty]
 *
 * Faults pages in, and prints the nanoseconds that the BPF program of its parent
 * takes for each fault, by the kernel's own statistics. With "empty" it brings
 * its own program, which only returns 0.
 */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <linux/perf_event.h>

#include "bpf-stats.h"

#define PAGE	4096
#define PAGES	2000
#define BATCHES	40

static void attach_empty(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K }, { .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .sample_period = 1,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
	};
	int event = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	load.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	load.insns = (unsigned long)code;
	load.insn_cnt = 2;
	load.license = (unsigned long)"GPL";
	if (ioctl(event, PERF_EVENT_IOC_SET_BPF, bpf(BPF_PROG_LOAD, &load)))
		err(1, "attach");
}

int main(int argc, char **argv)
{
	volatile char *pages = mmap((void *)0x10000000, PAGES * PAGE, PROT_READ,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	int pid = argc > 1 ? getpid() : getppid();
	static union bpf_attr stats;
	double best = 0;

	if (argc > 1)
		attach_empty();
	stats.enable_stats.type = BPF_STATS_RUN_TIME;
	bpf(BPF_ENABLE_STATS, &stats);
	madvise((void *)pages, PAGES * PAGE, MADV_NOHUGEPAGE);

	/* The best batch is the one that nothing interrupted. */
	for (int batch = 0; batch < BATCHES; batch++) {
		double time[2], runs[2], each;

		madvise((void *)pages, PAGES * PAGE, MADV_DONTNEED);
		read_totals(pid, &time[0], &runs[0]);
		for (int i = 0; i < PAGES; i++)
			(void)pages[i * PAGE];
		read_totals(pid, &time[1], &runs[1]);

		if (runs[1] - runs[0] < PAGES)
			errx(1, "no BPF program ran");
		each = (time[1] - time[0]) / (runs[1] - runs[0]);
		if (!batch || each < best)
			best = each;
	}
	printf("%.2f ns\n", best);
	return 0;
}
