// SPDX-License-Identifier: GPL-2.0
/*
 * Checking and attaching sample filters.
 *
 * A filter's verdicts tell its owner whatever it loads, a bit at a time. So it
 * may load only what its event samples, for which perf_event_open() has already
 * checked the permission. Nothing here depends on who makes the call.
 */
#include <linux/file.h>
#include <linux/filter.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "sample_filter.h"

#define FIELD(member, bits, loads) \
	{ offsetofend(struct perf_filter_data, member), (loads), (bits) }

/* In the order of struct perf_filter_data. A row takes the words that those above it leave. */
static const struct field {
	u16 end;
	u16 groups;
	u32 sample_bits;	/* the event needs one of them, if there are any */
} fields[] = {
	FIELD(missing,		0,				0),
	FIELD(misc,		0,				LOADS_MISC),
	FIELD(ip,		PERF_SAMPLE_IP,			LOADS_IP),
	FIELD(ip_map,		PERF_SAMPLE_IP,			LOADS_IP | LOADS_IP_MAP),
	FIELD(ip_name,		PERF_SAMPLE_IP,			LOADS_IP | LOADS_IP_MAP |
								LOADS_IP_NAME),
	FIELD(addr,		PERF_SAMPLE_ADDR,		LOADS_ADDR),
	FIELD(addr_map,		PERF_SAMPLE_ADDR,		LOADS_ADDR | LOADS_ADDR_MAP),
	FIELD(pid,		PERF_SAMPLE_TID,		LOADS_PID),
	FIELD(tid,		PERF_SAMPLE_TID,		LOADS_TID),
	FIELD(gid,		PERF_SAMPLE_TID,		LOADS_CRED),
	FIELD(comm,		PERF_SAMPLE_TID,		LOADS_COMM),
	FIELD(start_code,	PERF_SAMPLE_TID,		LOADS_EXE),
	FIELD(cpu,		PERF_SAMPLE_CPU,		LOADS_OTHER),
	FIELD(raw_size,		PERF_SAMPLE_RAW,		LOADS_OTHER),
	FIELD(period,		PERF_SAMPLE_PERIOD,		LOADS_OTHER),
	FIELD(weight,		PERF_SAMPLE_WEIGHT_TYPE,	LOADS_PMU),
	FIELD(data_src,		PERF_SAMPLE_DATA_SRC,		LOADS_PMU),
	FIELD(transaction,	PERF_SAMPLE_TRANSACTION,	LOADS_OTHER),
	FIELD(cgroup,		PERF_SAMPLE_CGROUP,		LOADS_CGROUP),
	FIELD(id,		PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER, LOADS_OTHER),
	FIELD(stream_id,	PERF_SAMPLE_STREAM_ID,		LOADS_OTHER),
	FIELD(time,		PERF_SAMPLE_TIME,		LOADS_PREPARED),
	FIELD(phys_addr,	PERF_SAMPLE_PHYS_ADDR,		LOADS_PREPARED),
	FIELD(data_page_size,	PERF_SAMPLE_DATA_PAGE_SIZE,	LOADS_PREPARED),
	FIELD(code_page_size,	PERF_SAMPLE_CODE_PAGE_SIZE,	LOADS_PREPARED),
};

/* A new member needs a row above, and code that fills it in. */
static_assert(sizeof(struct perf_filter_data) ==
	      offsetofend(struct perf_filter_data, code_page_size));

static const struct field *field_at(u32 offset)
{
	const struct field *field = fields;

	while (offset >= field->end)
		field++;
	return field;
}

/* Note a load from *@offset, and make that an offset in struct perf_filter_context. */
static int note_load(struct perf_filter_loads *loads, u32 *offset)
{
	u32 element = round_down(*offset, sizeof(u64));
	unsigned int i = 0;

	if (*offset % sizeof(u32))
		return -EINVAL;

	if (*offset < sizeof(struct perf_filter_data)) {
		__set_bit(*offset / sizeof(u32), loads->words);
		loads->groups |= field_at(*offset)->groups;
		return 0;
	}

	if (*offset < PERF_FILTER_REGS_INTR || *offset >= PERF_FILTER_RAW + PERF_FILTER_ARRAY_SIZE)
		return -EINVAL;

	while (i < loads->nr_elements && loads->elements[i] != element)
		i++;
	if (i == PERF_FILTER_MAX_ELEMENTS)
		return -E2BIG;
	if (i == loads->nr_elements)
		loads->elements[loads->nr_elements++] = element;
	loads->groups |= LOADS_ELEMENTS;
	*offset += offsetof(struct perf_filter_context, elements) + i * sizeof(u64) - element;
	return 0;
}

