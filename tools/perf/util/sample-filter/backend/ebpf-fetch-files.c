// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the file that an address is in, and the offset in it.
 *
 * For a task's executable the mm has all that is needed. Any other file takes
 * bpf_find_vma(), which fails if the address space is locked, and with
 * interrupts off if it has been called already; then the sample is undecided.
 */
#include <errno.h>

#include "ebpf-fetch-private.h"

/* Stored instead of a file's id when the look-up has failed. */
#define FILE_UNKNOWN	(FILTER_FILE_SPECIAL + 1)

/* The layout of the slots for one lookup. The executable uses only the first two. */
enum {
	AT_FILE = 0,
	AT_START = 8,	/* of the mapping, or mm->start_code */
	AT_OFFSET = 16,	/* in the file */
	AT_ADDRESS = 24,
	AT_NAME = 32,
};

static bool wants(const struct filter_fetch *f, enum filter_source source)
{
	return f->sources & FILTER_SRC_BIT(source);
}

void filter_files__reserve(struct filter_fetch *f, enum filter_source source)
{
	int name_size = wants(f, FILTER_SRC_CODE_NAME) ? FILTER_NAME_SIZE : 0;
	int *slots = f->slots;

	if (source == FILTER_SRC_EXE_FILE) {
		slots[source] = filter_fetch__reserve(f, AT_OFFSET);
	} else if (source == FILTER_SRC_CODE_FILE) {
		slots[source] = filter_fetch__reserve(f, AT_NAME + name_size);
		slots[FILTER_SRC_CODE_OFFSET] = slots[source] + AT_OFFSET;
		slots[FILTER_SRC_CODE_NAME] = slots[source] + AT_NAME;
	} else {
		slots[source] = filter_fetch__reserve(f, AT_NAME);
		slots[FILTER_SRC_DATA_OFFSET] = slots[source] + AT_OFFSET;
	}
}

/* r@dst = r@base->@path, unless that pointer is NULL. */
static void follow(struct filter_fetch *f, int dst, int base, const char *type, const char *path,
		   int if_null)
{
	filter_fetch__member(f, dst, base, type, path);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, dst, 0, if_null);
}

/* r0 = filter_file_id() of the struct file at r@file. Changes r1. */
static void load_file_id(struct filter_fetch *f, int file, int if_none)
{
	follow(f, BPF_REG_1, file, "file", "f_inode", if_none);
	filter_fetch__member(f, BPF_REG_0, BPF_REG_1, "inode", "i_size");
	filter_fetch__member(f, BPF_REG_1, BPF_REG_1, "inode", "i_ino");
	bpf_emit__insn(f->e, BPF_ALU | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_1, 0, 0);
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_0, 32);
	bpf_emit__alu_reg(f->e, BPF_OR, BPF_REG_0, BPF_REG_1);
}

void filter_files__fetch_exe(struct filter_fetch *f, enum filter_source source)
{
	int slot = f->slots[source], done = bpf_emit__label(f->e);

	filter_fetch__clear(f, slot, AT_OFFSET);
	bpf_emit__call(f->e, BPF_FUNC_get_current_task_btf);
	follow(f, BPF_REG_2, BPF_REG_0, "task_struct", "mm", done);
	follow(f, BPF_REG_3, BPF_REG_2, "mm_struct", "exe_file", done);

	/* In the middle of an exec the file is set, but the program is not there yet. */
	follow(f, BPF_REG_2, BPF_REG_2, "mm_struct", "start_code", done);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + AT_START, BPF_REG_2);
	load_file_id(f, BPF_REG_3, done);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + AT_FILE, BPF_REG_0);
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

/* Look up the address @bias away from the one in the slot at @slot + @at. */
static void find_vma(struct filter_fetch *f, enum filter_func func, int slot, int at, int bias)
{
	int done = bpf_emit__label(f->e);

	if (f->funcs[func] == BPF_EMIT_NO_LABEL)
		f->funcs[func] = bpf_emit__label(f->e);

	bpf_emit__call(f->e, BPF_FUNC_get_current_task_btf);
	bpf_emit__mov_reg(f->e, BPF_REG_1, BPF_REG_0);
	bpf_emit__ldx(f->e, 8, BPF_REG_2, BPF_REG_10, slot + at);
	bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_2, bias);
	bpf_emit__func(f->e, BPF_REG_3, f->funcs[func]);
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
	bool code = source == FILTER_SRC_CODE_FILE;
	int slot = f->slots[source], done;

	filter_fetch__clear(f, slot, AT_ADDRESS);
	if (code && wants(f, FILTER_SRC_CODE_NAME))
		filter_fetch__clear(f, slot + AT_NAME, FILTER_NAME_SIZE);
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10,
		      f->slots[code ? FILTER_SRC_IP : FILTER_SRC_ADDR]);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + AT_ADDRESS, BPF_REG_0);
	find_vma(f, code ? FILTER_FUNC_CODE_VMA : FILTER_FUNC_DATA_VMA, slot, AT_ADDRESS, 0);
	if (code || !f->bss.end)
		return;

	/* filter_bss__below(), as instructions. */
	done = bpf_emit__label(f->e);
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, slot + AT_FILE);
	bpf_emit__jmp_imm(f->e, BPF_JNE, BPF_REG_0, 0, done);
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, slot + AT_START);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, done);
	bpf_emit__ldx(f->e, 8, BPF_REG_1, BPF_REG_10, slot + AT_ADDRESS);
	bpf_emit__alu_reg(f->e, BPF_SUB, BPF_REG_1, BPF_REG_0);
	bpf_emit__jmp_u64(f->e, BPF_JLT, BPF_REG_1, f->bss.start, BPF_REG_0, done);
	if (f->bss.end != FILTER_BSS_NO_END)
		bpf_emit__jmp_u64(f->e, BPF_JGT, BPF_REG_1, f->bss.end - 1, BPF_REG_0, done);
	find_vma(f, FILTER_FUNC_DATA_VMA, slot, AT_START, -1);
	bpf_emit__bind(f->e, done);
}

