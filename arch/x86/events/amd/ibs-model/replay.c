// SPDX-License-Identifier: GPL-2.0
/*
 * Replay mode: register values from debugfs go through the IBS driver, once
 * each and in order.
 */
#define pr_fmt(fmt) "ibs_model: " fmt

#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "model.h"

#define MAX_PENDING	65536

/* A throttled or multiplexed event is back within a few ticks. */
#define MAX_DISABLED_TICKS	(HZ / 2)

static const char * const msr_names[IBS_NR_MSRS] = {
	[IBS_MSR(MSR_AMD64_IBSFETCHCTL)]	= "fetch_ctl",
	[IBS_MSR(MSR_AMD64_IBSFETCHLINAD)]	= "fetch_lin_addr",
	[IBS_MSR(MSR_AMD64_IBSFETCHPHYSAD)]	= "fetch_phys_addr",
	[IBS_MSR(MSR_AMD64_ICIBSEXTDCTL)]	= "fetch_extd_ctl",
	[IBS_MSR(MSR_AMD64_IBSOPCTL)]		= "op_ctl",
	[IBS_MSR(MSR_AMD64_IBSOPRIP)]		= "op_rip",
	[IBS_MSR(MSR_AMD64_IBSOPDATA)]		= "op_data",
	[IBS_MSR(MSR_AMD64_IBSOPDATA2)]		= "op_data2",
	[IBS_MSR(MSR_AMD64_IBSOPDATA3)]		= "op_data3",
	[IBS_MSR(MSR_AMD64_IBSDCLINAD)]		= "dc_lin_addr",
	[IBS_MSR(MSR_AMD64_IBSDCPHYSAD)]	= "dc_phys_addr",
	[IBS_MSR(MSR_AMD64_IBSBRTARGET)]	= "br_target",
	[IBS_MSR(MSR_AMD64_IBSOPDATA4)]		= "op_data4",
};

/* Held across the driver's handler, so that records stay in order when several CPUs sample. */
static DEFINE_RAW_SPINLOCK(queue_lock);
static bool replaying;

bool ibs_replay_active(void)
{
	return READ_ONCE(replaying);
}

/* Choose the mode, empty the queues and zero the counts. */
void ibs_replay_reset(bool active)
{
	struct ibs_record *record, *next;
	LIST_HEAD(unused);

	scoped_guard(raw_spinlock_irqsave, &queue_lock) {
		WRITE_ONCE(replaying, active);
		for (struct ibs_unit *unit = ibs_units; unit < IBS_UNITS_END; unit++) {
			list_splice_init(&unit->queue, &unused);
			atomic64_set(&unit->pending, 0);
			atomic64_set(&unit->raised, 0);
			atomic64_set(&unit->late, 0);
			atomic64_set(&unit->skipped, 0);
			atomic64_set(&unit->forbidden, 0);
			atomic64_set(&unit->cycles, 0);
		}
	}

	list_for_each_entry_safe(record, next, &unused, node)
		kfree(record);
}

static int parse_unit(const char *word, struct ibs_record *record)
{
	for (struct ibs_unit *unit = ibs_units; unit < IBS_UNITS_END; unit++) {
		if (!strcmp(word, unit->name)) {
			record->unit = unit;
			return 0;
		}
	}
	return -EINVAL;
}

static int parse_setting(const char *word, struct ibs_record *record)
{
	unsigned long msrs = record->unit->data_msrs | BIT(IBS_MSR(record->unit->ctl_msr));
	unsigned int i;

	if (!strcmp(word, "lands=kernel") || !strcmp(word, "lands=user")) {
		record->lands_in_kernel = !strcmp(word, "lands=kernel");
		return 0;
	}

	for_each_set_bit(i, &msrs, IBS_NR_MSRS) {
		size_t len = str_has_prefix(word, msr_names[i]);

		if (len && word[len] == '=')
			return kstrtou64(word + len + 1, 0, &record->msrs[i]);
	}
	return -EINVAL;
}

/* A line with no words leaves record->unit NULL. */
int ibs_replay_parse(char *line, struct ibs_record *record)
{
	const char *word;

	memset(record, 0, sizeof(*record));
	strreplace(line, '#', '\0');

	while ((word = strsep(&line, " \t\r"))) {
		if (!*word)
			continue;

		if (record->unit ? parse_setting(word, record) : parse_unit(word, record)) {
			pr_info_ratelimited("'%s' is not %s\n", word, record->unit ?
					    "REGISTER=NUMBER for this unit" : "'op' or 'fetch'");
			return -EINVAL;
		}
	}
	return 0;
}

int ibs_replay_queue(const struct ibs_record *record)
{
	struct ibs_record *copy = kmemdup(record, sizeof(*record), GFP_KERNEL);
	struct ibs_unit *unit = record->unit;

	if (!copy)
		return -ENOMEM;

	scoped_guard(raw_spinlock_irqsave, &queue_lock) {
		if (atomic64_read(&unit->pending) < MAX_PENDING) {
			list_add_tail(&copy->node, &unit->queue);
			atomic64_inc(&unit->pending);
			return 0;
		}
	}

	kfree(copy);
	return -ENOSPC;
}

/*
 * The counter has overflowed. Raise the oldest queued record, if the timer
 * interrupted the mode (user or kernel) in which the record asks to land.
 */
void ibs_replay_next(struct ibs_unit *unit, struct pt_regs *regs)
{
	struct ibs_record *record;

	scoped_guard(raw_spinlock, &queue_lock) {
		record = list_first_entry_or_null(&unit->queue, struct ibs_record, node);
		if (!record || record->lands_in_kernel == user_mode(regs) ||
		    !ibs_model_tag(record, regs))
			return;

		list_del(&record->node);
		atomic64_dec(&unit->pending);
	}
	kfree(record);
}

/*
 * Raise @record as if its interrupt had landed in the kernel. Every general
 * register holds a kernel pointer, so that a test can detect a leak of any one.
 */
static noinline bool tag_in_kernel(const struct ibs_record *record)
{
	size_t nr_general = offsetof(struct pt_regs, orig_ax) / sizeof(long);
	struct pt_regs regs = {};

	memset_l((unsigned long *)&regs, (unsigned long)current, nr_general);
	perf_fetch_caller_regs(&regs);
	return ibs_model_tag(record, &regs);
}

static bool tag_in_this_task(const struct ibs_record *record)
{
	bool taken;

	if (record->lands_in_kernel)
		taken = tag_in_kernel(record);
	else
		taken = ibs_model_tag(record, task_pt_regs(current));

	ibs_counter_restart(record->unit);
	return taken;
}

/*
 * Raise @record in the calling task, once an event has enabled its unit. Wait
 * for one period first: if records came at once, an event in frequency mode
 * would keep lengthening its period.
 */
int ibs_replay_play(const struct ibs_record *record)
{
	unsigned long tick = jiffies;
	unsigned int disabled_ticks = 0;
	u64 started = ktime_get_ns();

	while (!fatal_signal_pending(current)) {
		scoped_guard(irqsave) {
			guard(ibs_model)();

			if (!ibs_unit_enabled(record->unit))
				break;

			disabled_ticks = 0;
			if (ktime_get_ns() - started < ibs_unit_max_count(record->unit))
				break;

			if (tag_in_this_task(record))
				return 0;
			started = ktime_get_ns();
		}

		/* Time out in ticks seen here: the host can deschedule a virtual CPU for long. */
		if (time_after(jiffies, tick)) {
			tick = jiffies;
			if (++disabled_ticks > MAX_DISABLED_TICKS)
				return -ENODEV;
		}
		cond_resched();
	}
	return -EINTR;
}