/* bpf_check_classic() sees to all but the loads, which it takes for loads from a packet. */
static int note_loads(struct perf_filter_loads *loads, struct sock_filter *insns, unsigned int nr)
{
	for (struct sock_filter *insn = insns; insn < insns + nr; insn++) {
		u16 class = BPF_CLASS(insn->code);
		int err;

		if (class != BPF_LD && class != BPF_LDX)
			continue;

		if (insn->code == (BPF_LD | BPF_W | BPF_ABS)) {
			err = note_load(loads, &insn->k);
			if (err)
				return err;
		} else if (insn->code == (class | BPF_W | BPF_LEN)) {
			insn->code = class | BPF_IMM;
			insn->k = sizeof(struct perf_filter_data);
		} else if (insn->code != (class | BPF_IMM) && insn->code != (class | BPF_MEM)) {
			return -EINVAL;
		}
	}
	return 0;
}

/* To bpf_convert_filter(), this opcode means a load from the context. */
static int load_from_context(struct sock_filter *insns, unsigned int nr)
{
	for (struct sock_filter *insn = insns; insn < insns + nr; insn++) {
		if (insn->code == (BPF_LD | BPF_W | BPF_ABS))
			insn->code = BPF_LDX | BPF_W | BPF_ABS;
	}
	return 0;
}

static int load_without_maps(struct sock_filter *insns, unsigned int nr)
{
	for (struct sock_filter *insn = insns; insn < insns + nr; insn++) {
		if (insn->code == (BPF_LD | BPF_W | BPF_ABS) &&
		    insn->k < sizeof(struct perf_filter_data) &&
		    (field_at(insn->k)->groups & LOADS_MAPS))
			*insn = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, NEEDS_MAPS);
	}
	return load_from_context(insns, nr);
}

/* Can a driver give the word at @offset of the context before it has a sample? If so, note it. */
static bool note_ahead(struct perf_filter_loads *loads, u32 offset)
{
	u32 in_elements = offset - offsetof(struct perf_filter_context, elements);

	if (offset < sizeof(struct perf_filter_data))
		return offset == offsetof(struct perf_filter_data, raw_size) ||
		       round_down(offset, sizeof(u64)) == offsetof(struct perf_filter_data, weight);

	offset = loads->elements[in_elements / sizeof(u64)] + in_elements % sizeof(u64);
	if (offset - PERF_FILTER_RAW >= PERF_FILTER_RAW_AHEAD)
		return false;
	loads->raw_words |= BIT((offset - PERF_FILTER_RAW) / sizeof(u32));
	return true;
}

/* Make the program keep the sample at any other load. Returns false if its first is one. */
static bool cut_to_ahead(struct perf_filter_loads *loads, struct sock_filter *insns,
			 unsigned int nr)
{
	bool useful = false;

	for (struct sock_filter *insn = insns; insn < insns + nr; insn++) {
		if (insn->code != (BPF_LD | BPF_W | BPF_ABS))
			continue;
		if (note_ahead(loads, insn->k))
			useful = true;
		else if (useful)
			*insn = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 1);
		else
			break;
	}
	return useful;
}

static bool samples_element(const struct perf_event_attr *attr, u32 offset)
{
	u32 index = offset % PERF_FILTER_ARRAY_SIZE / sizeof(u64);
	u64 reg = index < 64 ? BIT_ULL(index) : 0;

	switch (round_down(offset, PERF_FILTER_ARRAY_SIZE)) {
	case PERF_FILTER_REGS_INTR:
		return (attr->sample_type & PERF_SAMPLE_REGS_INTR) &&
		       (attr->sample_regs_intr & reg);
	case PERF_FILTER_REGS_USER:
		return (attr->sample_type & PERF_SAMPLE_REGS_USER) &&
		       (attr->sample_regs_user & reg);
	case PERF_FILTER_CGROUPS:
		return attr->sample_type & PERF_SAMPLE_CGROUP;
	default:
		return attr->sample_type & PERF_SAMPLE_RAW;
	}
}

static bool samples_all(const struct perf_event_attr *attr, const struct perf_filter_loads *loads)
{
	unsigned int i;

	for_each_set_bit(i, loads->words, sizeof(struct perf_filter_data) / sizeof(u32)) {
		u32 bits = field_at(i * sizeof(u32))->sample_bits;

		if (bits && !(attr->sample_type & bits))
			return false;
	}
	for (i = 0; i < loads->nr_elements; i++) {
		if (!samples_element(attr, loads->elements[i]))
			return false;
	}
	return true;
}

/* A reference that an event has held is dropped only after a grace period. */
static void put_filter(struct perf_sample_filter *filter)
{
	if (!filter || !refcount_dec_and_test(&filter->refcount))
		return;

	if (filter->prog_ahead)
		bpf_prog_destroy(filter->prog_ahead);
	if (filter->prog_with_maps)
		bpf_prog_destroy(filter->prog_with_maps);
	if (filter->prog)
		bpf_prog_destroy(filter->prog);
	put_user_ns(filter->user_ns);
	kfree(filter);
}

static struct perf_sample_filter *create_filter(const struct perf_sample_filter_attr *attr,
						struct user_namespace *user_ns)
{
	struct sock_fprog_kern fprog = { .len = attr->nr_insns };
	struct perf_sample_filter *filter;
	int err;

	if (attr->nr_insns > BPF_MAXINSNS)
		return ERR_PTR(-E2BIG);