void filter_fetch__check(struct filter_fetch *f, enum filter_source source, int undecided)
{
	bool data = filter_fetch__needs(source) & FILTER_SRC(DATA_FILE);
	enum filter_source file = data ? FILTER_SRC_DATA_FILE : FILTER_SRC_CODE_FILE;

	if (!filter_fetch__can_fail(FILTER_SRC_BIT(source)))
		return;

	/* The XOR is for the verifier: see extract() in ebpf-bisect.c. */
	bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10, f->slots[file] + AT_FILE);
	bpf_emit__alu_imm(f->e, BPF_XOR, BPF_REG_0, FILE_UNKNOWN);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, undecided);
}

/* In the callback */
#define REG_VMA		BPF_REG_6
#define REG_SLOT	BPF_REG_7

/* Copy the string at r3. One that is unreadable or too long leaves the sample undecided. */
static void copy_name(struct filter_fetch *f, int done)
{
	filter_fetch__address(f, BPF_REG_1, REG_SLOT, AT_NAME);
	bpf_emit__mov_imm(f->e, BPF_REG_2, FILTER_NAME_SIZE);
	bpf_emit__call(f->e, BPF_FUNC_probe_read_kernel_str);
	bpf_emit__jmp_imm(f->e, BPF_JLT, BPF_REG_0, FILTER_NAME_SIZE, done);
	bpf_emit__st_imm(f->e, 8, REG_SLOT, AT_FILE, FILE_UNKNOWN);
}

/* Without a file, private data is a struct vm_special_mapping, which starts with its name. */
static void emit_special_mapping(struct filter_fetch *f, bool name, int done)
{
	struct filter_member pointer = {};

	follow(f, BPF_REG_3, REG_VMA, "vm_area_struct", "vm_private_data", done);
	bpf_emit__st_imm(f->e, 8, REG_SLOT, AT_FILE, FILTER_FILE_SPECIAL);
	if (!name || f->kernel->member(f->kernel->priv, "vm_area_struct", "vm_file", &pointer))
		return;

	filter_fetch__address(f, BPF_REG_1, REG_SLOT, AT_NAME);
	bpf_emit__mov_imm(f->e, BPF_REG_2, pointer.size);
	bpf_emit__call(f->e, BPF_FUNC_probe_read_kernel);
	bpf_emit__ldx(f->e, pointer.size, BPF_REG_3, REG_SLOT, AT_NAME);
	copy_name(f, done);
}

/* long callback(struct task_struct *task, struct vm_area_struct *vma, void *slot) */
static void emit_callback(struct filter_fetch *f, enum filter_func func)
{
	bool name = func == FILTER_FUNC_CODE_VMA && wants(f, FILTER_SRC_CODE_NAME);
	int no_file = bpf_emit__label(f->e), done = bpf_emit__label(f->e);

	bpf_emit__bind(f->e, f->funcs[func]);
	bpf_emit__mov_reg(f->e, REG_VMA, BPF_REG_2);
	bpf_emit__mov_reg(f->e, REG_SLOT, BPF_REG_3);

	filter_fetch__member(f, BPF_REG_1, REG_VMA, "vm_area_struct", "vm_start");
	filter_fetch__member(f, BPF_REG_2, REG_VMA, "vm_area_struct", "vm_pgoff");
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_START, BPF_REG_1);
	bpf_emit__alu_imm(f->e, BPF_LSH, BPF_REG_2, f->kernel->page_shift);
	bpf_emit__ldx(f->e, 8, BPF_REG_0, REG_SLOT, AT_ADDRESS);
	bpf_emit__alu_reg(f->e, BPF_SUB, BPF_REG_0, BPF_REG_1);
	bpf_emit__alu_reg(f->e, BPF_ADD, BPF_REG_0, BPF_REG_2);
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_OFFSET, BPF_REG_0);

	follow(f, BPF_REG_3, REG_VMA, "vm_area_struct", "vm_file", no_file);
	load_file_id(f, BPF_REG_3, done);
	bpf_emit__stx(f->e, 8, REG_SLOT, AT_FILE, BPF_REG_0);
	if (name) {
		follow(f, BPF_REG_3, BPF_REG_3, "file", "f_path.dentry", done);
		filter_fetch__member(f, BPF_REG_3, BPF_REG_3, "dentry", "d_name.name");
		copy_name(f, done);
	}
	bpf_emit__goto(f->e, done);

	bpf_emit__bind(f->e, no_file);
	if (func == FILTER_FUNC_CODE_VMA)
		emit_special_mapping(f, name, done);
	bpf_emit__bind(f->e, done);
	bpf_emit__mov_imm(f->e, BPF_REG_0, 0);
	bpf_emit__exit(f->e);
}

void filter_fetch__end(struct filter_fetch *f)
{
	if (f->funcs[FILTER_FUNC_CODE_VMA] != BPF_EMIT_NO_LABEL)
		emit_callback(f, FILTER_FUNC_CODE_VMA);
	if (f->funcs[FILTER_FUNC_DATA_VMA] != BPF_EMIT_NO_LABEL)
		emit_callback(f, FILTER_FUNC_DATA_VMA);
}
