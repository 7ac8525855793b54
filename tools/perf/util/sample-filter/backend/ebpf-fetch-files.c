// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the file that an address is in, and the offset in it.
 *
 * For a task's executable the mm has all that is needed. Any other file takes
 * bpf_find_vma(), which fails if the address space is locked, and with
 * interrupts off if it has been called already; then the sample is passed on.
 */
#include <errno.h>

#include "../lang/bits.h"
#include "ebpf-fetch-private.h"

/* Stored instead of a file's id when the look-up has failed. No file with code is empty. */
#define FILE_UNKNOWN	1

static bool wants(const struct filter_fetch *f, enum filter_source source)
{
	return f->sources & FILTER_SRC_BIT(source);
}

void filter_files__reserve(struct filter_fetch *f, enum filter_source source)
{
	int name_size = wants(f, FILTER_SRC_CODE_NAME) ? FILTER_NAME_SIZE : 0;
	int *slots = f->slots;

	if (source == FILTER_SRC_EXE_FILE) {
		slots[source] = filter_fetch__reserve(f, AT_END);
		slots[FILTER_SRC_EXE_STAMP] = slots[source] + AT_STAMP;
	} else {
		slots[source] = filter_fetch__reserve(f, AT_NAME + name_size);
		slots[FILTER_SRC_CODE_STAMP] = slots[source] + AT_STAMP;
		slots[FILTER_SRC_CODE_OFFSET] = slots[source] + AT_OFFSET;
		slots[FILTER_SRC_CODE_NAME] = slots[source] + AT_NAME;
	}
}

/* r@dst = r@base->@path, unless that pointer is NULL. */
static void follow(struct filter_fetch *f, int dst, int base, const char *type, const char *path,
		   int if_null)
{
	filter_fetch__member(f, dst, base, type, path);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, dst, 0, if_null);
}

/* r@sec and r@nsec = the time of the last change to the struct inode at r@nsec. */
static void load_ctime(struct filter_fetch *f, int sec, int nsec)
{
	static const char * const names[][2] = {
		{ "i_ctime_sec", "i_ctime_nsec" },		/* since Linux 6.11 */
		{ "__i_ctime.tv_sec", "__i_ctime.tv_nsec" },	/* since 6.6 */
		{ "i_ctime.tv_sec", "i_ctime.tv_nsec" },
	};
	struct filter_member member;
	int i = 0;

	while (i + 1 < FILTER_ARRAY_SIZE(names) &&
	       f->kernel->member(f->kernel->priv, "inode", names[i][0], &member))
		i++;
	filter_fetch__member(f, sec, nsec, "inode", names[i][0]);
	filter_fetch__member(f, nsec, nsec, "inode", names[i][1]);
}

/* Fill the slots at r@base + @slot for the struct file at r3. Changes r0 to r2. */
static void identify_file(struct filter_fetch *f, int base, int slot, int if_none)
{
	follow(f, BPF_REG_1, BPF_REG_3, "file", "f_inode", if_none);

	/* filter_file_id() */
	filter_fetch__member(f, BPF_REG_0, BPF_REG_1, "inode", "i_size");
	filter_fetch__member(f, BPF_REG_2, BPF_REG_1, "inode", "i_ino");
	bpf_emit__insn(f->e, BPF_ALU | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_2, 0, 0);
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, 32);
	bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_0, BPF_REG_2);
	bpf_emit__stx(f->e, 8, base, slot + AT_FILE, BPF_REG_0);

	/* filter_file_stamp() */
	load_ctime(f, BPF_REG_2, BPF_REG_1);
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_2, 30);
	bpf_emit__alu_imm(f->e, BPF_AND, BPF_REG_1, FILTER_NSEC_MASK);
	bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_2, BPF_REG_1);
	bpf_emit__alu_imm(f->e, BPF_MUL, BPF_REG_2, FILTER_STAMP_FACTOR);
	bpf_emit__alu_reg(f->e, BPF_XOR, BPF_REG_0, BPF_REG_2);
	bpf_emit__stx(f->e, 8, base, slot + AT_STAMP, BPF_REG_0);
}

void filter_files__fetch_exe(struct filter_fetch *f, enum filter_source source)
{
	int slot = f->slots[source], done = bpf_emit__label(f->e);

	filter_fetch__clear(f, slot, AT_END);
	bpf_emit__call(f->e, BPF_FUNC_get_current_task_btf);
	follow(f, BPF_REG_2, BPF_REG_0, "task_struct", "mm", done);
	follow(f, BPF_REG_3, BPF_REG_2, "mm_struct", "exe_file", done);

	/* In the middle of an exec the file is set, but the program is not there yet. */
	follow(f, BPF_REG_2, BPF_REG_2, "mm_struct", "start_code", done);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + AT_START, BPF_REG_2);
	identify_file(f, BPF_REG_10, slot, done);
	bpf_emit__bind(f->e, done);
}

void filter_files__fetch_exe_offset(struct filter_fetch *f, enum filter_source source)
{
	enum filter_source address = source == FILTER_SRC_EXE_IP ? FILTER_SRC_IP : FILTER_SRC_ADDR;

	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, f->slots[address]);
	bpf_emit__ldx(f->e, 8, BPF_REG_1, BPF_REG_10, f->slots[FILTER_SRC_EXE_FILE] + AT_START);
	bpf_emit__alu_reg(f->e, BPF_SUB, BPF_REG_0, BPF_REG_1);
	bpf_emit__stx(f->e, 8, BPF_REG_10, f->slots[source], BPF_REG_0);
}

