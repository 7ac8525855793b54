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
	struct filter_bss_reach bss;
	struct pin_location code, data;
	struct pin_name name;
	char comm[FILTER_COMM_SIZE];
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

static __always_inline const struct perf_raw_record *raw_of(const struct perf_sample_data *data)
{
	return data->sample_flags & PERF_SAMPLE_RAW ? data->raw : NULL;
}

static __always_inline bool read_raw(const struct perf_raw_record *raw, struct pin_sample *s,
				     uint64_t offset, uint64_t size)
{
	s->value = 0;
	if (!raw || offset >= raw->frag.size)
		return true;
	return load(s, raw->frag.data + offset, size, raw->frag.size - offset);
}

static __always_inline uint64_t raw_size_of(const struct perf_raw_record *raw)
{
	return raw ? raw->size : FILTER_EMPTY_RAW_SIZE;
}

static __always_inline uint64_t cgroup_of(const struct perf_sample_data *data)
{
	return data->sample_flags & PERF_SAMPLE_CGROUP ? data->cgroup : bpf_get_current_cgroup_id();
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

/* Strings are compared in aligned words. @size is a power of two. */
static __always_inline uint64_t word_of(const char *string, uint32_t size, uint32_t offset)
{
	return *(const uint64_t *)&string[offset & (size - sizeof(uint64_t))];
}

static __always_inline bool found(struct pin_sample *s, uint64_t value)
{
	s->value = value;
	return true;
}

/* The idle task of CPU 3 is swapper/3 to the kernel, and swapper to perf. */
static __always_inline bool read_comm(struct pin_sample *s, uint32_t offset)
{
	if (bpf_get_current_pid_tgid())
		bpf_get_current_comm(s->comm, sizeof(s->comm));
	else
		__builtin_memcpy(s->comm, "swapper", sizeof("swapper"));
	return found(s, word_of(s->comm, sizeof(s->comm), offset));
}

/* Fill in s->code, once for a sample. Returns false if the kernel cannot tell. */
static __always_inline bool locate_code(const struct bpf_perf_event_data_kern *kctx,
					struct pin_sample *s)
{
	if (!s->code.looked_up) {
		if (!read_ip(kctx, s))
			return false;
		pin_locate(&s->code, &s->name, s->value, NULL);
	}
	return !s->code.unknown;
}

static __always_inline bool locate_data(const struct bpf_perf_event_data_kern *kctx,
					struct pin_sample *s)
{
	if (!s->data.looked_up)
		pin_locate(&s->data, NULL, addr_of(kctx->data), &s->bss);
	return !s->data.unknown;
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

/*
 * One for each row of the table of sources that is not a MEMBER. They are expressions in
 * the variables of pin_read(), which set s->value, or are false if it cannot be told.
 */
#define FETCH_IP		read_ip(kctx, s)
#define FETCH_TASK		found(s, task_of(kctx))
#define FETCH_CPU		found(s, bpf_get_smp_processor_id())
#define FETCH_ADDR		found(s, addr_of(data))
#define FETCH_PERIOD		found(s, data->period)
#define FETCH_CGROUP		found(s, cgroup_of(data))
#define FETCH_CRED		found(s, bpf_get_current_uid_gid())
#define FETCH_MODE		read_mode(kctx, s)
#define FETCH_REGS		read_reg(kctx, s, offset)
#define FETCH_RAW		read_raw(raw_of(data), s, offset, step->size)
#define FETCH_RAW_SIZE		found(s, raw_size_of(raw_of(data)))
#define FETCH_COMM		read_comm(s, offset)
#define FETCH_EXE_FILE		found(s, locate_in_exe(0).file)
#define FETCH_EXE_IP		(read_ip(kctx, s) && found(s, locate_in_exe(s->value).offset))
#define FETCH_EXE_ADDR		found(s, locate_in_exe(addr_of(data)).offset)
#define FETCH_CODE_FILE		(locate_code(kctx, s) && found(s, s->code.file))
#define FETCH_CODE_OFFSET	(locate_code(kctx, s) && found(s, s->code.offset))
#define FETCH_CODE_NAME		(locate_code(kctx, s) && !s->code.unnamed && \
				 found(s, word_of(s->name.s, sizeof(s->name), offset)))
#define FETCH_DATA_FILE		(locate_data(kctx, s) && found(s, s->data.file))
#define FETCH_DATA_OFFSET	(locate_data(kctx, s) && found(s, s->data.offset))
#define FETCH_EXE_STAMP		found(s, locate_in_exe(0).stamp)
#define FETCH_CODE_STAMP	(locate_code(kctx, s) && found(s, s->code.stamp))
#define FETCH_ANCESTOR		found(s, bpf_get_current_ancestor_cgroup_id(offset / 8))

static __always_inline bool has_bit(uint64_t bits, uint64_t bit)
{
	return !bit || (bits & FILTER_SAMPLE_BITS(bit));
}

#define READ_MEMBER(name, id, bit, member, when, otherwise)			\
	case FILTER_SRC_##name:							\
		if (!has_bit(attr->sample_type, bit))				\
			return false;						\
		if (has_bit(data->sample_flags, bit))				\
			return found(s, (*data).member);			\
		return !FILTER_SOURCE_##when && found(s, otherwise);

#define READ_OTHER(name, id, bit, ...)						\
	case FILTER_SRC_##name:							\
		return has_bit(attr->sample_type, bit) && FETCH_##name;

/* Set s->value, and for a string the string too. Returns false if it cannot or may not be told. */
__noinline int pin_read(struct bpf_perf_event_data *ctx, const struct filter_table_step *step,
			struct pin_sample *s)
{
	const struct bpf_perf_event_data_kern *kctx = bpf_cast_to_kern_ctx(ctx);
	const struct perf_event_attr *attr = &kctx->event->attr;
	const struct perf_sample_data *data = kctx->data;
	uint32_t source, offset;

	if (!step || !s)
		return false;

	/* The owner can store another table at any time: read once what is then checked. */
	source = *(const volatile uint8_t *)&step->source;
	offset = *(const volatile uint32_t *)&step->offset;

	if (source == FILTER_SRC_PERIOD && !(attr->sample_type & PERF_SAMPLE_PERIOD))
		return read_fixed_period(attr, s);

	switch (source) {
	FILTER_SOURCES(READ_MEMBER, READ_OTHER, READ_OTHER, READ_OTHER)
	}
	return false;
}

#endif /* __PERF_FILTER_PIN_SAMPLE_H */
