/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading the value that a step tests.
 *
 * A filter's verdicts tell its owner that value, bit by bit, and neither the
 * step nor the way in which the walker was attached can be trusted. So a value
 * is read only if the event records it, for which perf_event_open() has checked
 * the permission, and only if the kernel has filled it in by now.
 */
#ifndef __PERF_FILTER_PIN_SAMPLE_H
#define __PERF_FILTER_PIN_SAMPLE_H

#include "files.h"

/* What is known of the sample so far. It starts as zeros, but for the filter's @bss. */
struct pin_sample {
	uint64_t value;
	struct filter_table_reach bss;
	struct pin_place code, data;
	struct pin_name name;
	char comm[FILTER_COMM_SIZE];
};

#define SOURCE_SLOTS	32

/* An event must have one of these bits in its sample_type. Every sample has a mode. */
static const uint64_t recorded_by[SOURCE_SLOTS] = {
	[FILTER_SRC_IP]		= PERF_SAMPLE_IP,
	[FILTER_SRC_ID]		= PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER,
	[FILTER_SRC_STREAM_ID]	= PERF_SAMPLE_STREAM_ID,
	[FILTER_SRC_TASK]	= PERF_SAMPLE_TID,
	[FILTER_SRC_CPU]	= PERF_SAMPLE_CPU,
	[FILTER_SRC_TIME]	= PERF_SAMPLE_TIME,
	[FILTER_SRC_ADDR]	= PERF_SAMPLE_ADDR,
	[FILTER_SRC_PERIOD]	= PERF_SAMPLE_PERIOD,
	[FILTER_SRC_TXN]	= PERF_SAMPLE_TRANSACTION,
	[FILTER_SRC_WEIGHT]	= PERF_SAMPLE_WEIGHT_TYPE,
	[FILTER_SRC_DATA_SRC]	= PERF_SAMPLE_DATA_SRC,
	[FILTER_SRC_PHYS_ADDR]	= PERF_SAMPLE_PHYS_ADDR,
	[FILTER_SRC_CODE_PGSZ]	= PERF_SAMPLE_CODE_PAGE_SIZE,
	[FILTER_SRC_DATA_PGSZ]	= PERF_SAMPLE_DATA_PAGE_SIZE,
	[FILTER_SRC_CGROUP]	= PERF_SAMPLE_CGROUP,
	[FILTER_SRC_CRED]	= PERF_SAMPLE_TID,
	[FILTER_SRC_MODE]	= UINT64_MAX,
	[FILTER_SRC_REGS]	= PERF_SAMPLE_REGS_INTR,
	[FILTER_SRC_RAW]	= PERF_SAMPLE_RAW,
	[FILTER_SRC_RAW_SIZE]	= PERF_SAMPLE_RAW,
	[FILTER_SRC_COMM]	= PERF_SAMPLE_TID,
	[FILTER_SRC_EXE_FILE]	= PERF_SAMPLE_TID,
	[FILTER_SRC_EXE_IP]	= PERF_SAMPLE_IP,
	[FILTER_SRC_EXE_ADDR]	= PERF_SAMPLE_ADDR,
	[FILTER_SRC_CODE_FILE]	= PERF_SAMPLE_IP,
	[FILTER_SRC_CODE_OFFSET] = PERF_SAMPLE_IP,
	[FILTER_SRC_CODE_NAME]	= PERF_SAMPLE_IP,
	[FILTER_SRC_DATA_FILE]	= PERF_SAMPLE_ADDR,
	[FILTER_SRC_DATA_OFFSET] = PERF_SAMPLE_ADDR,
};

/* The first @size bytes as a number. Only @available of them are read, and the rest are 0. */
static __always_inline bool load(struct pin_sample *s, const void *from, uint64_t size,
				 uint64_t available)
{
	union {
		uint8_t u8;
		uint16_t u16;
		uint32_t u32;
		uint64_t u64;
	} word = { .u64 = 0 };

	if (available > size)
		available = size;
	barrier_var(available);
	if (available > sizeof(word) || bpf_probe_read_kernel(&word, available, from))
		return false;

	s->value = size == 1 ? word.u8 : size == 2 ? word.u16 : size == 4 ? word.u32 : word.u64;
	return true;
}

static __always_inline bool load_reg(const struct bpf_perf_event_data_kern *kctx,
				     struct pin_sample *s, uint32_t offset)
{
	return machine.slot_size &&
	       load(s, kctx->regs + offset, machine.slot_size, machine.slot_size);
}

static __always_inline bool read_ip(const struct bpf_perf_event_data_kern *kctx,
				    struct pin_sample *s)
{
	if (!(kctx->data->sample_flags & PERF_SAMPLE_IP))
		return load_reg(kctx, s, machine.pc_offset);
	s->value = kctx->data->ip;
	return true;
}

