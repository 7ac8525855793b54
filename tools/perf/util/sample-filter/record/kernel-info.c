// SPDX-License-Identifier: GPL-2.0
/* What the eBPF back end needs to know of the running kernel, mostly from its BTF. */
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/bpf_perf_event.h>
#include <linux/capability.h>
#include <linux/kernel.h>

#include "util/bpf-gen/regs.h"
#include "backend.h"
#include "kernel-btf.h"
#include "util/cap.h"
#include "util/kernel-support/features.h"
#include "util/util.h"

void live_kernel__forget(void)
{
	kernel_btf__release();
}

static int kernel_member(void *priv __maybe_unused, const char *type, const char *path,
			 struct filter_member *found)
{
	found->size = kernel_btf__member(type, path, &found->offset);
	return found->size < 0 ? found->size : 0;
}

static int kernel_kfunc(void *priv __maybe_unused, const char *name)
{
	return kernel_btf__func(name);
}

void live_kernel__describe(struct filter_kernel *kernel)
{
	*kernel = (struct filter_kernel) {
		.e_machine = pt_regs_host_machine(),
		.big_endian = host_is_bigendian(),
		.unprepared = !kernel_has(KERNEL_PREPARED_SAMPLE),
		.regs_size = offsetof(struct bpf_perf_event_data, sample_period),
		.page_shift = __ffs(page_size),
		.member = kernel_member,
		.kfunc = kernel_kfunc,
	};
	if (kernel_renumbers_pids())
		kernel->prepared = FILTER_SRC(TASK);
}

bool live_kernel__may_load(void)
{
	return kernel_grants(CAP_SYS_ADMIN) ||
	       (kernel_grants(CAP_BPF) && kernel_grants(CAP_PERFMON));
}
