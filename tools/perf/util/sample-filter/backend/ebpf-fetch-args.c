// SPDX-License-Identifier: GPL-2.0
/*
 * Fetching the arguments of a probe. The probe's owner emits the code for each number,
 * and for the address of each string; the strings are read here.
 */
#include <elf.h>

#include "ebpf-fetch-private.h"

/* No probe has the kernel's sample, so r7 is free. */
#define REG_STATE	BPF_REG_7
#define REG_ADDRESS	BPF_REG_8
#define REG_LEFT	BPF_REG_9

static const struct filter_arg *arg_of(const struct filter_fetch *f, enum filter_source source)
{
	return &f->kernel->args[source - FILTER_SRC_FIRST_ARG];
}

static struct filter_arg_use *use_of(struct filter_fetch *f, enum filter_source source)
{
	return &f->args[source - FILTER_SRC_FIRST_ARG];
}

void filter_args__measure(struct filter_fetch *f, const struct filter_step *step)
{
	const struct filter_operand *operand = &step->operand;
	struct filter_arg_use *use = use_of(f, operand->source);
	int end = operand->offset + operand->size - FILTER_ARG_TEXT;

	use->nr_steps++;
	use->presence |= operand->offset == FILTER_ARG_PRESENT;
	use->glob |= !!step->glob;
	if (!step->glob && arg_of(f, operand->source)->kind == FILTER_ARG_STRING) {
		/* Only a read shows that it is present. The helper puts a NUL at the end. */
		end = (end > 0 ? end : 0) + sizeof(uint64_t);
		use->text_bytes = end > use->text_bytes ? end : use->text_bytes;
	}
}

/* A number that only one step reads is fetched by that, straight into its register. */
static bool has_slot(struct filter_fetch *f, enum filter_source source)
{
	const struct filter_arg_use *use = use_of(f, source);

	return use->nr_steps > 1 || use->presence || use->glob || use->text_bytes;
}

static int slot_size(struct filter_fetch *f, enum filter_source source)
{
	return has_slot(f, source) ? FILTER_ARG_TEXT + use_of(f, source)->text_bytes : 0;
}

void filter_args__reserve(struct filter_fetch *f, enum filter_source source)
{
	f->slots[source] = filter_fetch__reserve(f, slot_size(f, source));
	if (use_of(f, source)->glob && !f->chunk)
		f->chunk = filter_fetch__reserve(f, (FILTER_CHUNK_SIZE + 8) & ~7);
}

/* Like the kernel's own fetch, a kprobe tells user memory by the address, except on s390. */
static enum bpf_func_id string_reader(const struct filter_kernel *kernel,
				      const struct filter_arg *arg)
{
	if (kernel->uprobe || arg->user)
		return BPF_FUNC_probe_read_user_str;
	return kernel->e_machine == EM_S390 ? BPF_FUNC_probe_read_kernel_str :
					      BPF_FUNC_probe_read_str;
}

static void call_reader(struct filter_fetch *f, enum bpf_func_id helper, int slot, int size,
			int skip)
{
	filter_fetch__address(f, BPF_REG_1, BPF_REG_10, slot);
	bpf_emit__mov_imm(f->e, BPF_REG_2, size);
	bpf_emit__mov_reg(f->e, BPF_REG_3, REG_ADDRESS);
	if (skip)
		bpf_emit__alu_imm(f->e, BPF_ADD, BPF_REG_3, skip);
	bpf_emit__call(f->e, helper);
}

/*
 * Read up to @size bytes of the string at REG_ADDRESS, and leave their number in r0.
 *
 * The helper fails on a page that is not mapped yet, as that of a literal often is when
 * the function is entered. So a uprobe then has the one or two pages brought in.
 */
static void read_string(struct filter_fetch *f, const struct filter_arg *arg, int slot, int size,
			int failed)
{
	enum bpf_func_id helper = string_reader(f->kernel, arg);
	int done = bpf_emit__label(f->e);

	if (arg->bound && arg->bound + 1 < size) {
		filter_fetch__clear(f, slot, size);
		size = arg->bound + 1;
	}
	if (f->kernel->uprobe) {
		call_reader(f, helper, slot, size, 0);
		bpf_emit__jmp_imm(f->e, BPF_JSGT, BPF_REG_0, 0, done);
		call_reader(f, BPF_FUNC_copy_from_user, f->scratch, 1, 0);
		bpf_emit__jmp_imm(f->e, BPF_JNE, BPF_REG_0, 0, failed);
		call_reader(f, BPF_FUNC_copy_from_user, f->scratch, 1, size - 1);
	}
	call_reader(f, helper, slot, size, 0);
	bpf_emit__jmp_imm(f->e, BPF_JSLE, BPF_REG_0, 0, failed);
	bpf_emit__bind(f->e, done);
}