static __always_inline uint64_t addr_of(const struct perf_sample_data *data)
{
	return data->sample_flags & PERF_SAMPLE_ADDR ? data->addr : 0;
}

/* The mode of the registers. Those of a guest's sample are the host's. */
static __always_inline bool read_host_mode(const struct bpf_perf_event_data_kern *kctx,
					   struct pin_sample *s)
{
	if (!machine.mode_mask || !load_reg(kctx, s, machine.mode_offset))
		return false;
	s->value = !!(s->value & machine.mode_mask) == machine.set_in_user ? FILTER_MODE_USER :
									     FILTER_MODE_KERNEL;
	return true;
}

static __always_inline bool read_mode(const struct bpf_perf_event_data_kern *kctx,
				      struct pin_sample *s)
{
	/* Only a prepared sample tells that it is a guest's: by an ip of the guest's own. */
	if (kctx->data->sample_flags & PERF_SAMPLE_IP && load_reg(kctx, s, machine.pc_offset) &&
	    s->value != kctx->data->ip) {
		s->value = FILTER_MODE_GUEST;
		return true;
	}
	return read_host_mode(kctx, s);
}

static __always_inline bool read_reg(const struct bpf_perf_event_data_kern *kctx,
				     struct pin_sample *s, uint32_t offset)
{
	const struct perf_event_attr *attr = &kctx->event->attr;
	uint32_t slot;

	if (!machine.slot_size)
		return false;

	slot = offset / machine.slot_size % FILTER_PIN_MAX_REGS;
	if (offset != slot * machine.slot_size ||
	    !(attr->sample_regs_intr & machine.reg_bits[slot]))
		return false;

	/* An interrupt can skid into the kernel. */
	if (attr->exclude_kernel && (!read_host_mode(kctx, s) || s->value != FILTER_MODE_USER))
		return false;
	return load_reg(kctx, s, offset);
}

static __always_inline bool read_raw(const struct perf_sample_data *data, struct pin_sample *s,
				     const struct filter_table_step *step, bool size_only)
{
	const struct perf_raw_record *raw = data->sample_flags & PERF_SAMPLE_RAW ? data->raw : NULL;
	/* The step's owner can store another table at any time. */
	uint64_t offset = *(const volatile uint32_t *)&step->offset;

	if (size_only) {
		s->value = raw ? raw->size : FILTER_EMPTY_RAW_SIZE;
		return true;
	}

	s->value = 0;
	if (!raw || offset >= raw->frag.size)
		return true;
	return load(s, raw->frag.data + offset, step->size, raw->frag.size - offset);
}

/* As pid_nr_ns() */
static __always_inline uint32_t number_in(const struct pid *pid, const struct pid_namespace *ns)
{
	const void *at = (const void *)pid->numbers + ns->level * bpf_core_type_size(struct upid);
	const struct upid *upid = bpf_core_cast(at, struct upid);

	return pid && ns->level <= pid->level && upid->ns == ns ? upid->nr : 0;
}

static __always_inline uint64_t task_of(const struct bpf_perf_event_data_kern *kctx)
{
	const struct pid_namespace *ns = (kctx->event->parent ?: kctx->event)->ns;
	const struct perf_sample_data *data = kctx->data;
	const struct task_struct *task;

	if (data->sample_flags & PERF_SAMPLE_TID)
		return (uint64_t)data->tid_entry.pid << 32 | data->tid_entry.tid;
	if (!ns->level)
		return bpf_get_current_pid_tgid();

	task = bpf_get_current_task_btf();
	return (uint64_t)number_in(task->group_leader->thread_pid, ns) << 32 |
	       number_in(task->thread_pid, ns);
}

/* The idle task of CPU 3 is swapper/3 to the kernel, and swapper to perf. */
static __always_inline void read_comm(struct pin_sample *s)
{
	if (bpf_get_current_pid_tgid())
		bpf_get_current_comm(s->comm, sizeof(s->comm));
	else
		__builtin_memcpy(s->comm, "swapper", sizeof("swapper"));
}

/* Strings are compared in aligned words. @size is a power of two. */
static __always_inline uint64_t word_of(const char *string, uint32_t size, uint32_t offset)
{
	return *(const uint64_t *)&string[offset & (size - sizeof(uint64_t))];
}

