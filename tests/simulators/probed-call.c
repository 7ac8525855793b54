// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "probed-call.h"

#define CTX		0xffff888000001000ULL
#define GLOBS_FD	4
#define PAGE		4096
#define UNMAPPED	0x5eed0000
#define TEXTS		0x70000000

static int below(struct probed_call *call, int limit)
{
	return machine__random(&call->m) % limit;
}

static void make_number(struct probed_call *call, struct call_value *v)
{
	struct location l;

	v->bits = below(call, 4) ? 8 << below(call, 4) : 1 + below(call, 64);
	v->is_signed = below(call, 2);
	do
		machine__random_location(&call->m, &l);
	while (l.expr.len > PROLOGUE_MAX_OPS - 4);

	v->expr = l.expr;
	if (v->missing) {
		prologue_expr__const(&v->expr, UNMAPPED);
		prologue_expr__load(&v->expr, 4, false);
	}
	prologue_expr__cut(&v->expr, v->bits, v->is_signed);
	l.value <<= 64 - v->bits;
	v->number = v->is_signed ? (__int128)((int64_t)l.value >> (64 - v->bits)) :
				   (__int128)(l.value >> (64 - v->bits));
}

/* Mostly short, or about as long as a chunk, the kernel's limit or anything between. */
static void make_string(struct probed_call *call, struct call_value *v, int index)
{
	const int lengths[] = {
		below(call, 3), below(call, 12), below(call, 20), below(call, 140),
		FILTER_CHUNK_SIZE * (1 + below(call, 2)) - 1 + below(call, 3),
		below(call, 2) ? below(call, 400) : FILTER_MAX_STRING - 2 + below(call, 5),
	};
	int len = lengths[below(call, 6)];

	for (int i = 0; i < len; i++)
		v->text[i] = "ab/\xe9"[below(call, 4)];
	v->address = v->missing ? UNMAPPED : TEXTS + index * 4 * PAGE + PAGE - below(call, 20);
	if (call->m.target.uprobe && below(call, 2))
		v->absent_page = (v->address + below(call, len + 1)) / PAGE;
	prologue_expr__const(&v->expr, v->address);
}

static void *add_field(struct probed_call *call, struct filter_arg *arg, const char *name, int size)
{
	arg->name = name;
	arg->place = FILTER_ARG_INLINE;
	arg->offset = call->sample.raw_size;
	arg->size = size;
	call->sample.raw_size += size;
	return call->raw + arg->offset;
}

/* The field of a value that could not be read holds whatever was there. */
static void record_number(struct probed_call *call, int i)
{
	struct filter_arg *arg = &call->args[i], *pointer = &call->args[CALL_ARGS + i];
	struct call_value *v = &call->values[i];
	int size = v->bits > 32 ? 8 : v->bits > 16 ? 4 : v->bits > 8 ? 2 : 1;
	int word = call->m.target.regs->word_size;

	sprintf(v->name, "p%d__v", i);
	sprintf(v->pointer_name, "p%d", i);
	*arg = (struct filter_arg) { .bits = v->bits, .is_signed = v->is_signed, .expr = &v->expr };
	bpf_sim__put(&call->m.sim, add_field(call, arg, v->name, size), size,
		     v->missing ? machine__random(&call->m) : (uint64_t)v->number);
	pointer->bits = 8 * word;
	bpf_sim__put(&call->m.sim, add_field(call, pointer, v->pointer_name, word), word,
		     v->missing ? -below(call, 2) * 22 : TEXTS);
}

static void record_string(struct probed_call *call, int i, int *end)
{
	struct filter_arg *arg = &call->args[i];
	struct call_value *v = &call->values[i];
	int size = v->missing ? 0 : strlen(v->text) + 1;

	sprintf(v->name, "s%d", i);
	*arg = (struct filter_arg) { .kind = FILTER_ARG_STRING, .expr = &v->expr };
	bpf_sim__put(&call->m.sim, add_field(call, arg, v->name, 4), 4, size << 16 | *end);
	arg->place = FILTER_ARG_DATA_LOC;
	memcpy(call->raw + *end, v->text, size);
	*end += size;
}

static const char *lookup_comm(const struct filter_sample *sample)
{
	return CALL_COMM;
}

void probed_call__init(struct probed_call *call, unsigned int e_machine, uint64_t seed)
{
	static const struct filter_lookups lookups = { .comm = lookup_comm };
	int end = 128;

	memset(call, 0, sizeof(*call));
	machine__init(&call->m, e_machine, seed);
	call->e_machine = e_machine;
	call->event = (struct filter_event) {
		.name = "probe", .sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_TID,
		.args = call->args, .big_endian = call->m.sim.big_endian,
	};

	for (int i = 0; i < CALL_ARGS; i++) {
		call->values[i].missing = !below(call, 6);
		if (i < CALL_NUMBERS) {
			make_number(call, &call->values[i]);
			record_number(call, i);
		} else {
			make_string(call, &call->values[i], i);
			record_string(call, i, &end);
		}
	}
	call->sample = (struct filter_sample) {
		.event = &call->event, .raw = call->raw, .raw_size = end, .lookups = &lookups,
	};
}

