// SPDX-License-Identifier: GPL-2.0
/* Loading generated code. libbpf cannot hand relocations to the kernel, so this calls bpf(2). */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <linux/string.h>

#include "util/sample-filter/backend/ebpf.h"
#include "backend.h"
#include "util/debug.h"

/* On x86, perf's own <asm/unistd.h> hides the system's and has only a few numbers. */
#if !defined(__NR_bpf) && defined(__x86_64__)
#define __NR_bpf	321
#elif !defined(__NR_bpf) && defined(__i386__)
#define __NR_bpf	357
#endif

/* The verifier keeps the end of its log, which has the reason. */
#define LOG_SIZE	(64 * 1024)
#define MAX_ATTEMPTS	5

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
		btf__add_func_param(btf, "state", number);
	}
	return btf__add_func(btf, name, text_size ? BTF_FUNC_GLOBAL : BTF_FUNC_STATIC, proto);
}

/* Returns how many records it has put in @info. */
static int describe_funcs(struct btf *btf, int number, const char *name, const int *funcs,
			  struct bpf_func_info *info)
{
	static const char * const names[FILTER_NR_FUNCS] = {
		[FILTER_FUNC_CODE_VMA]	= "filter_code_vma",
		[FILTER_FUNC_COMM_GLOB]	= "filter_comm_glob",
		[FILTER_FUNC_NAME_GLOB]	= "filter_name_glob",
		[FILTER_FUNC_CHUNK_GLOB] = "filter_chunk_glob",
	};
	int nr = 1;

	info[0] = (struct bpf_func_info) { 0, describe_func(btf, number, name, 0) };
	for (int func = 0; func < FILTER_NR_FUNCS; func++) {
		int text_size = filter_func__text_size(func);

		if (funcs[func] >= 0)
			info[nr++] = (struct bpf_func_info) {
				funcs[func], describe_func(btf, number, names[func], text_size)
			};
	}
	return nr;
}

/* The kernel matches a struct of ours, which has just this member, with its own of that name. */
static struct bpf_core_relo describe_relocation(struct btf *btf, int number,
						const struct filter_relocation *relocation)
{
	int member = relocation->pointer ? btf__add_ptr(btf, 0) : number;
	int type = btf__add_struct(btf, relocation->type, sizeof(u64));

	btf__add_field(btf, relocation->member, member, 0, 0);
	return (struct bpf_core_relo) {
		.insn_off = relocation->insn * sizeof(struct bpf_insn),
		.type_id = type,
		.access_str_off = btf__add_str(btf, "0:0"),
		.kind = BPF_CORE_FIELD_BYTE_OFFSET,
	};
}

/* The verifier gives up with EAGAIN when a signal is pending. */
static int try_load(union bpf_attr *attr)
{
	int fd, attempts = 0;

	do
		fd = syscall(__NR_bpf, BPF_PROG_LOAD, attr, sizeof(*attr));
	while (fd < 0 && errno == EAGAIN && ++attempts < MAX_ATTEMPTS);
	return fd < 0 ? -errno : fd;
}

static void print_refusal(union bpf_attr *attr)
{
	char *log = calloc(1, LOG_SIZE);
	int fd;

	if (!log)
		return;
	attr->log_buf = (unsigned long)log;
	attr->log_size = LOG_SIZE;
	attr->log_level = 1;
	fd = try_load(attr);
	if (fd >= 0)
		close(fd);
	fputs(log, stderr);
	free(log);
}

static int load(const char *name, const struct bpf_emit *code, union bpf_attr *attr)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);
	int fd;

	attr->insns = (unsigned long)code->insns;
	attr->insn_cnt = code->len;
	attr->license = (unsigned long)"GPL";
	strlcpy(attr->prog_name, name, sizeof(attr->prog_name));

	fd = try_load(attr);
	if (fd < 0 && verbose > 0)
		print_refusal(attr);
	if (fd >= 0 && verbose > 0 && !bpf_obj_get_info_by_fd(fd, &info, &size))
		pr_debug("%s: %d instructions, verified in %u steps\n", name, code->len,
			 info.verified_insns);
	return fd;
}

int live_kernel__load_program(const char *name, const struct filter_program *program,
			      const struct filter_kernel *kernel)
{
	struct bpf_core_relo relos[FILTER_MAX_RELOCATIONS];
	struct bpf_func_info info[FILTER_NR_FUNCS + 1];
	struct btf *btf = btf__new_empty();
	int number, nr_funcs, ret = 0;
	union bpf_attr attr;

	if (!btf)
		return -ENOMEM;

	number = btf__add_int(btf, "long", sizeof(u64), BTF_INT_SIGNED);
	nr_funcs = describe_funcs(btf, number, name, program->funcs, info);
	for (int i = 0; i < program->nr_relocations; i++)
		relos[i] = describe_relocation(btf, number, &program->relocations[i]);

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = kernel->fetch_arg ? BPF_PROG_TYPE_KPROBE : BPF_PROG_TYPE_PERF_EVENT;
	attr.prog_flags = kernel->uprobe ? BPF_F_SLEEPABLE : 0;
	if (nr_funcs > 1 || program->nr_relocations) {
		ret = btf__load_into_kernel(btf);
		attr.prog_btf_fd = btf__fd(btf);
		attr.func_info = (unsigned long)info;
		attr.func_info_cnt = nr_funcs;
		attr.func_info_rec_size = sizeof(*info);
		attr.core_relos = (unsigned long)relos;
		attr.core_relo_cnt = program->nr_relocations;
		attr.core_relo_rec_size = sizeof(*relos);
	}

	ret = ret ?: load(name, &program->code, &attr);
	btf__free(btf);
	return ret;
}