static __always_inline bool read_place(const struct bpf_perf_event_data_kern *kctx,
				       struct pin_sample *s, const struct filter_table_step *step,
				       uint32_t source)
{
	struct pin_place exe, *place = &exe;

	if (source >= FILTER_SRC_DATA_FILE) {
		place = &s->data;
		if (!place->looked_up)
			pin_locate(place, NULL, addr_of(kctx->data), &s->bss);
	} else if (source == FILTER_SRC_EXE_FILE || source == FILTER_SRC_EXE_ADDR) {
		locate_in_exe(place, addr_of(kctx->data));
	} else if (!read_ip(kctx, s)) {
		return false;
	} else if (source == FILTER_SRC_EXE_IP) {
		locate_in_exe(place, s->value);
	} else {
		place = &s->code;
		if (!place->looked_up)
			pin_locate(place, &s->name, s->value, NULL);
	}

	if (source == FILTER_SRC_CODE_NAME)
		s->value = word_of(s->name.s, sizeof(s->name), step->offset);
	else if (source == FILTER_SRC_EXE_FILE || source == FILTER_SRC_CODE_FILE ||
		 source == FILTER_SRC_DATA_FILE)
		s->value = place->file;
	else
		s->value = place->offset;
	return !place->unknown;
}

/* Samples leave a fixed period out, as their reader has it from the attributes. */
static __always_inline bool read_fixed_period(const struct perf_event_attr *attr,
					      struct pin_sample *s)
{
	if (attr->freq)
		return false;
	s->value = attr->sample_period;
	return true;
}

/* A word of the kernel's sample. If it is not @filled in, that may be for perf_prepare_sample(). */
static __always_inline bool read_word(const struct perf_sample_data *data, struct pin_sample *s,
				      uint32_t source, bool filled)
{
	switch (source) {
	case FILTER_SRC_TXN:
		s->value = filled ? data->txn : 0;
		return true;
	case FILTER_SRC_WEIGHT:
		s->value = filled ? data->weight.full : 0;
		return true;
	case FILTER_SRC_DATA_SRC:
		s->value = filled ? data->data_src.val : FILTER_NO_DATA_SRC;
		return true;
	case FILTER_SRC_CGROUP:
		s->value = filled ? data->cgroup : bpf_get_current_cgroup_id();
		return true;
	}

	if (!filled)
		return false;
	s->value = source == FILTER_SRC_ID ? data->id :
		   source == FILTER_SRC_STREAM_ID ? data->stream_id :
		   source == FILTER_SRC_TIME ? data->time :
		   source == FILTER_SRC_PHYS_ADDR ? data->phys_addr :
		   source == FILTER_SRC_CODE_PGSZ ? data->code_page_size : data->data_page_size;
	return true;
}

/* Set s->value, and for a string the string too. Returns false if it cannot or may not be told. */
__noinline int pin_read(struct bpf_perf_event_data *ctx, const struct filter_table_step *step,
			struct pin_sample *s)
{
	const struct bpf_perf_event_data_kern *kctx = bpf_cast_to_kern_ctx(ctx);
	uint32_t source;
	uint64_t bits;

	if (!step || !s)
		return false;

	/* Once, so that what is read is what was allowed. */
	source = *(const volatile uint8_t *)&step->source % SOURCE_SLOTS;
	bits = recorded_by[source];
	if (!(kctx->event->attr.sample_type & bits))
		return source == FILTER_SRC_PERIOD && read_fixed_period(&kctx->event->attr, s);

	switch (source) {
	case FILTER_SRC_IP:
		return read_ip(kctx, s);
	case FILTER_SRC_MODE:
		return read_mode(kctx, s);
	case FILTER_SRC_REGS:
		return read_reg(kctx, s, *(const volatile uint32_t *)&step->offset);
	case FILTER_SRC_RAW:
	case FILTER_SRC_RAW_SIZE:
		return read_raw(kctx->data, s, step, source == FILTER_SRC_RAW_SIZE);
	case FILTER_SRC_EXE_FILE ... FILTER_SRC_DATA_OFFSET:
		return read_place(kctx, s, step, source);
	case FILTER_SRC_TASK:
		s->value = task_of(kctx);
		return true;
	case FILTER_SRC_CPU:
		s->value = bpf_get_smp_processor_id();
		return true;
	case FILTER_SRC_ADDR:
		s->value = addr_of(kctx->data);
		return true;
	case FILTER_SRC_PERIOD:
		s->value = kctx->data->period;
		return true;
	case FILTER_SRC_CRED:
		s->value = bpf_get_current_uid_gid();
		return true;
	case FILTER_SRC_COMM:
		read_comm(s);
		s->value = word_of(s->comm, sizeof(s->comm), step->offset);
		return true;
	default:
		return read_word(kctx->data, s, source, kctx->data->sample_flags & bits);
	}
}

#endif /* __PERF_FILTER_PIN_SAMPLE_H */
