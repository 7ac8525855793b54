// SPDX-License-Identifier: GPL-2.0
/*
 * Running a sample filter, in any context up to NMI.
 *
 * The program's context is on the stack and is not cleared: every word that the
 * checker has noted must be written here, also for a sample that lacks it. Each
 * value comes from where perf_prepare_sample() would take it, and so has passed
 * the same checks of exclude_kernel and the same scrubbing by the driver.
 */
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/filter.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/unaligned.h>

#include "internal.h"
#include "sample_filter.h"
#include "sample_filter_files.h"

#define LOADS_TASK	(LOADS_PID | LOADS_TID | LOADS_CRED | LOADS_COMM | LOADS_CGROUP)

/* A member of perf_sample_data is uninitialised unless its flag is set. */
#define SAMPLED(bits, member, otherwise) (data->sample_flags & (bits) ? (member) : (otherwise))

/* The id of the current task's cgroup if @level is negative, else of its ancestor there. */
static u64 cgroup_id_at(int level)
{
#ifdef CONFIG_CGROUP_PERF
	struct cgroup *cgrp = perf_cgroup_from_task(current, NULL)->css.cgroup;

	if (level < 0)
		return cgroup_id(cgrp);
	if (level <= cgrp->level)
		return cgroup_id(cgrp->ancestors[array_index_nospec(level, cgrp->level + 1)]);
#endif
	return 0;
}

/* NULL for the idle task, which no record names, and for one that is gone. */
static const struct task_struct *named_task(struct perf_event *event,
					    const struct perf_sample_data *data)
{
	if (unlikely(has_late_samples(event)))
		return find_task_by_pid_ns(data->tid_entry.tid, (event->parent ?: event)->ns);
	return current->pid ? current : NULL;
}

static void fill_task(struct perf_filter_data *d, struct perf_event *event,
		      const struct perf_sample_data *data, const struct perf_sample_filter *filter)
{
	unsigned int groups = filter->loads.groups;
	const struct task_struct *task;

	if (groups & LOADS_PID)
		d->pid = SAMPLED(PERF_SAMPLE_TID, data->tid_entry.pid,
				 perf_event_pid(event, current));
	if (groups & LOADS_TID)
		d->tid = SAMPLED(PERF_SAMPLE_TID, data->tid_entry.tid,
				 perf_event_tid(event, current));
	if (groups & LOADS_CRED) {
		/* Not those that the kernel may have taken on for a while, as for overlayfs. */
		const struct cred *cred = current_real_cred();

		d->uid = from_kuid_munged(filter->user_ns, cred->uid);
		d->gid = from_kgid_munged(filter->user_ns, cred->gid);
	}
	if (groups & LOADS_CGROUP)
		d->cgroup = SAMPLED(PERF_SAMPLE_CGROUP, data->cgroup, cgroup_id_at(-1));
	if (!(groups & LOADS_COMM))
		return;

	task = named_task(event, data);
	if (task) {
		strscpy_pad(d->comm, task->comm);
	} else {
		memset(d->comm, 0, sizeof(d->comm));
		d->missing |= PERF_FILTER_NO_COMM;
	}
}

static void fill_other(struct perf_filter_data *d, struct perf_event *event,
		       const struct perf_sample_data *data)
{
	const struct perf_raw_record *raw = SAMPLED(PERF_SAMPLE_RAW, data->raw, NULL);

	d->cpu = raw_smp_processor_id();
	d->raw_size = raw ? raw->size : sizeof(u32);
	d->period = data->period;
	d->transaction = SAMPLED(PERF_SAMPLE_TRANSACTION, data->txn, 0);
	d->id = (event->parent ?: event)->id;
	d->stream_id = event->id;
}

static void fill_prepared(struct perf_filter_data *d, struct perf_event *event,
			  struct perf_sample_data *data, struct pt_regs *regs)
{
	perf_prepare_sample(data, event, regs);

	d->time = SAMPLED(PERF_SAMPLE_TIME, data->time, 0);
	d->phys_addr = SAMPLED(PERF_SAMPLE_PHYS_ADDR, data->phys_addr, 0);
	d->data_page_size = SAMPLED(PERF_SAMPLE_DATA_PAGE_SIZE, data->data_page_size, 0);
	d->code_page_size = SAMPLED(PERF_SAMPLE_CODE_PAGE_SIZE, data->code_page_size, 0);
}

/* The record reads as zero past its end. */
static u64 raw_element(struct perf_filter_data *d, const struct perf_sample_data *data, u32 offset)
{
	const struct perf_raw_record *raw = SAMPLED(PERF_SAMPLE_RAW, data->raw, NULL);
	u64 value = 0;
	u32 size;

	/* Only bpf_perf_event_output() makes records in pieces. */
	if (!raw || raw->frag.copy || !perf_raw_frag_last(&raw->frag)) {
		d->missing |= PERF_FILTER_NO_RAW;
		return 0;
	}

	/* The program's owner has chosen @offset, and the record may be on the stack. */
	size = raw->frag.size;
	if (offset + sizeof(value) <= size) {
		offset = array_index_nospec(offset, size - sizeof(value) + 1);
		return get_unaligned((u64 *)(raw->frag.data + offset));
	}
	if (offset < size) {
		barrier_nospec();
		memcpy(&value, raw->frag.data + offset, size - offset);
	}
	return value;
}