	struct sock_filter *insns __free(kfree) =
		memdup_array_user(u64_to_user_ptr(attr->insns), attr->nr_insns, sizeof(*insns));
	if (IS_ERR(insns))
		return ERR_CAST(insns);
	fprog.filter = insns;

	filter = kzalloc_obj(*filter, GFP_KERNEL_ACCOUNT);
	if (!filter)
		return ERR_PTR(-ENOMEM);
	filter->user_ns = get_user_ns(user_ns);
	refcount_set(&filter->refcount, 1);

	err = note_loads(&filter->loads, insns, attr->nr_insns);
	if (!err)
		err = bpf_prog_create_translated(&filter->prog, &fprog, load_without_maps);
	if (!err && (filter->loads.groups & LOADS_MAPS))
		err = bpf_prog_create_translated(&filter->prog_with_maps, &fprog,
						 load_from_context);
	if (!err && cut_to_ahead(&filter->loads, insns, attr->nr_insns))
		err = bpf_prog_create_translated(&filter->prog_ahead, &fprog, load_from_context);
	if (!err)
		return filter;

	put_filter(filter);
	return ERR_PTR(err);
}

static struct perf_sample_filter *get_filter_of(unsigned int fd)
{
	struct file *file __free(fput) = perf_event_get(fd);
	struct perf_sample_filter *filter;
	struct perf_event *event;

	if (IS_ERR(file))
		return ERR_CAST(file);
	event = file->private_data;

	guard(rcu)();
	filter = rcu_dereference(event->sample_filter);
	if (!filter)
		return ERR_PTR(-ENOENT);
	refcount_inc(&filter->refcount);
	return filter;
}

/* Returns NULL if @attr asks for no filter. */
static struct perf_sample_filter *get_filter(const struct perf_sample_filter_attr *attr,
					     struct user_namespace *user_ns)
{
	if (attr->__reserved || (attr->flags & ~PERF_SAMPLE_FILTER_SHARE))
		return ERR_PTR(-EINVAL);

	if (attr->flags & PERF_SAMPLE_FILTER_SHARE)
		return attr->insns || attr->nr_insns ? ERR_PTR(-EINVAL) :
						       get_filter_of(attr->event_fd);

	if (attr->event_fd || (attr->insns && !attr->nr_insns))
		return ERR_PTR(-EINVAL);
	return attr->nr_insns ? create_filter(attr, user_ns) : NULL;
}

/* Does each overflow give a sample of a known task, from the data that a filter sees? */
static bool can_be_filtered(struct perf_event *event)
{
	/* Some tracepoints fire in one task on behalf of another. */
	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_BPF_OUTPUT)
		return false;
	return is_sampling_event(event) &&
	       (is_default_overflow_handler(event) || has_late_samples(event));
}

static bool loads_of_current(const struct perf_filter_loads *loads)
{
	for (unsigned int i = 0; i < loads->nr_elements; i++) {
		if (round_down(loads->elements[i], PERF_FILTER_ARRAY_SIZE) == PERF_FILTER_CGROUPS)
			return true;
	}
	return loads->groups & LOADS_OF_CURRENT;
}

static int check_for_event(const struct perf_sample_filter *filter, const struct perf_event *event,
			   const struct user_namespace *user_ns)
{
	if (filter->user_ns != user_ns || !samples_all(&event->attr, &filter->loads))
		return -EACCES;
	return has_late_samples(event) && loads_of_current(&filter->loads) ? -EOPNOTSUPP : 0;
}

/**
 * perf_event_set_sample_filter - PERF_EVENT_IOC_SET_SAMPLE_FILTER
 * @file: the event's file
 * @uattr: a struct perf_sample_filter_attr
 *
 * Return: 0, or a negative errno with the event's filter as it was.
 */
int perf_event_set_sample_filter(struct file *file, const void __user *uattr)
{
	struct user_namespace *user_ns = file->f_cred->user_ns;
	struct perf_event *event = file->private_data;
	struct perf_sample_filter_attr attr;
	struct perf_sample_filter *filter;
	int err;

	if (READ_ONCE(event->state) <= PERF_EVENT_STATE_REVOKED)
		return -ENODEV;
	if (copy_from_user(&attr, uattr, sizeof(attr)))
		return -EFAULT;
	if (!can_be_filtered(event))
		return -EOPNOTSUPP;

	filter = get_filter(&attr, user_ns);
	if (IS_ERR(filter))
		return PTR_ERR(filter);
	err = filter ? check_for_event(filter, event, user_ns) : 0;
	if (err) {
		put_filter(filter);
		return err;
	}

	filter = unrcu_pointer(xchg(&event->sample_filter, RCU_INITIALIZER(filter)));
	if (filter)
		synchronize_rcu();
	put_filter(filter);
	return 0;
}

/* Called a grace period after the event and its children have stopped. */
void perf_event_free_sample_filter(struct perf_event *event)
{
	put_filter(rcu_dereference_protected(event->sample_filter, true));
}