static void find_vma(struct filter_fetch *f, int slot)
{
	int *callback = &f->funcs[FILTER_FUNC_CODE_VMA], done = bpf_emit__label(f->e);

	if (*callback == BPF_EMIT_NO_LABEL)
		*callback = bpf_emit__label(f->e);

	bpf_emit__call(f->e, BPF_FUNC_get_current_task_btf);
	bpf_emit__mov_reg(f->e, BPF_REG_1, BPF_REG_0);
	bpf_emit__ldx(f->e, 8, BPF_REG_2, BPF_REG_10, f->slots[FILTER_SRC_IP]);
	bpf_emit__func(f->e, BPF_REG_3, *callback);
	filter_fetch__address(f, BPF_REG_4, BPF_REG_10, slot);
	bpf_emit__mov_imm(f->e, BPF_REG_5, 0);
	bpf_emit__call(f->e, BPF_FUNC_find_vma);

	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, done);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, -ENOENT, done);
	bpf_emit__st_imm(f->e, 8, BPF_REG_10, slot + AT_FILE, FILE_UNKNOWN);
	bpf_emit__bind(f->e, done);
}

void filter_files__fetch_mapping(struct filter_fetch *f, enum filter_source source)
{
	int bytes = AT_NAME + (wants(f, FILTER_SRC_CODE_NAME) ? FILTER_NAME_SIZE : 0);
	int slot = f->slots[source], found = bpf_emit__label(f->e);

	filter_fetch__clear(f, slot, bytes);
	if (f->cache_fd)
		filter_cache__look_up(f, slot, bytes, found);
	find_vma(f, slot);
	if (f->cache_fd)
		filter_cache__store(f, slot, bytes);

	bpf_emit__bind(f->e, found);
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, f->slots[FILTER_SRC_IP]);
	bpf_emit__ldx(f->e, 8, BPF_REG_1, BPF_REG_10, slot + AT_START);
	bpf_emit__ldx(f->e, 8, BPF_REG_2, BPF_REG_10, slot + AT_OFFSET);
	bpf_emit__alu_reg(f->e, BPF_SUB, BPF_REG_0, BPF_REG_1);
	bpf_emit__alu_reg(f->e, BPF_ADD, BPF_REG_0, BPF_REG_2);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + AT_OFFSET, BPF_REG_0);
}

void filter_fetch__check(struct filter_fetch *f, enum filter_source source, int undecided)
{
	if (!filter_fetch__can_fail(FILTER_SRC_BIT(source)))
		return;

	/* The XOR is for the verifier: see extract() in ebpf-bisect.c. */
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, f->slots[FILTER_SRC_CODE_FILE] + AT_FILE);
	bpf_emit__alu_imm(f->e, BPF_XOR, BPF_REG_0, FILE_UNKNOWN);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, undecided);
}

/* In the callback */
#define REG_VMA		BPF_REG_6
#define REG_SLOT	BPF_REG_7

/* Copy the name of the struct file at r3. If that cannot be done, the sample is undecided. */
static void copy_name(struct filter_fetch *f, int done)
{
	int unknown = bpf_emit__label(f->e);

	/* A file that is mounted on its own has another name there. */
	follow(f, BPF_REG_1, BPF_REG_3, "file", "f_path.mnt", unknown);
	filter_fetch__member(f, BPF_REG_1, BPF_REG_1, "vfsmount", "mnt_root");
	follow(f, BPF_REG_3, BPF_REG_3, "file", "f_path.dentry", unknown);
	bpf_emit__jmp_reg(f->e, BPF_JEQ, BPF_REG_1, BPF_REG_3, unknown);

	filter_fetch__member(f, BPF_REG_3, BPF_REG_3, "dentry", "d_name.name");
	filter_fetch__address(f, BPF_REG_1, REG_SLOT, AT_NAME);
	bpf_emit__mov_imm(f->e, BPF_REG_2, FILTER_NAME_SIZE);
	bpf_emit__call(f->e, BPF_FUNC_probe_read_kernel_str);
	bpf_emit__jmp_imm(f->e, BPF_JLT, BPF_REG_0, FILTER_NAME_SIZE, done);

	bpf_emit__bind(f->e, unknown);
	bpf_emit__st_imm(f->e, 8, REG_SLOT, AT_FILE, FILE_UNKNOWN);
}

/* long callback(struct task_struct *task, struct vm_area_struct *vma, void *slot) */
void filter_fetch__end(struct filter_fetch *f)
{
	int done;

	if (f->funcs[FILTER_FUNC_CODE_VMA] == BPF_EMIT_NO_LABEL)
		return;

	done = bpf_emit__label(f->e);
	bpf_emit__bind(f->e, f->funcs[FILTER_FUNC_CODE_VMA]);
	bpf_emit__mov_reg(f->e, REG_VMA, BPF_REG_2);
	bpf_emit__mov_reg(f->e, REG_SLOT, BPF_REG_3);

	filter_fetch__member(f, BPF_REG_0, REG_VMA, "vm_area_struct", "vm_start");
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_START, BPF_REG_0);
	filter_fetch__member(f, BPF_REG_0, REG_VMA, "vm_area_struct", "vm_end");
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_END, BPF_REG_0);
	filter_fetch__member(f, BPF_REG_0, REG_VMA, "vm_area_struct", "vm_pgoff");
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, f->kernel->page_shift);
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_OFFSET, BPF_REG_0);

	follow(f, BPF_REG_3, REG_VMA, "vm_area_struct", "vm_file", done);
	identify_file(f, REG_SLOT, 0, done);
	if (wants(f, FILTER_SRC_CODE_NAME))
		copy_name(f, done);

	bpf_emit__bind(f->e, done);
	bpf_emit__mov_imm(f->e, BPF_REG_0, 0);
	bpf_emit__exit(f->e);
}