static u64 reg_element(struct perf_filter_data *d, struct perf_event *event,
		       const struct perf_sample_data *data, struct pt_regs *regs, bool user,
		       int reg)
{
	struct perf_regs sampled;

	if (data->sample_flags & (user ? PERF_SAMPLE_REGS_USER : PERF_SAMPLE_REGS_INTR))
		sampled = user ? data->regs_user : data->regs_intr;
	else if (user)
		perf_sample_regs_user(&sampled, regs);
	else
		perf_sample_regs_intr(&sampled, regs, event->attr.exclude_kernel);

	if (sampled.abi != PERF_SAMPLE_REGS_ABI_NONE)
		return perf_reg_value(sampled.regs, reg);

	d->missing |= user ? PERF_FILTER_NO_REGS_USER : PERF_FILTER_NO_REGS_INTR;
	return 0;
}

static u64 element(struct perf_filter_data *d, struct perf_event *event,
		   const struct perf_sample_data *data, struct pt_regs *regs, u32 offset)
{
	int index = offset % PERF_FILTER_ARRAY_SIZE / sizeof(u64);

	if (offset >= PERF_FILTER_RAW)
		return raw_element(d, data, offset - PERF_FILTER_RAW);
	if (offset >= PERF_FILTER_CGROUPS)
		return cgroup_id_at(index);
	return reg_element(d, event, data, regs, offset >= PERF_FILTER_REGS_USER, index);
}

static __always_inline void fill_rest(struct perf_event *event, struct perf_sample_data *data,
				      struct pt_regs *regs, const struct perf_sample_filter *filter,
				      struct perf_filter_context *ctx)
{
	unsigned int groups = filter->loads.groups;
	struct perf_filter_data *d = &ctx->data;

	if (groups & (LOADS_PREPARED | LOADS_MISC | LOADS_OTHER | LOADS_TASK)) {
		guard(rcu)();

		if (groups & LOADS_PREPARED)
			fill_prepared(d, event, data, regs);
		if (groups & LOADS_MISC)
			d->misc = perf_misc_flags(event, regs);
		if (groups & LOADS_OTHER)
			fill_other(d, event, data);
		if (groups & LOADS_TASK)
			fill_task(d, event, data, filter);
	}
	if (groups & LOADS_ADDR)
		d->addr = SAMPLED(PERF_SAMPLE_ADDR, data->addr, 0);
	if (groups & LOADS_PMU) {
		d->weight = SAMPLED(PERF_SAMPLE_WEIGHT_TYPE, data->weight.full, 0);
		d->data_src = SAMPLED(PERF_SAMPLE_DATA_SRC, data->data_src.val, PERF_MEM_NA);
	}
	for (unsigned int i = 0; i < filter->loads.nr_elements; i++)
		ctx->elements[i] = element(d, event, data, regs, filter->loads.elements[i]);
}

static noinline u32 run_with_maps(struct perf_event *event, struct pt_regs *regs,
				  const struct perf_sample_filter *filter,
				  struct perf_filter_context *ctx)
{
	if (!filter->prog_with_maps)
		return NEEDS_MAPS;

	ctx->data.misc = perf_misc_flags(event, regs);
	fill_maps(&ctx->data, filter->loads.groups);
	return bpf_prog_run(filter->prog_with_maps, ctx);
}

/* Returns the program's verdict. Interrupts are off, which holds off RCU. */
u32 perf_sample_filter_run(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs, const struct perf_sample_filter *filter)
{
	struct perf_filter_context ctx __uninitialized;
	unsigned int groups = filter->loads.groups;
	u32 verdict;

	ctx.data.missing = 0;
	if (groups & ~(LOADS_IP | LOADS_IP_MAP | LOADS_IP_NAME | LOADS_EXE))
		fill_rest(event, data, regs, filter, &ctx);
	if (groups & LOADS_IP)
		ctx.data.ip = SAMPLED(PERF_SAMPLE_IP, data->ip,
				      perf_instruction_pointer(event, regs));
	if (groups & LOADS_EXE)
		fill_exe(&ctx.data);

	verdict = bpf_prog_run(filter->prog, &ctx);
	return verdict == NEEDS_MAPS ? run_with_maps(event, regs, filter, &ctx) : verdict;
}

bool perf_sample_filter_is_late(const struct perf_sample_filter *filter)
{
	return filter->loads.groups & LOADS_PREPARED;
}

/**
 * perf_sample_filter_can_run_ahead - can a filter start before the driver has a sample?
 * @filter: the event's filter
 * @raw_words: a bit for each 32-bit word of the raw record that the driver has by then
 *
 * Return: true if @filter starts with tests on those, the record's size or the weight.
 */
bool perf_sample_filter_can_run_ahead(const struct perf_sample_filter *filter, u16 raw_words)
{
	return filter->prog_ahead && !(filter->loads.raw_words & ~raw_words);
}

/**
 * perf_sample_filter_run_ahead - run those tests
 * @filter: the event's filter
 * @data: with the weight, if the sample is going to have one
 * @raw: PERF_FILTER_RAW_AHEAD bytes, of which the words that the driver has named are valid
 * @raw_size: what the record's size is going to be, with its padding
 *
 * Return: 0 if the filter would reject the sample. Otherwise it is still to be asked.
 */
u32 perf_sample_filter_run_ahead(const struct perf_sample_filter *filter,
				 const struct perf_sample_data *data, const void *raw, u32 raw_size)
{
	struct perf_filter_context ctx __uninitialized;

	ctx.data.raw_size = raw_size;
	ctx.data.weight = SAMPLED(PERF_SAMPLE_WEIGHT_TYPE, data->weight.full, 0);
	/* The remainder keeps within @raw the elements that this program does not load. */
	for (unsigned int i = 0; i < filter->loads.nr_elements; i++)
		memcpy(&ctx.elements[i], raw + filter->loads.elements[i] % PERF_FILTER_RAW_AHEAD,
		       sizeof(u64));
	return bpf_prog_run(filter->prog_ahead, &ctx);
}
