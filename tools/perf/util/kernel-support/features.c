// SPDX-License-Identifier: GPL-2.0
/* Probes of the running kernel, for features that cannot be told from its version. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#ifdef HAVE_LIBBPF_SUPPORT
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#endif

#include "util/cap.h"
#include "features.h"
#include "perf-sys.h"
#include "util/pmu.h"

/* The initial namespaces have fixed inode numbers. */
#define INITIAL_USER_NS	0xeffffffd
#define INITIAL_PID_NS	0xeffffffc

/* Whether perf is outside the initial namespace. @path is missing if the kernel has no others. */
static bool in_namespace(const char *path, ino_t initial)
{
	struct stat st;

	return !stat(path, &st) && st.st_ino != initial;
}

bool kernel_renumbers_users(void)
{
	return in_namespace("/proc/self/ns/user", INITIAL_USER_NS);
}

bool kernel_grants(int capability)
{
	return !kernel_renumbers_users() && perf_cap__capable(capability);
}

bool kernel_renumbers_pids(void)
{
	return in_namespace("/proc/self/ns/pid", INITIAL_PID_NS);
}

bool kernel_has_pmu(const char *pmu, const char *file)
{
	char path[PATH_MAX];

	return perf_pmu__pathname_scnprintf(path, sizeof(path), pmu, file) && !access(path, F_OK);
}

/* An event that anyone who may use perf at all can open, and that never fires. */
static int open_idle_event(u64 read_format)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_period	= 1,
		.read_format	= read_format,
		.disabled	= 1,
		.exclude_kernel	= 1,
	};

	return sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The fallback for users without the privilege to probe a feature: anyone can read BTF. */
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

static bool probe_format_dropped(void)
{
	int event = open_idle_event(PERF_FORMAT_DROPPED);

	if (event < 0 && (errno == EACCES || errno == EPERM))
		return btf_has_name("PERF_FORMAT_DROPPED");
	return event >= 0 && !close(event);
}

#ifdef HAVE_LIBBPF_SUPPORT
static bool probe_raw_record(void)
{
	int known = libbpf_probe_bpf_helper(BPF_PROG_TYPE_PERF_EVENT, BPF_FUNC_read_raw_record,
					    NULL);

	/* libbpf also says yes if loading failed before the verifier ran, as without privilege. */
	if (known > 0 && libbpf_probe_bpf_prog_type(BPF_PROG_TYPE_PERF_EVENT, NULL) <= 0)
		return btf_has_name("BPF_FUNC_read_raw_record");
	return known > 0;
}

static bool link_takes_flags(int prog, u32 flags)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts, .flags = flags);
	int event = open_idle_event(0);
	int link = bpf_link_create(prog, event, BPF_PERF_EVENT, &opts);

	if (link >= 0)
		close(link);
	if (event >= 0)
		close(event);
	return link >= 0;
}

static bool probe_early_discard(void)
{
	static const struct bpf_insn drop_all[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int prog = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, NULL, "GPL", drop_all,
				 ARRAY_SIZE(drop_all), NULL);
	bool early;

	if (prog < 0)
		return btf_has_name("prog_early");	/* of struct perf_event */

	/* Older kernels ignore the flags, so one that nobody defines must fail. */
	early = link_takes_flags(prog, BPF_F_PERF_EARLY) && !link_takes_flags(prog, 1U << 31);
	close(prog);
	return early;
}
#endif /* HAVE_LIBBPF_SUPPORT */

static bool is_at_least(unsigned int wanted_major, unsigned int wanted_minor)
{
	unsigned int major, minor;
	struct utsname uts;

	return !uname(&uts) && sscanf(uts.release, "%u.%u", &major, &minor) == 2 &&
	       (major > wanted_major || (major == wanted_major && minor >= wanted_minor));
}

/* Mainline has this behaviour from 7.3 at the latest, but no sysfs file that announces it. */
static bool probe_ibs_interrupt_regs(void)
{
	return kernel_has_pmu("ibs_op", "caps/interrupt_regs") || is_at_least(7, 3);
}

static bool pretend_stock_kernel(void)
{
	const char *stock = getenv("PERF_TEST_STOCK_KERNEL");

	return stock && !strcmp(stock, "1");
}

bool kernel_has_pmu_feature(const char *pmu, const char *file)
{
	return !pretend_stock_kernel() && kernel_has_pmu(pmu, file);
}

static bool probe(enum kernel_feature feature)
{
	/* To take a backport for an older kernel only leaves more to perf. */
	if (feature == KERNEL_PREPARED_SAMPLE)
		return is_at_least(6, 3);
	if (pretend_stock_kernel())
		return false;

	switch ((int)feature) {
	case KERNEL_FORMAT_DROPPED:
		return probe_format_dropped();
#ifdef HAVE_LIBBPF_SUPPORT
	case KERNEL_RAW_RECORD:
		return probe_raw_record();
	case KERNEL_EARLY_DISCARD:
		return probe_early_discard();
#endif
	case KERNEL_IBS_SWFILT:
		return kernel_has_pmu("ibs_op", "format/swfilt");
	case KERNEL_IBS_LDST:
		return kernel_has_pmu("ibs_op", "caps/swfilt_ldst");
	case KERNEL_IBS_INTERRUPT_REGS:
		return probe_ibs_interrupt_regs();
	default:
		return false;
	}
}

bool kernel_has(enum kernel_feature feature)
{
	static bool probed[KERNEL_FEATURE_MAX], found[KERNEL_FEATURE_MAX];
	int saved_errno = errno;

	if (!probed[feature]) {
		found[feature] = probe(feature);
		probed[feature] = true;
		errno = saved_errno;
	}
	return found[feature];
}