static struct call_value *string_at(struct probed_call *call, uint64_t address)
{
	for (int i = CALL_NUMBERS; i < CALL_ARGS; i++) {
		struct call_value *v = &call->values[i];

		if (!v->missing && address - v->address <= CALL_MAX_TEXT)
			return v;
	}
	return NULL;
}

static uint64_t read_bytes(struct probed_call *call, bool user, bool sleeps)
{
	struct bpf_sim *sim = &call->m.sim;
	uint64_t to = bpf_sim__arg(sim, 1), size = bpf_sim__arg(sim, 2);
	uint64_t from = bpf_sim__arg(sim, 3);
	struct call_value *string = string_at(call, from);

	if (sleeps && !call->m.target.uprobe)
		bpf_sim__fail(sim, "a kprobe sleeps");
	if (sleeps && string && string->absent_page == from / PAGE)
		string->absent_page = 0;

	for (uint64_t i = 0; i < size; i++) {
		uint8_t byte = from == UNMAPPED ? 0 : machine__byte(from + i, user);

		bpf_sim__write(sim, to + i, &byte, 1);
	}
	return from == UNMAPPED ? -EFAULT : 0;
}

/* What follows the string's end in the buffer stays as it was. */
static uint64_t read_string(struct probed_call *call, bool user)
{
	struct bpf_sim *sim = &call->m.sim;
	uint64_t to = bpf_sim__arg(sim, 1), size = bpf_sim__arg(sim, 2);
	uint64_t from = bpf_sim__arg(sim, 3);
	const struct call_value *v = string_at(call, from);
	uint64_t len = v ? strnlen(v->text + (from - v->address), size - 1) : 0;
	uint8_t buffer[512];

	if (user != call->m.target.uprobe)
		bpf_sim__fail(sim, "a string is read from the wrong address space");
	if (!v || v->absent_page == from / PAGE ||
	    v->absent_page == (from + len - (len == size - 1)) / PAGE) {
		bpf_sim__write(sim, to, memset(buffer, 0, size), size);
		return -EFAULT;
	}
	memset(buffer, 'a', size);
	memcpy(buffer, v->text + (from - v->address), len);
	buffer[len] = '\0';
	bpf_sim__write(sim, to, buffer, size);
	return len + 1;
}

static uint64_t helper(struct bpf_sim *sim, int id)
{
	static const char comm[FILTER_COMM_SIZE] = CALL_COMM;
	struct probed_call *call = sim->priv;

	if (call->e_machine == EM_S390 &&
	    (id == BPF_FUNC_probe_read || id == BPF_FUNC_probe_read_str))
		bpf_sim__fail(sim, "s390 cannot tell user memory by the address");

	switch (id) {
	case BPF_FUNC_probe_read:
	case BPF_FUNC_probe_read_kernel:
		return read_bytes(call, /*user=*/false, /*sleeps=*/false);
	case BPF_FUNC_probe_read_user:
	case BPF_FUNC_copy_from_user:
		return read_bytes(call, /*user=*/true, id == BPF_FUNC_copy_from_user);
	case BPF_FUNC_probe_read_str:
	case BPF_FUNC_probe_read_kernel_str:
	case BPF_FUNC_probe_read_user_str:
		return read_string(call, id == BPF_FUNC_probe_read_user_str);
	case BPF_FUNC_get_current_comm:
		return !bpf_sim__write(sim, bpf_sim__arg(sim, 1), comm, sizeof(comm));
	case BPF_FUNC_get_func_ip:
		return call->m.probe_addr;
	default:
		bpf_sim__fail(sim, "a call of %d", id);
		return 0;
	}
}

static void fetch_arg(void *priv, const struct filter_arg *arg, struct bpf_emit *e, int scratch,
		      bool may_sleep, int failed)
{
	struct probed_call *call = priv;

	prologue_expr__emit(arg->expr, &call->m.target, e, scratch, may_sleep, failed);
}

bool probed_call__run(struct probed_call *call, const struct filter_plan *plan)
{
	const struct filter_kernel kernel = {
		.e_machine = call->e_machine, .big_endian = call->event.big_endian,
		.args = call->args, .uprobe = call->m.target.uprobe, .fetch_arg = fetch_arg,
		.priv = call,
	};
	int nr_globs = filter_plan__globs(plan, NULL), err;
	struct filter_glob *globs = calloc(nr_globs + 1, sizeof(*globs));
	struct filter_program program = { .globs_fd = GLOBS_FD };
	struct bpf_sim *sim = &call->m.sim;
	bool kept = false;

	*sim = (struct bpf_sim) { .big_endian = kernel.big_endian, .helper = helper, .priv = call };
	filter_plan__globs(plan, globs);
	for (uint64_t *word = (void *)globs; word < (uint64_t *)(globs + nr_globs); word++)
		bpf_sim__put(sim, word, 8, *word);
	bpf_sim__map(sim, BPF_SIM_MAP_VALUE(GLOBS_FD), globs, nr_globs * sizeof(*globs), false);
	bpf_sim__map(sim, CTX, call->m.pt_regs, sizeof(call->m.pt_regs), false);

	err = filter_program__generate(&program, plan, &kernel);
	if (err)
		bpf_sim__fail(sim, "no program: %s", strerror(-err));
	else
		kept = bpf_sim__run(sim, program.code.insns, program.code.len, CTX);
	bpf_emit__release(&program.code);
	free(globs);
	return kept;
}