static void fetch_value(struct filter_fetch *f, enum filter_source source, int failed)
{
	f->kernel->fetch_arg(f->kernel->priv, arg_of(f, source), f->e, -f->stack_size,
			     /*may_sleep=*/f->kernel->uprobe, failed);
}

void filter_args__fetch(struct filter_fetch *f, enum filter_source source)
{
	int failed = bpf_emit__label(f->e), done = bpf_emit__label(f->e), slot = f->slots[source];
	const struct filter_arg_use *use = use_of(f, source);

	if (!has_slot(f, source))
		return;

	fetch_value(f, source, failed);
	bpf_emit__stx(f->e, 8, BPF_REG_10, slot + FILTER_ARG_VALUE, BPF_REG_0);
	if (use->text_bytes) {
		bpf_emit__mov_reg(f->e, REG_ADDRESS, BPF_REG_0);
		read_string(f, arg_of(f, source), slot + FILTER_ARG_TEXT, use->text_bytes, failed);
	}
	if (use->presence)
		bpf_emit__st_imm(f->e, 8, BPF_REG_10, slot + FILTER_ARG_PRESENT, 1);
	bpf_emit__goto(f->e, done);

	bpf_emit__bind(f->e, failed);
	filter_fetch__clear(f, slot, slot_size(f, source));
	bpf_emit__bind(f->e, done);
}

void filter_args__load(struct filter_fetch *f, const struct filter_operand *operand)
{
	int failed = bpf_emit__label(f->e), done = bpf_emit__label(f->e);

	if (has_slot(f, operand->source)) {
		bpf_emit__ldx(f->e, 8, BPF_REG_0, BPF_REG_10,
			      f->slots[operand->source] + (int)operand->offset);
		return;
	}
	fetch_value(f, operand->source, failed);
	bpf_emit__goto(f->e, done);
	bpf_emit__bind(f->e, failed);
	bpf_emit__mov_imm(f->e, BPF_REG_0, 0);
	bpf_emit__bind(f->e, done);
}

/* A string does not fit on the stack, so it is matched a chunk at a time. */
void filter_args__match(struct filter_fetch *f, enum filter_source source, int glob, int no)
{
	int next = bpf_emit__label(f->e), done = bpf_emit__label(f->e);

	bpf_emit__ldx(f->e, 8, REG_ADDRESS, BPF_REG_10, f->slots[source] + FILTER_ARG_VALUE);
	bpf_emit__mov_imm(f->e, REG_STATE, FILTER_GLOB_START);
	bpf_emit__mov_imm(f->e, REG_LEFT, FILTER_MAX_STRING / FILTER_CHUNK_SIZE);

	bpf_emit__bind(f->e, next);
	read_string(f, arg_of(f, source), f->chunk, FILTER_CHUNK_SIZE + 1, no);
	bpf_emit__stx(f->e, 8, BPF_REG_10, f->scratch, BPF_REG_0);
	bpf_emit__mov_reg(f->e, BPF_REG_3, REG_STATE);
	filter_fetch__call_glob(f, FILTER_FUNC_CHUNK_GLOB, f->chunk, glob);
	bpf_emit__jmp_imm(f->e, BPF_JEQ, BPF_REG_0, 0, no);

	bpf_emit__ldx(f->e, 8, BPF_REG_1, BPF_REG_10, f->scratch);
	bpf_emit__jmp_imm(f->e, BPF_JLE, BPF_REG_1, FILTER_CHUNK_SIZE, done);
	bpf_emit__mov_reg(f->e, REG_STATE, BPF_REG_0);
	bpf_emit__alu_imm(f->e, BPF_ADD, REG_ADDRESS, FILTER_CHUNK_SIZE);
	bpf_emit__alu_imm(f->e, BPF_SUB, REG_LEFT, 1);
	bpf_emit__jmp_imm(f->e, BPF_JNE, REG_LEFT, 0, next);
	bpf_emit__bind(f->e, done);
}
