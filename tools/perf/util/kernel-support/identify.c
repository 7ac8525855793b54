// SPDX-License-Identifier: GPL-2.0
/*
 * That a kernel accepts a bit, a helper or an ioctl does not say what it means by it: another
 * kernel may have given the number to something else. So each feature must show that it does
 * its job, or give its name.
 */
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/perf_sample_filter.h>
#include <uapi/linux/filter.h>
#ifdef HAVE_LIBBPF_SUPPORT
#include <bpf/bpf.h>
#include <bpf/btf.h>
#endif

#include "identify.h"
#include "perf-sys.h"
#include "util/util.h"

/* Each trial faults in twice this many pages, and expects the faults in half to be dropped. */
#define NR_DROPS	5

/* An event that anyone who may use perf at all can open. */
static int open_event(u64 config, u64 read_format)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= config,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_ADDR,
		.read_format	= read_format,
		.disabled	= 1,
		.exclude_kernel	= 1,
	};

	return sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* For a user who may not try a feature: anyone can read the names in the kernel's BTF. */
static bool btf_has_name(const char *name __maybe_unused)
{
	bool found = false;
#ifdef HAVE_LIBBPF_SUPPORT
	struct btf *btf = btf__load_vmlinux_btf();

	found = btf && btf__find_str(btf, name) > 0;
	btf__free(btf);
#endif
	return found;
}

static bool drop_first_pages(int event, const char *pages)
{
	u32 low_half = offsetof(struct perf_filter_data, addr) + 4 * host_is_bigendian();
	struct sock_filter insns[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, low_half),
		BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, (u32)(uintptr_t)pages),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, NR_DROPS * page_size, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, 1),
	};
	struct perf_sample_filter_attr attr = {
		.insns = (uintptr_t)insns, .nr_insns = ARRAY_SIZE(insns),
	};

	return !ioctl(event, PERF_EVENT_IOC_SET_SAMPLE_FILTER, &attr);
}

/* Without a filter, the first pages are dropped because the kernel faults them in. */
static bool counts_drops(int event, char *pages, bool filtered)
{
	u64 values[3];

	if (filtered && !drop_first_pages(event, pages))
		return false;

	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	for (int i = 0; i < 2 * NR_DROPS; i++) {
		if (i < NR_DROPS && !filtered)
			syscall(SYS_getcpu, pages + i * page_size, NULL, NULL);
		else
			WRITE_ONCE(pages[i * page_size], 1);
	}
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);

	/* The kernel may have had a fault or two of its own, as in delivering a signal. */
	return read(event, values, sizeof(values)) == 2 * sizeof(u64) &&
	       values[1] >= NR_DROPS && values[1] < 2 * NR_DROPS;
}

static bool try_dropping(bool filtered, const char *btf_name)
{
	int event = open_event(PERF_COUNT_SW_PAGE_FAULTS, PERF_FORMAT_DROPPED);
	size_t size = 2 * NR_DROPS * page_size;
	bool works = false;
	char *pages;

	if (event < 0)
		return (errno == EACCES || errno == EPERM) && btf_has_name(btf_name);

	pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages != MAP_FAILED) {
		/* One fault must bring in one page. */
		madvise(pages, size, MADV_NOHUGEPAGE);
		works = counts_drops(event, pages, filtered);
		munmap(pages, size);
	}
	close(event);
	return works;
}

bool identify_format_dropped(void)
{
	return try_dropping(/*filtered=*/false, "PERF_FORMAT_DROPPED");
}

bool identify_sample_filter(void)
{
	return try_dropping(/*filtered=*/true, "perf_filter_loads");
}

#ifdef HAVE_LIBBPF_SUPPORT
#define INSN(op, dst, src, constant) \
	{ .code = (op), .dst_reg = BPF_REG_##dst, .src_reg = BPF_REG_##src, .imm = (constant) }
#define SET(dst, constant)	INSN(BPF_ALU64 | BPF_MOV | BPF_K, dst, 0, constant)
#define CALL(helper)		INSN(BPF_JMP | BPF_CALL, 0, 0, BPF_FUNC_##helper)
#define EXIT			INSN(BPF_JMP | BPF_EXIT, 0, 0, 0)

/* The verifier refuses this call for its arguments, and its log names the helper. */
bool identify_raw_record(void)
{
	static const struct bpf_insn insns[] = { CALL(read_raw_record), EXIT };
	char log[1024] = "";

	LIBBPF_OPTS(bpf_prog_load_opts, opts, .log_buf = log, .log_size = sizeof(log),
		    .log_level = 1);
	int prog = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, NULL, "GPL", insns, ARRAY_SIZE(insns),
				 &opts);

	if (prog >= 0)
		close(prog);
	if (!*log)
		return btf_has_name("BPF_FUNC_read_raw_record");
	return strstr(log, "call bpf_read_raw_record#");
}

/* Returns 1 if the kernel links such a program with @flags, 0 if not, and -1 if it loads none. */
static int links(const struct bpf_insn *insns, size_t nr, u32 flags)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts, .flags = flags);
	int prog = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, NULL, "GPL", insns, nr, NULL);
	int event, link;

	if (prog < 0)
		return -1;

	event = open_event(PERF_COUNT_SW_DUMMY, 0);
	link = bpf_link_create(prog, event, BPF_PERF_EVENT, &opts);
	if (link >= 0)
		close(link);
	if (event >= 0)
		close(event);
	close(prog);
	return link >= 0;
}

/* Older kernels ignore the flags. This one is refused just where a call chain is needed. */
bool identify_early_discard(void)
{
	static const struct bpf_insn plain[] = { SET(0, 0), EXIT };
	static const struct bpf_insn gets_stack[] = {
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, 2, 10, 0),
		INSN(BPF_ALU64 | BPF_ADD | BPF_K, 2, 0, -8),
		SET(3, 8), SET(4, 0), CALL(get_stack), SET(0, 0), EXIT,
	};
	int linked = links(plain, ARRAY_SIZE(plain), BPF_F_PERF_EARLY);

	if (linked < 0)
		return btf_has_name("prog_early");	/* of struct perf_event */
	return linked && !links(gets_stack, ARRAY_SIZE(gets_stack), BPF_F_PERF_EARLY);
}
#endif /* HAVE_LIBBPF_SUPPORT */
