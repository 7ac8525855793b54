// SPDX-License-Identifier: GPL-2.0
/* What the eBPF back end needs to know of the running kernel, mostly from its BTF. */
#include <errno.h>
#include <string.h>
#include <bpf/btf.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/bpf_perf_event.h>
#include <linux/capability.h>
#include <linux/kernel.h>

#include "util/bpf-gen/regs.h"
#include "backend.h"
#include "util/cap.h"
#include "util/kernel-support/features.h"
#include "util/util.h"

/* Read when a program first needs it. */
static struct btf *kernel_btf;

static const struct btf *get_btf(void)
{
	if (!kernel_btf)
		kernel_btf = btf__load_vmlinux_btf();
	return kernel_btf;
}

void live_kernel__forget(void)
{
	btf__free(kernel_btf);
	kernel_btf = NULL;
}

/* Look through unnamed structs and unions, too. Returns the member's type, adding its offset. */
static int find_member(const struct btf *btf, int id, const char *name, size_t len, int *offset)
{
	const struct btf_type *type = btf__type_by_id(btf, btf__resolve_type(btf, id));

	for (u32 i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *own = btf__name_by_offset(btf, member->name_off);
		int found = -ENOENT;

		if (!*own)
			found = find_member(btf, member->type, name, len, offset);
		else if (!strncmp(own, name, len) && !own[len])
			found = member->type;
		if (found > 0) {
			*offset += btf_member_bit_offset(type, i) / 8;
			return found;
		}
	}
	return -ENOENT;
}

/* libbpf searches all types for a name, so remember the few that are asked for. */
static int find_type(const char *name, int kind)
{
	static struct {
		const char *name;
		int id;
	} known[16];
	size_t i;

	if (!get_btf())
		return -ENOENT;

	for (i = 0; i < ARRAY_SIZE(known) - 1 && known[i].name; i++) {
		if (!strcmp(known[i].name, name))
			return known[i].id;
	}
	known[i].name = name;
	known[i].id = btf__find_by_name_kind(kernel_btf, name, kind);
	return known[i].id;
}

static int kernel_member(void *priv __maybe_unused, const char *type, const char *path,
			 struct filter_member *found)
{
	int id = find_type(type, BTF_KIND_STRUCT);

	found->offset = 0;
	while (id > 0 && *path) {
		size_t len = strcspn(path, ".");

		id = find_member(kernel_btf, id, path, len, &found->offset);
		path += len + (path[len] == '.');
	}
	if (id < 0)
		return id;

	found->size = btf__resolve_size(kernel_btf, id);
	return found->size < 0 ? found->size : 0;
}

static int kernel_kfunc(void *priv __maybe_unused, const char *name)
{
	return find_type(name, BTF_KIND_FUNC);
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
