// SPDX-License-Identifier: GPL-2.0
/* What the filter compiler asks of the running kernel, and loading what it has made. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/bpf_perf_event.h>
#include <linux/capability.h>

#include "../bpf-prologue/regs.h"
#include "backend.h"
#include "util/cap.h"
#include "util/debug.h"
#include "util/util.h"

#ifndef CAP_BPF
#define CAP_BPF 39
#endif

/* The kernel gives its first namespaces fixed inode numbers. */
#define INITIAL_USER_NS	0xeffffffd
#define INITIAL_PID_NS	0xeffffffc

/* The verifier keeps the end of its log, which has the reason. */
#define LOG_SIZE	(64 * 1024)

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
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, btf__resolve_type(btf, id)) : NULL;

	for (int i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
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

/* A kernel without that kind of namespace has only the first. */
static bool in_namespace(const char *path, ino_t initial)
{
	struct stat st;

	return !stat(path, &st) && st.st_ino != initial;
}

void live_kernel__describe(struct filter_kernel *kernel)
{
	*kernel = (struct filter_kernel) {
		.e_machine = pt_regs_host_machine(),
		.big_endian = host_is_bigendian(),
		.regs_size = offsetof(struct bpf_perf_event_data, sample_period),
		.page_shift = __ffs(page_size),
		.member = kernel_member,
		.kfunc = kernel_kfunc,
	};
	if (in_namespace("/proc/self/ns/pid", INITIAL_PID_NS))
		kernel->prepared = FILTER_SRC_BIT(FILTER_SRC_TASK);
}

bool live_kernel__may_load(void)
{
	bool by_uid;

	if (in_namespace("/proc/self/ns/user", INITIAL_USER_NS))
		return false;
	return perf_cap__capable(CAP_SYS_ADMIN, &by_uid) ||
	       (perf_cap__capable(CAP_BPF, &by_uid) && perf_cap__capable(CAP_PERFMON, &by_uid));
}

/* The verifier checks the arguments of global functions only. Returns the function's type. */
static int describe_func(struct btf *btf, int number, const char *name, int text_size)
{
	int text = 0, proto;

	if (text_size) {
		int byte = btf__add_int(btf, "char", 1, BTF_INT_CHAR);
		int array = btf__add_array(btf, number, byte, text_size);

		text = btf__add_struct(btf, NULL, text_size);
		btf__add_field(btf, "s", array, 0, 0);
		text = btf__add_ptr(btf, text);
	}

	proto = btf__add_func_proto(btf, number);
	if (text_size) {
		btf__add_func_param(btf, "text", text);
		btf__add_func_param(btf, "index", number);
	}
	return btf__add_func(btf, name, text_size ? BTF_FUNC_GLOBAL : BTF_FUNC_STATIC, proto);
}

/* Returns how many records it has put in @info: none if there is only the main function. */
static int describe_funcs(struct btf *btf, const char *name, const int funcs[FILTER_NR_FUNCS],
			  struct bpf_func_info *info)
{
	static const char * const names[FILTER_NR_FUNCS] = {
		"filter_code_vma", "filter_data_vma", "filter_comm_glob", "filter_name_glob",
	};
	int number = btf__add_int(btf, "long", sizeof(u64), BTF_INT_SIGNED), nr = 1;

	info[0] = (struct bpf_func_info) { 0, describe_func(btf, number, name, 0) };
	for (int func = 0; func < FILTER_NR_FUNCS; func++) {
		int text_size = func < FILTER_FUNC_COMM_GLOB ? 0 : filter_func__text_size(func);

		if (funcs[func] >= 0)
			info[nr++] = (struct bpf_func_info) {
				funcs[func], describe_func(btf, number, names[func], text_size)
			};
	}
	return nr > 1 ? nr : 0;
}

static int load(const char *name, const struct bpf_emit *code, struct bpf_prog_load_opts *opts)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);
	int fd;

	/* Without a log level, libbpf asks for the log only after a failure. */
	opts->log_buf = verbose > 0 ? calloc(1, LOG_SIZE) : NULL;
	opts->log_size = opts->log_buf ? LOG_SIZE : 0;

	fd = bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, name, "GPL", code->insns, code->len, opts);
	if (fd < 0 && opts->log_buf)
		fputs(opts->log_buf, stderr);
	if (fd >= 0 && verbose > 0 && !bpf_obj_get_info_by_fd(fd, &info, &size))
		pr_debug("%s: %d instructions, verified in %u steps\n", name, code->len,
			 info.verified_insns);
	free(opts->log_buf);
	return fd;
}

int live_kernel__load(const char *name, const struct bpf_emit *code,
		      const int funcs[FILTER_NR_FUNCS])
{
	struct bpf_func_info info[FILTER_NR_FUNCS + 1];
	LIBBPF_OPTS(bpf_prog_load_opts, opts);
	struct btf *btf = btf__new_empty();
	int ret = 0;

	if (!btf)
		return -ENOMEM;

	opts.func_info_cnt = describe_funcs(btf, name, funcs, info);
	if (opts.func_info_cnt) {
		ret = btf__load_into_kernel(btf);
		opts.prog_btf_fd = btf__fd(btf);
		opts.func_info = info;
		opts.func_info_rec_size = sizeof(*info);
	}

	ret = ret ?: load(name, code, &opts);
	btf__free(btf);
	return ret;
}
